// Writes src/generated: each folder of assembly/ as an embedded WebAssembly program, their layouts, and the worker scripts.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, posix } from 'node:path';
import { build, transform } from 'esbuild';
import { layoutsOf } from './layouts.mjs';
import { wgslOf } from './wgsl.mjs';

const OUT = 'src/generated';
const FLAGS = [
  ...['-O3', '--converge', '--runtime', 'stub', '--noAssert', '--use', 'abort=', '--enable', 'simd,threads'],
  ...['--importMemory', '--sharedMemory', '--initialMemory', '1', '--maximumMemory', '65536'],
  ...['--disableWarning', '112', '--disableWarning', '201'],
];

const sources = new Map(
  readdirSync('assembly', { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [file.replaceAll('\\', '/'), readFileSync(`assembly/${file}`, 'utf8')]),
);

/** To JavaScript every parameter is a number, pointers and structures too. */
function signatureOf(program, name) {
  const [, file = 'index'] =
    sources.get(`${program}/index.ts`).match(new RegExp(`\\b${name}\\b[^}]*} from '(.*?)'`)) ?? [];
  const source = sources.get(`${posix.join(program, file)}.ts`);
  const [, parameters, result] = source.match(new RegExp(`export function ${name}\\(([^)]*)\\): (\\w+)`));
  const typeOf = (type) => ({ void: 'void', bool: 'boolean' })[type] ?? 'number';
  return `  ${name}(${parameters.replace(/: (\w+)/g, (_, type) => `: ${typeOf(type)}`)}): ${typeOf(result)};`;
}

/** A byte as src/engine/wasm/program.ts reads it. The 3 makes the prefix of SIMD instructions, 0xfd, one character. */
function spell(byte) {
  const value = (byte + 3) % 256;
  return ['', ' ', '!'][Math.floor(value / 92)] + String.fromCharCode(35 + (value % 92));
}

async function compile(name) {
  const target = `${OUT}/${name}.ts`;
  const inputs = [...sources.values(), readFileSync(new URL(import.meta.url))];
  const stamp = `// Generated from sources with the hash ${createHash('sha1').update(inputs.join()).digest('hex')}.`;
  if (existsSync(target) && readFileSync(target, 'utf8').startsWith(stamp)) return;

  const { main } = await import('assemblyscript/asc');
  const files = {};
  // Lets shared code leave out what one program alone needs.
  const marker = ['--use', `IN_${name.toUpperCase()}=1`];
  const { error } = await main([`assembly/${name}/index.ts`, '-o', 'out.wasm', ...FLAGS, ...marker], {
    stderr: process.stderr,
    writeFile: (file, contents) => {
      files[file] = contents;
    },
  });
  if (error) throw error;
  const exported = WebAssembly.Module.exports(new WebAssembly.Module(files['out.wasm']));
  const signatures = exported.filter(({ kind }) => kind === 'function').map((entry) => signatureOf(name, entry.name));
  writeFileSync(`${OUT}/${name}.wasm`, files['out.wasm']);
  const text = Array.from(files['out.wasm'], spell).join('');
  writeFileSync(
    target,
    `${stamp}\nimport type { Program } from '../engine/wasm/program.ts';\n
export interface Exports {\n${signatures.join('\n')}\n}\n
export const program: Program<Exports> = { name: '${name}', text: ${JSON.stringify(text)} };\n`,
  );
}

/** A worker is started from a string. The copy inside that string needs no string of its own. */
const withoutScripts = {
  name: 'without-scripts',
  setup(bundler) {
    bundler.onResolve({ filter: /generated\/.*-script\.ts$/ }, ({ path }) => ({ path, namespace: 'empty' }));
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: "export const script = '';" }));
  },
};

const WORKER = { bundle: true, minify: true, write: false, target: 'es2022', plugins: [withoutScripts] };

function embed(name, script) {
  writeFileSync(`${OUT}/${name}-script.ts`, `export const script: string = ${JSON.stringify(script)};\n`);
}

/** A page puts the GPU's chunk before the others only when it is wanted. A worker cannot fetch it, so each is a function. */
async function embedSolver() {
  const { outputFiles } = await build({
    ...WORKER,
    entryPoints: ['src/solvers/worker-entry.ts'],
    format: 'esm',
    splitting: true,
    outdir: OUT,
    define: { 'import.meta.url': 'undefined' },
  });
  const scripts = { gpu: '', solver: '' };
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, { format: 'cjs', minify: true, supported: { 'dynamic-import': false } });
    // The parentheses make V8 compile it at once, and not parse it twice.
    const chunk = `(globalThis.chunks??={})['./${basename(path)}']=(function(module,require){${code}});`;
    scripts[text.includes('@compute') ? 'gpu' : 'solver'] += chunk;
  }
  const load =
    'const loaded={},load=name=>{if(!loaded[name])chunks[name](loaded[name]={},load);return loaded[name].exports}';
  embed('solver', `${scripts.solver}{${load};load('./worker-entry.js')}`);
  embed('gpu', scripts.gpu);
}

mkdirSync(OUT, { recursive: true });
const programs = readdirSync('assembly').filter((name) => existsSync(`assembly/${name}/index.ts`));
for (const name of programs) await compile(name);
writeFileSync(`${OUT}/layouts.ts`, layoutsOf([...sources.values()]));
const formulas = wgslOf(sources.get('kernels/formulas.ts'));
writeFileSync(`${OUT}/formulas.ts`, `export const formulas: string = ${JSON.stringify(formulas)};\n`);
const helper = await build({ ...WORKER, entryPoints: ['src/engine/threads/helper-entry.ts'], format: 'iife' });
embed('helper', helper.outputFiles[0].text);
await embedSolver();
