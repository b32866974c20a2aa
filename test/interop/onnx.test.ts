import * as ort from 'onnxruntime-web';
import { expect, test } from 'vitest';
import { exportModel, type Model, train } from '../../src/index.ts';
import { expectClose, makeRows } from '../support/problems.ts';

ort.env.wasm.numThreads = 1;

async function runOnnx(model: Model, rows: number[][], texts?: string[][]) {
  const session = await ort.InferenceSession.create((await exportModel(model, 'onnx')).bytes);
  const input = new ort.Tensor('float32', Float32Array.from(rows.flat()), [rows.length, rows[0].length]);
  const outputs = await session.run({
    input,
    ...(texts && { categories: new ort.Tensor('string', texts.flat(), [texts.length, texts[0].length]) }),
  });
  await session.release();
  const plain = (value: unknown) => (typeof value === 'bigint' ? Number(value) : value);
  return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, Array.from(data, plain)]));
}

const kernels = ['linear', 'polynomial', 'rbf', 'sigmoid', 'laplacian', 'matern'] as const;
const fresh = makeRows(9, 60, 3, 4).x;

const classifiers = kernels.flatMap((kernel) =>
  [false, true].flatMap((probability) => [
    [2, { kernel, probability }],
    [4, { kernel, probability, multiclass: 'ovo', scale: 'standard' }],
    [3, { kernel, probability, multiclass: 'ovr', scale: 'range' }],
    [3, { kernel, probability, multiclass: 'ovo', classWeights: { 2: 6 } }],
  ]),
);
classifiers.push(
  [2, { threshold: { recall: 1 } }],
  [2, { threshold: { recall: 0.5 }, positive: 2, kernel: 'linear' }],
  [2, { threshold: 0.2, probability: true }],
);

test.each(classifiers)('%i classes, %j', async (classes, options) => {
  const { x, labels } = makeRows(4, 80, 3, classes);
  const model = await train('classify', { x, y: labels.map((label) => 5 - 3 * label) }, options);
  const { prediction, decisions, probabilities } = await runOnnx(model, fresh);
  expect(prediction).toEqual(model.predict(fresh));
  if (options.probability) expectClose(probabilities, model.probabilities(fresh), 1e-4);
  expectClose(decisions, model.decide(fresh), 1e-4);
});

const { x, labels, targets } = makeRows(5, 80);

test.each([...kernels.map((kernel) => ({ kernel })), { nu: 0.4 }, { epsilon: 100 }])(
  'regression, %j',
  async (options) => {
    const model = await train('regress', { x, y: targets }, options);
    expectClose((await runOnnx(model, fresh)).prediction, model.predict(fresh), 1e-4);
  },
);

test.each([{ kernel: 'polynomial' }, { nu: 0.2 }, { svdd: true }] as const)('one class, %j', async (options) => {
  const model = await train('one-class', { x, y: labels }, options);
  const { prediction, decisions } = await runOnnx(model, fresh);
  expect(prediction).toEqual(model.predict(fresh));
  expectClose(decisions, model.decide(fresh), 1e-4);
});

test.each([[['non', 'sí']], [[0.1, 2.5]], [[false, true]]])('the labels %j come back', async (names) => {
  const model = await train('classify', { x, y: labels.map((label) => names[label]) });
  const wanted = model.predict(fresh).map((label) => (typeof label === 'boolean' ? Number(label) : label));
  expect((await runOnnx(model, fresh)).prediction).toEqual(wanted);
});

test("a table's imputing and scaling, and its target's units, are inside", async () => {
  const record = ([a, b, c]: number[], row: number) => ({ mass: 4000 + 500 * a, fixed: 1, age: row % 5 ? b : NaN, c });
  const rows = x.map((values, row) => ({ ...record(values, row), price: 2e5 + 1e4 * targets[row] }));
  const model = await train('regress', { rows, target: 'price' });
  const records = fresh.map(record);
  expect((await exportModel(model, 'onnx')).notes).toEqual([expect.stringContaining('"mass", "age", "c"')]);
  const { prediction } = await runOnnx(
    model,
    records.map(({ mass, age, c }) => [mass, age, c]),
  );
  expectClose(prediction, model.predict(records), 1e-6);
});

