// Writes dist: the library, the bins and the playground.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
rmSync('dist', { recursive: true, force: true });

/**
 * Builds in ASCII alone. esbuild leaves regular expressions as they are, and one character past ASCII makes V8 read the
 * whole file slowly, and a page with no charset misread it.
 */
async function buildAscii(options, mode) {
  const { outputFiles } = await build({ ...options, target: 'es2023', write: false });
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text.replace(/[\x80-\uffff]/g, escaped), { mode });
  }
  return outputFiles.map(({ path }) => path);
}

/** CommonJS has no `import.meta`. */
const WITH_OWN_URL = {
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
};

function markAsCommonJs(folder) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/package.json`, '{ "type": "commonjs" }\n');
}

// The library's entries share their code in chunks, and load the rest on demand.
const ENTRIES = ['index', 'node', 'predict', 'report/index'];
const modules = await buildAscii({
  entryPoints: [...ENTRIES, 'generated/kernels'].map((entry) => `src/${entry}.ts`),
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  packages: 'external',
});
// The chunks lose the order that src/predict.ts asks for.
writeFileSync('dist/predict.js', `export {} from './generated/kernels.js';\n${readFileSync('dist/predict.js')}`);

// The same files for a loader that cannot require an ES module, such as Jest's. Node and bundlers never use them.
await buildAscii({
  entryPoints: modules,
  outdir: 'dist/cjs',
  format: 'cjs',
  minifyWhitespace: true,
  supported: { 'dynamic-import': false },
  ...WITH_OWN_URL,
});
markAsCommonJs('dist/cjs');

// An ES module may import CommonJS but, to TypeScript's `node16`, not the reverse. So the one set of types is CommonJS.
markAsCommonJs('dist/types');
for (const entry of ENTRIES) {
  const root = '../'.repeat(entry.split('/').length - 1) || './';
  writeFileSync(`dist/${entry}.d.ts`, `export * from '${root}types/${entry}.js';\n`);
}

// workerd compiles no WebAssembly from bytes. It takes a program as a module of its own.
const importedPrograms = {
  name: 'imported-programs',
  setup(bundler) {
    bundler.onLoad({ filter: /wasm.program\.ts$/ }, () => ({
      contents: 'export const compile = ({ module }) => module;',
    }));
    bundler.onLoad({ filter: /generated.kernels\.ts$/ }, () => ({
      contents: "import module from './kernels.wasm'; export const program = { name: 'kernels', module };",
    }));
  },
};
await buildAscii({
  entryPoints: ['src/predict.ts'],
  outdir: 'dist/workerd',
  bundle: true,
  format: 'esm',
  external: ['*.wasm'],
  plugins: [importedPrograms],
  // Older compatibility dates have neither this nor a MessageChannel to pause with.
  define: { setImmediate: 'setTimeout' },
});
copyFileSync('src/generated/kernels.wasm', 'dist/workerd/kernels.wasm');

// A bin is one CommonJS file with the packages that every run needs: Node starts that 40 ms sooner than sixty modules.
// A command's code, and any other package, is still evaluated only when it is used.
const INLINED = { commander: 'LICENSE', 'pure-rand': 'LICENSE' };
const bins = {
  entryPoints: readdirSync('src/bin').map((file) => `src/bin/${file}`),
  outdir: 'dist/bin',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  minify: true,
  lineLimit: 120,
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED[name]),
  ...WITH_OWN_URL,
};
await buildAscii(bins, 0o755);
markAsCommonJs('dist/bin');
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
