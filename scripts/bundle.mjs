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
