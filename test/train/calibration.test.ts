import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import {
  crossValidate,
  evaluate,
  generateSamples,
  trainClassifier,
  trainOneClass,
  trainRegressor,
} from '../../src/index.ts';
import { readDataset } from '../../src/node.ts';
import { fitSigmoid } from '../../src/train/sigmoid.ts';
import { needs } from '../support/needs.ts';
import { expectClose, makeRows } from '../support/problems.ts';

const shared = needs('shared');
const logistic = (z) => 1 / (1 + Math.exp(-z));
const share = (items, test) => items.filter(test).length / items.length;

describe('probabilities', () => {
  it.each([1e-6, 1, 1e6])('the sigmoid that made the labels is found, with decision values in units of %f', (unit) => {
    const random = new Random(1);
    const values = Array.from({ length: 20_000 }, () => random.normal());
    const targets = values.map((value) => (random.uniform() < logistic(2 * value - 1) ? 1 : -1));
    const { slope, offset } = fitSigmoid({
      values: values.map((value) => value * unit),
      targets,
      weights: values.map(() => unit),
      share: 1,
    });
    expectClose([slope * unit, offset], [2, -1], 0.03);
  });

  it('survive folds that lack the margin which nu leaves the whole data', async () => {
    const data = generateSamples('linear', { rows: 60, noise: 1 });
    const options = { kernel: 'linear', nu: 0.46 };
    await expect(crossValidate(trainClassifier, data, options)).rejects.toMatchObject({ code: 'infeasible' });
    const [plain, model] = [
      await trainClassifier(data, options),
      await trainClassifier(data, { ...options, probability: true }),
    ];
    expect(model.decide(data.x)).toEqual(plain.decide(data.x));
    expect(evaluate(model, data).logLoss).toBeLessThan(Math.LN2);
  });

  // Two normal classes, whose true log odds are 1.5 (x₁ − x₀) + ln(ratio of the row weights).
  const { x, labels: y } = makeRows(1, 3000, 2);
  const probes = makeRows(2, 200, 2).x;
  it.each([
    ['unweighted', {}, {}, 1],
    ['with row weights', { weights: y.map((label) => 1 + 2 * label) }, {}, 3],
    ['with class weights', {}, { classWeights: { 1: 3 } }, 1],
  ])('are near the true ones, %s', async (_, data, options, ratio) => {
    const model = await trainClassifier({ x, y, ...data }, { ...options, kernel: 'linear', probability: true });
    const wanted = probes.map(([a, b]) => logistic(1.5 * (b - a) + Math.log(ratio)));
    expectClose(
      model.probabilities(probes).map(([, p]) => p),
      wanted,
      0.06,
    );
  });

  it('come from held-out rows: a model that has memorised noise is not sure of it', async () => {
    const random = new Random(3);
    const data = { x: x.slice(0, 400), y: x.slice(0, 400).map(() => random.below(2)) };
    const model = await trainClassifier(data, { kernel: { type: 'rbf', gamma: 300 }, cost: 100, probability: true });
    expect(Math.max(...model.probabilities(data.x).flat())).toBeLessThan(0.8);
  });

  it('leave the decision functions as they are, and depend on the seed', async () => {
    const data = { x: x.slice(0, 200), y: y.slice(0, 200) };
    const [plain, one, two] = await Promise.all(
      [{}, { probability: true }, { probability: true, seed: 1 }].map((options) => trainClassifier(data, options)),
    );
    expect(one.decide(probes)).toEqual(plain.decide(probes));
    expect(one.probabilities(probes)).not.toEqual(two.probabilities(probes));
  });

  it('survive a class of one row, and a nu at its limit', async () => {
    const rare = await trainClassifier(
      { x: [...x.slice(0, 40), [9, 9]], y: [...y.slice(0, 40), 2] },
      { probability: true },
    );
    expect(rare.training.warnings).toContainEqual(expect.stringMatching(/too few rows.*2 of 3/));
    const tight = await trainClassifier({ x: x.slice(0, 23), y: y.slice(0, 23) }, { nu: 22 / 23, probability: true });
    expect([rare, tight].flatMap((model) => model.probabilities(probes).flat()).every(Number.isFinite)).toBe(true);
  });
});

describe('prediction intervals', () => {
  /** Skewed noise, which a symmetric model of the residuals would cover badly. */
  function sample(seed, rows) {
    const random = new Random(seed);
    return Array.from({ length: rows }, () => {
      const size = random.normal();
      return { size, price: 1000 * (Math.sin(size) - Math.log(1 - random.uniform())) };
    });
  }

  it('cover what they promise, and miss equally on both sides', async () => {
    const model = await trainRegressor({ rows: sample(1, 2000), target: 'price' }, { probability: true });
    const rows = sample(2, 4000);
    for (const coverage of [0.8, 0.95]) {
      const intervals = model.intervals(rows, coverage);
      const misses = [
        share(intervals, ({ low }, k) => rows[k].price < low),
        share(intervals, ({ high }, k) => rows[k].price > high),
      ];
      expectClose(misses, [(1 - coverage) / 2, (1 - coverage) / 2], 0.02);
    }
    expect(() => model.intervals(rows, 95)).toThrow('between 0 and 1');
  });

  it.skipIf(!shared)('cover what they promise on abalone', async () => {
    const [train, test] = await Promise.all(
      ['train', 'test'].map((part) => readDataset(`${shared}/data/small/abalone.${part}`)),
    );
    const model = await trainRegressor(train, { probability: true });
    const covered = (coverage) =>
      share(model.intervals(test.x, coverage), ({ low, high }, row) => low <= test.y[row] && test.y[row] <= high);
    expectClose([covered(0.8), covered(0.95)], [0.8, 0.95], 0.03);
  });

  it('warn when there are too few rows', async () => {
    const model = await trainRegressor({ x: [[1]], y: [2] }, { probability: true });
    expect(model.training.warnings).toEqual([expect.stringMatching(/too few rows/)]);
  });
});

describe.each([false, true])('one-class scores, with svdd %s', (svdd) => {
  it('rise with the decision value, cross a half at the boundary, and rank new rows evenly', async () => {
    const options = { nu: 0.3, svdd, kernel: { type: 'rbf', gamma: 0.1 }, probability: true };
    const model = await trainOneClass({ x: makeRows(1, 1500).x }, options);
    const rows = makeRows(2, 2000).x;
    const [scores, values] = [model.scores(rows), model.decide(rows)];
    const order = [...rows.keys()].sort((a, b) => values[a] - values[b]).map((row) => scores[row]);
    expect(order).toEqual(scores.toSorted((a, b) => a - b));
    expect(scores.map((score) => (score >= 0.5 ? 1 : -1))).toEqual(model.predict(rows));
    expect(order[0]).toBeGreaterThan(0);
    expect(order.at(-1)).toBeLessThan(1);
    expectClose(
      [0.25, 0.5, 0.75].map((level) => share(scores, (score) => score < level)),
      [0.15, 0.3, 0.65],
      0.04,
    );
  });
});

it('with a tiny cost and unequal classes, the sigmoids find the boundaries that the votes miss', async () => {
  const { x, labels } = makeRows(1, 450, 3, 3);
  const kept = [...labels.keys()].filter((row) => row < 150 * (labels[row] + 1));
  const data = { x: kept.map((row) => x[row]), y: kept.map((row) => labels[row]) };
  const model = await trainClassifier(data, { cost: 1e-3, tolerance: 1e-6, probability: true });
  const right = model.predict(data.x).filter((label, row) => label === data.y[row]);
  expect(right.length / kept.length).toBeGreaterThan(0.7);
});
