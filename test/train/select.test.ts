import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { mean } from '../../src/core/statistics.ts';
import {
  crossValidate,
  explain,
  exportModel,
  loadModel,
  selectedFeatures,
  train,
  trainClassifier,
  tune,
} from '../../src/index.ts';
import { modelReport } from '../../src/report/index.ts';
import { expectClose, makeRows, toSparse } from '../support/problems.ts';

const { selection } = JSON.parse(readFileSync('test/fixtures/scikit-learn/answers.json', 'utf8'));
const { x, labels: y, targets } = makeRows(2, 150, 40, 3);
const fresh = makeRows(3, 30, 40, 3).x;

function noise(seed, rows, columns) {
  const random = new Random(seed);
  const values = Float64Array.from({ length: rows * columns }, () => random.normal());
  return { x: { values, rows, columns }, y: Array.from({ length: rows }, (_, row) => row % 2) };
}

test("keeps what scikit-learn's RFE keeps in the same rounds", async () => {
  const model = await trainClassifier({ x: selection.x, y: selection.y }, { select: 3 });
  expect(selectedFeatures(model)).toEqual(selection.eliminated.map((column) => `${column + 1}`));
});

test.each([{}, { scale: 'standard' }, { kernel: 'linear' }])(
  'is a model of the kept columns alone: %j',
  async (options) => {
    const model = await loadModel((await trainClassifier({ x, y }, { ...options, select: 3 })).toBytes());
    expect(selectedFeatures(model)).toEqual(['1', '2', '3']);
    const cut = (rows) => rows.map((row) => row.slice(0, 3));
    const wanted = (await trainClassifier({ x: cut(x), y }, options)).decide(cut(fresh));
    for (const rows of [fresh, toSparse(fresh)]) expectClose(model.decide(rows), wanted, 2e-3);
    expect(model.predictOne(fresh[0])).toBe(model.predict(fresh)[0]);
    expect(() => model.predict(cut(fresh))).toThrow(/3 columns, but the model was trained on 40/);
  },
);

test("does not go by a column's unit, and takes a regression", async () => {
  const stretched = x.map(([a, b, ...rest]) => [...rest, 1000 * a, b]);
  const model = await train('regress', { x: stretched, y: targets }, { select: 2, kernel: 'linear' });
  expect(selectedFeatures(model)).toEqual(['39', '40']);
  const { importances } = await explain(model, { x: stretched, y: targets });
  expect(importances.map(({ column }) => column).sort()).toEqual(['39', '40']);
  const exported = await loadModel((await exportModel(model, 'libsvm')).bytes);
  expectClose(exported.predict(stretched), model.predict(stretched), 1e-9);
});

test("names a table's features, in a search and in the report", async () => {
  const rows = x.map(([a, b, c, d, e], row) => ({ e, d, port: ['x', 'y', 'z'][(row % 7) % 3], a, b, c, kind: y[row] }));
  const { model, score } = await tune(trainClassifier, { rows, target: 'kind' }, { select: 3 });
  expect(selectedFeatures(model)).toEqual(['a', 'b', 'c']);
  expect(score).toBeGreaterThan(0.65);
  expect(await modelReport({ model })).toContain('a, b, c');
  const { columns } = await explain(model, { rows, target: 'kind' }, { row: 0 });
  expect(columns.flatMap(({ column, contribution }) => (contribution ? column : [])).sort()).toEqual(['a', 'b', 'c']);
});

test('finds nothing in 6,000 columns of noise, since each fold selects for itself', async () => {
  const accuracies = [];
  for (let seed = 0; seed < 10; seed++)
    accuracies.push((await crossValidate(trainClassifier, noise(seed, 100, 6000), { select: 20 })).metrics.accuracy);
  expect(mean(accuracies)).toBeLessThan(0.6);
}, 60_000);

test("is not sure of noise, since calibration's folds select for themselves too", async () => {
  const model = await trainClassifier(noise(1, 100, 1000), { select: 20, probability: true });
  expect(mean(model.probabilities(noise(2, 100, 1000).x).map((row) => Math.max(...row)))).toBeLessThan(0.65);
  const real = await trainClassifier({ x, y }, { select: 3, probability: true });
  expect(mean(real.probabilities(fresh).map((row, at) => row[at % 3]))).toBeGreaterThan(0.55);
});

test('states or refuses what it cannot do', async () => {
  expect((await trainClassifier({ x, y }, { select: 40 })).training.notes).toEqual([expect.stringMatching(/only 40/)]);
  await expect(trainClassifier({ x, y }, { select: 0 })).rejects.toThrow(/select must be/);
  await expect(train('one-class', { x }, { select: 2 })).rejects.toThrow(/"select" is not an option/);
  const texts = { x: ['abc', 'xyz'], y: [0, 1] };
  await expect(trainClassifier(texts, { select: 1, kernel: 'spectrum' })).rejects.toThrow(/select needs features/);
  const late = await trainClassifier({ x, y }, { select: 3, timeLimit: 1e-6 });
  expect([late.data.features, late.training.converged]).toEqual([3, false]);
  await expect(exportModel(await trainClassifier({ x, y }, { select: 3 }), 'libsvm')).rejects.toThrow(/selection/);
});
