// Writes dist: the library, the bins and the playground.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
rmSync('dist', { recursive: true, force: true });

// The library's entries share their code in chunks, and load the rest on demand.
await build({
  entryPoints: ['src/index.ts', 'src/node.ts', 'src/predict.ts', 'src/report/index.ts', 'src/generated/kernels.ts'],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2023',
  packages: 'external',
});
// The chunks lose the order that src/predict.ts asks for.
writeFileSync('dist/predict.js', `export {} from './generated/kernels.js';\n${readFileSync('dist/predict.js')}`);

// A bin is one CommonJS file with the packages that every run needs: Node starts that 40 ms sooner than sixty modules.
// A command's code, and any other package, is still evaluated only when it is used.
const INLINED = { commander: 'LICENSE', 'pure-rand': 'LICENSE' };
const bins = await build({
  entryPoints: readdirSync('src/bin').map((file) => `src/bin/${file}`),
  outdir: 'dist/bin',
  write: false,
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'es2023',
  minify: true,
  lineLimit: 120,
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED[name]),
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
});
// esbuild leaves regular expressions as they are, and one character past ASCII makes V8 read the whole file slowly.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
mkdirSync('dist/bin');
for (const { path, text } of bins.outputFiles)
  writeFileSync(path, text.replace(/[\x80-\uffff]/g, escaped), { mode: 0o755 });
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
const licences = Object.entries(INLINED).map(
  ([name, file]) => `${name}\n\n${readFileSync(`node_modules/${name}/${file}`)}`,
);
writeFileSync('dist/bin/LICENSES.txt', licences.join('\n\n'));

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
