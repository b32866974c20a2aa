// Checks that each part of src imports only from those before it, that code for pages imports nothing of Node's, and that
// the dual solvers see the kernels through their interface alone.
import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';

const ANYWHERE = [
  ...['generated', 'core', 'data', 'preprocess', 'engine', 'kernels', 'model', 'predict.ts'],
  ...['solvers', 'train', 'analysis', 'formats', 'report', 'index.ts'],
];
const NODE_ONLY = ['cluster', 'files', 'node.ts', 'cli', 'bin'];
const ORDER = [...ANYWHERE, ...NODE_ONLY];
const BEHIND_INTERFACE = /^solvers\/(dual|platt)\//;
const KERNEL_INTERFACE = ['kernels/kernel.ts', 'kernels/matrix.ts'];
const IMPORT = /^(?!\s*(?:\*|\/\/)).*?\b(?:from |import ?\(?)'([^']+)'/gm;

const partOf = (file) => file.split('/')[0];

function* faultsOf(file, source) {
  const part = partOf(file);
  if (!ORDER.includes(part)) return yield `${part} has no place in the order of scripts/check-imports.mjs`;
  for (const [, name] of source.matchAll(IMPORT)) {
    if (name.startsWith('node:') && !NODE_ONLY.includes(part)) yield `imports ${name}, which a page lacks`;
    if (!name.startsWith('.')) continue;
    const target = posix.join(posix.dirname(file), name);
    const other = partOf(target);
    if (BEHIND_INTERFACE.test(file) && other === 'kernels' && !KERNEL_INTERFACE.includes(target))
      yield `imports ${name}, but may use only ${KERNEL_INTERFACE.join(' and ')}`;
    if (ORDER.indexOf(other) > ORDER.indexOf(part)) yield `imports ${name}, but ${other} comes after ${part}`;
  }
}

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll(sep, '/'))
  .filter((file) => file.endsWith('.ts') && partOf(file) !== 'generated');
const faults = files.flatMap((file) =>
  [...faultsOf(file, readFileSync(`${root}/${file}`, 'utf8'))].map((fault) => `${root}/${file}: ${fault}`),
);
console.log(faults.join('\n') || `The imports of ${files.length} files run one way.`);
process.exitCode = faults.length > 0 ? 1 : 0;
