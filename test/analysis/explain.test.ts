import { describe, expect, it } from 'vitest';
import { Explainer } from '../../src/analysis/explain.ts';
import { explain, trainClassifier, trainOneClass, trainRegressor } from '../../src/index.ts';
import { makeRows, toSparse } from '../support/problems.ts';

const { x, labels, random } = makeRows(5, 90, 3, 3);
const rows = x.map(([size, noise]) => {
  const colour = ['red', 'green', 'blue'][random.below(3)];
  return { noise, colour, size, price: size + (colour === 'red' ? 8 : 0) };
});
const total = ({ base, columns }) => columns.reduce((sum, { contribution }) => sum + contribution, base);

describe('importance', () => {
  it('ranks the original columns by how much the model needs them', async () => {
    const data = { rows, target: 'price' };
    const model = await trainRegressor(data, { cost: 10 });
    for (const metric of ['r2', 'mse']) {
      const { importances } = await explain(model, data, { metric });
      expect(importances.map(({ column }) => column)).toEqual(['colour', 'size', 'noise']);
      expect(Math.abs(importances[2].importance)).toBeLessThan(importances[1].importance / 10);
    }
  });

  it('is the same for dense and sparse rows', async () => {
    const model = await trainClassifier({ x, y: labels });
    const dense = await explain(model, { x, y: labels });
    expect(dense.importances[0].importance).toBeGreaterThan(0.05);
    expect(await explain(model, { x: toSparse(x), y: labels })).toEqual(dense);
  });

  it.each([
    ['dense', (rows) => rows],
    ['sparse', toSparse],
  ])('samples all the batches of %s rows that are sorted by class', async (_, form) => {
    const model = await trainClassifier({ x, y: labels });
    const classes = [0, 1, 2].map((k) => x.filter((_, row) => labels[row] === model.classes[k]));
    const inBatches = (sample) => {
      const explainer = new Explainer(model, { sample });
      for (const [k, rows] of classes.entries()) explainer.add({ x: form(rows), y: rows.map(() => model.classes[k]) });
      return explainer.importances(undefined);
    };
    const whole = { x: classes.flat(), y: classes.flatMap((rows, k) => rows.map(() => model.classes[k])) };
    expect(await inBatches(90)).toEqual(await explain(model, whole));
    const { rows, baseline, importances } = await inBatches(40);
    expect({ rows, baseline }).toEqual({ rows: 40, baseline: (await explain(model, whole, { sample: 40 })).baseline });
    expect(importances[0].importance).toBeGreaterThan(0.05);
  });

  it('needs no labels for one class, and probabilities for the log loss', async () => {
    expect(await explain(await trainOneClass({ x }), { x })).toMatchObject({ metric: 'inliers', rows: 90 });
    const data = { x, y: labels };
    await expect(explain(await trainClassifier(data), data, { metric: 'logLoss' })).rejects.toThrow(
      /with probabilities/,
    );
  });
});

describe('contributions', () => {
  it("are a linear model's weight times the column's distance from its mean", async () => {
    const model = await trainRegressor({ x, y: x.map(([a, b]) => 3 * a - b) }, { kernel: 'linear' });
    for (const inputs of [x, toSparse(x)]) {
      const { columns } = await explain(model, { x: inputs }, { row: 7 });
      expect(columns).toHaveLength(3);
      for (const { column, contribution } of columns) {
        const k = column - 1;
        const mean = x.reduce((sum, row) => sum + row[k], 0) / x.length;
        expect(contribution).toBeCloseTo(model.weights[k] * (x[7][k] - mean), 9);
      }
    }
  });

  it("add up to the prediction's probability or decision value", async () => {
    const calibrated = await trainClassifier({ x, y: labels }, { probability: true });
    const found = await explain(calibrated, { x }, { row: 2 });
    expect(found).toMatchObject({ quantity: 'probability', prediction: calibrated.predictOne(x[2]) });
    expect(total(found)).toBeCloseTo(Math.max(...calibrated.probabilities([x[2]])[0]), 9);

    const plain = await trainClassifier({ x, y: labels.map((label) => label > 0) });
    for (const row of [0, 1, 3])
      expect(total(await explain(plain, { x }, { row }))).toBeCloseTo(Math.abs(plain.decide([x[row]])[0]), 9);
    await expect(explain(plain, { x }, { row: 90 })).rejects.toThrow(/only 90 rows/);
  });
});
