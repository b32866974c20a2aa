// Writes test/fixtures/models: a small model of each kind, with its answers, which every later release must give too.
// Run it after `npm run build`, when a kind is added. A model that exists is never written again.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { generateSamples, train } from '../dist/index.js';

const FOLDER = 'test/fixtures/models';

function samples(seed, rows) {
  const { x, y } = generateSamples('blobs', { rows, features: 3, noise: 2, seed });
  const dense = y.map((_, row) =>
    Array.from(x.values.subarray(3 * row, 3 * row + 3), (value) => Math.round(8 * value) / 32),
  );
  const texts = y.map(
    (label, row) => `${['grey heron', 'grüne Möwe', 'red 🦊 fox'][label]} ${['flies', 'sits'][row % 2]} ${row}`,
  );
  const records = dense.map(([mass, depth], row) => ({
    mass: row % 7 === 3 ? null : mass,
    island: depth > 0 ? 'north' : 'south',
    seen: `202${row % 4}-0${1 + (row % 9)}-1${y[row]}`,
    remark: texts[row],
    kind: ['heron', 'gull', 'fox'][y[row]],
    price: 1000 * (mass + y[row]),
  }));
  const sparse = {
    values: dense.flatMap((row) => row.slice(0, 2)),
    indices: y.flatMap((_, row) => [row % 2, 40 + (row % 3)]),
    offsets: [0, ...y.map((_, row) => 2 * row + 2)],
    rows,
    columns: 50,
  };
  return { dense, texts, records, sparse, y };
}

const [old, fresh] = [samples(1, 30), samples(2, 6)];
const products = (rows) => rows.map((a) => old.dense.map((b) => a.reduce((sum, value, k) => sum + value * b[k], 0)));
const labelled = (form, y) => [{ x: old[form], y }, fresh[form]];
const three = labelled('dense', old.y);
const two = labelled('dense', old.y.map(Boolean));
const numbers = labelled(
  'dense',
  old.dense.map(([a, b]) => Math.sin(a) + b),
);
const table = (target) => [{ rows: old.records, target }, fresh.records];
const columns = { seen: 'date', remark: 'text' };
// The test has its own copy of this function.
const compute = (a, b) => a.reduce((sum, value, k) => sum + Math.min(Math.abs(value), Math.abs(b[k])), 0);
const richer = ({ dense, y }) =>
  dense.map(([mass, depth, width], row) => ({
    coded: row % 6 === 1 ? -9999 : mass + row / 100,
    amount: row === 4 ? 1e6 : depth + row / 100,
    wait: `${row % 5}h ${row}m`,
    shape: [width, mass],
    tags: ['wader', 'hunter', 'swimmer'].slice(y[row]),
    ringed: ['yes', 'FALSE', 1][row % 3],
    call: ['ນົກຍາງບິນ', 'ນົກນາງນວນ', 'ໝາຈອກແດງ'][y[row]],
    site: `00${row % 3}`,
    steady: 7,
    kind: y[row] > 0 ? 'other' : 'heron',
  }));
const rich = [{ rows: richer(old), target: 'kind' }, richer(fresh)];
const many = samples(3, 150).dense;
const skewed = [{ x: many, y: many.map(([a, b]) => Math.exp(a + b / 4)) }, fresh.dense];
const lists = labelled(
  'dense',
  old.y.map((label) => ['wader', 'hunter'].slice(label)),
);

const hashed = (x) => ({ ...x, indices: x.indices.map((column) => column * 2 ** 16), columns: 2 ** 22 });

const KINDS = {
  'two-classes': ['classify', ...two, { probability: true }],
  'one-against-one': ['classify', ...three, { probability: true }],
  'one-against-rest': ['classify', ...three, { multiclass: 'ovr', probability: true }],
  'nu-svc': ['classify', ...three, { nu: 0.5, kernel: 'laplacian' }],
  'hard-margin': ['classify', ...two, { cost: Infinity, kernel: { type: 'matern', smoothness: 2.5 } }],
  linear: ['classify', ...three, { kernel: 'linear', scale: 'range' }],
  'linear-dual': ['classify', ...two, { kernel: 'linear', solver: 'platt-smo' }],
  sigmoid: ['classify', ...two, { kernel: { type: 'sigmoid', coef0: -0.5 }, scale: 'standard' }],
  sparse: ['classify', ...labelled('sparse', old.y), { kernel: 'cosine' }],
  landmarks: ['classify', ...two, { landmarks: 6 }],
  precomputed: ['classify', { x: products(old.dense), y: old.y }, products(fresh.dense), { kernel: 'precomputed' }],
  custom: ['classify', ...two, { kernel: { type: 'custom', name: 'overlap', compute } }],
  spectrum: ['classify', ...table('kind'), { kernel: 'spectrum', columns }],
  subsequence: ['classify', ...labelled('texts', old.y), { kernel: 'subsequence' }],
  words: ['classify', ...labelled('texts', old.y), {}],
  table: ['classify', ...table('kind'), { columns }],
  'table-regression': ['regress', ...table('price'), { columns, probability: true }],
  'epsilon-svr': ['regress', ...numbers, { kernel: { type: 'polynomial', coef0: 1 } }],
  'nu-svr': ['regress', ...numbers, { nu: 0.5, kernel: 'matern' }],
  'one-class': ['one-class', ...two, { nu: 0.3, probability: true }],
  'column-types': ['classify', ...rich, { columns: { call: 'text' }, classWeights: { heron: 3 }, probability: true }],
  'one-class-table': ['one-class', ...rich, { nu: 0.3 }],
  reweighted: ['classify', ...table('kind'), { kernel: 'laplacian', scale: 'blend', reweight: 1 }],
  ngrams: ['classify', ...labelled('texts', old.y), { ngrams: 'characters' }],
  'log-target': ['regress', ...skewed, { targetTransform: 'log', probability: true }],
  threshold: ['classify', ...two, { threshold: { recall: 0.95 } }],
  'multi-label': ['multi-label', ...lists, { threshold: 'f1', probability: true }],
  l1: ['classify', ...three, { kernel: 'linear', penalty: 'l1' }],
  selected: ['classify', ...table('kind'), { select: 3 }],
  hashed: ['classify', { x: hashed(old.sparse), y: old.y }, hashed(fresh.sparse), { kernel: 'linear' }],
  svdd: ['one-class', ...two, { nu: 0.3, svdd: true, kernel: 'polynomial' }],
};

mkdirSync(FOLDER, { recursive: true });
for (const [name, [task, data, x, options]] of Object.entries(KINDS)) {
  if (existsSync(`${FOLDER}/${name}.model`)) continue;
  const model = await train(task, data, options);
  const calibration = { regress: 'intervals', 'one-class': 'scores' }[task] ?? 'probabilities';
  const methods = ['predict', 'decide', ...(model.calibrated ? [calibration] : [])];
  const answers = Object.fromEntries(methods.map((method) => [method, model[method](x)]));
  writeFileSync(`${FOLDER}/${name}.model`, model.toBytes());
  writeFileSync(`${FOLDER}/${name}.json`, `${JSON.stringify({ x, answers })}\n`);
  console.log(`Wrote ${name}.`);
}