test.each(['classify', 'one-class'] as const)(
  'codes, extremes, categories, durations and vectors are inside: %s',
  async (task) => {
    const record = ([a, b, c]: number[], row: number) => ({
      coded: row % 8 ? a : -9999,
      port: ['Cork', 'Nice', null][row % 3],
      amount: row % 30 === 1 ? 1e5 * (row - 20) : b,
      depot: row % 7 ? `00${4 + (row % 4)}` : null,
      wait: `0:00:${10 + (row % 13)}`,
      pair: [c, a * b],
    });
    const model = await train(task, {
      rows: x.map((values, row) => ({ ...record(values, row), y: labels[row] })),
      target: 'y',
    });
    expect(model.data.encoder.columns).toMatchObject([
      { missingCodes: [-9999] },
      {},
      { tails: expect.any(Array) },
      { type: 'category' },
      { type: 'duration' },
      { type: 'vector' },
    ]);
    const records = [...fresh.map(record), { ...record(fresh[0], 2), coded: null, port: 'Oslo', depot: '009' }];
    const numbers = records.map(({ coded, amount, depot, wait, pair }) => [
      coded ?? NaN,
      amount,
      Number(depot ?? NaN),
      +wait.slice(-2),
      ...pair,
    ]);
    const { prediction, decisions } = await runOnnx(
      model,
      numbers,
      records.map(({ port }) => [port ?? '']),
    );
    expect(prediction).toEqual(model.predict(records));
    expectClose(decisions, model.decide(records), 1e-5);
  },
);

test.each([0.5, 2.5] as const)(
  'transforms, weights and the logarithm are inside: smoothness %d',
  async (smoothness) => {
    const record = ([a, b, c]: number[], row: number) => ({
      a: Math.exp(a),
      b: row % 5 ? b : NaN,
      c,
      port: ['Cork', 'Nice'][row % 2],
    });
    const rows = x.map((values, row) => ({ ...record(values, row), y: Math.floor(Math.exp(targets[row])) }));
    const options = {
      scale: 'blend',
      reweight: 2,
      targetTransform: 'log',
      kernel: { type: 'matern', smoothness },
    } as const;
    const model = await train('regress', { rows, target: 'y' }, options);
    const records = fresh.map(record);
    const { prediction } = await runOnnx(
      model,
      records.map(({ a, b, c }) => [a, b, c]),
      records.map(({ port }) => [port]),
    );
    expectClose(prediction, model.predict(records), 1e-5);
  },
);

test('no class is left without a vector, on which some runtimes abort', async () => {
  const { bytes } = await exportModel(
    await train('classify', { x, y: x.map((_, row) => row % 3) }, { probability: true }),
    'onnx',
  );
  // The attribute's name, then a tag and a count for each class.
  expect(Buffer.from(bytes).includes('vectors_per_class\x40\x02\x40\x01\x40\x01')).toBe(true);
});

test('a huge cost, which float32 arithmetic would not bear', async () => {
  const model = await train('classify', { x, y: labels }, { cost: 1e6, kernel: { type: 'rbf', gamma: 1e-4 } });
  expectClose((await runOnnx(model, fresh)).decisions, model.decide(fresh), 1e-6);
});

test.each([{ kernel: 'linear' }, { kernel: 'linear', scale: 'standard' }, {}] as const)(
  'targets with a large offset keep their digits: %j',
  async (options) => {
    const model = await train('regress', { x, y: targets.map((target) => target + 1e3) }, options);
    expectClose((await runOnnx(model, fresh)).prediction, model.predict(fresh), 1e-9);
  },
);

const timestamps = x.map(([a, b]) => [1.7e9 + 100 * a, b]);

test.each([
  [x, { kernel: 'cosine' }, /the cosine kernel/],
  [timestamps, { kernel: { type: 'rbf', gamma: 1e-4 } }, /float32/],
  [timestamps, { scale: 'standard' }, /float32/],
  [timestamps, { kernel: 'linear', scale: 'standard' }, /float32/],
  [timestamps, { kernel: 'linear' }, /float32/],
] as const)('what would be lost is named: %#', async (rows, options, message) => {
  const exporting = exportModel(await train('classify', { x: rows, y: labels }, options), 'onnx');
  await expect(exporting).rejects.toMatchObject({ code: 'unsupported', message: expect.stringMatching(message) });
});

test.each([{}, { scale: 'standard' }, { kernel: 'linear', penalty: 'l1' }])('selected columns, %j', async (options) => {
  const turned = (rows) => rows.map((row) => row.toReversed());
  const model = await train('classify', { x: turned(x), y: labels }, { ...options, select: 2 });
  expectClose((await runOnnx(model, turned(fresh))).decisions, model.decide(turned(fresh)), 1e-4);
});

test("a table's selected features, after reweighting", async () => {
  const record = ([a, b, c], row) => ({ c, port: ['x', 'y', 'z'][row % 3], a, b });
  const rows = x.map((values, row) => ({ ...record(values, row), y: targets[row] + (row % 3 === 1 ? 2 : 0) }));
  const model = await train('regress', { rows, target: 'y' }, { select: 3, reweight: 1 });
  const records = fresh.map(record);
  const { prediction } = await runOnnx(
    model,
    records.map(({ a, b, c }) => [c, a, b]),
    records.map(({ port }) => [port]),
  );
  expectClose(prediction, model.predict(records), 1e-5);
});
