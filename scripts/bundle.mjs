// Writes dist: the entries and bins, with shared and lazily loaded code in chunks.
import { readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const entries = ['src/index.ts', 'src/node.ts', 'src/predict.ts', 'src/report/index.ts'];
const bins = readdirSync('src/bin').map((file) => `src/bin/${file}`);

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: [...entries, ...bins],
  outbase: 'src',
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2023',
  packages: 'external',
});

// The playground is a static site, with its dependencies inside.
await build({
  entryPoints: ['playground/index.html', 'playground/style.css', 'playground/main.ts'],
  outdir: 'dist/playground',
  loader: { '.html': 'copy' },
  external: ['linkedom'],
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
});
