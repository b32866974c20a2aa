import { describe, expect, it, vi } from 'vitest';
import { Explainer } from '../../src/analysis/explain.ts';
import { Random } from '../../src/core/random.ts';
import { explain, train, trainClassifier, trainOneClass, trainRegressor } from '../../src/index.ts';
import { modelReport } from '../../src/report/index.ts';
import { expectClose, makeRows, toSparse } from '../support/problems.ts';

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

  it('takes a smaller sample for a model of very many classes', async () => {
    const y = Array.from({ length: 1200 }, (_, row) => row % 45);
    const data = { x: y.map((label) => [label % 7, Math.floor(label / 7)]), y };
    const rowsFor = async (multiclass) =>
      (await explain(await trainClassifier(data, { multiclass }), data, { repeats: 1 })).rows;
    expect([await rowsFor('ovr'), await rowsFor('ovo')]).toEqual([1200, Math.ceil((2000 * 500) / 990)]);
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

describe('running sums', () => {
  const { x, labels, targets } = makeRows(6, 45, 5, 3);
  const shifted = x.map(([a, ...rest]) => [a + 1.7e9, ...rest]);
  const kernels = ['linear', 'polynomial', 'rbf', 'sigmoid', 'laplacian', 'matern'];

  it.each([
    ...kernels.map((kernel) => ['regress', { kernel }, x, true]),
    ['regress', { kernel: { type: 'rbf', gamma: 0.3 } }, shifted, true],
    ['regress', { targetTransform: 'log' }, x, true],
    ['regress', { kernel: 'cosine' }, x, false],
  ])('give the importances of predicting shuffled rows: %s %j', async (task, options, x, isIncremental) => {
    const y = targets.map(Math.exp);
    const model = await train(task, { x, y }, options);
    const mse = (rows) => model.predict(rows).reduce((sum, value, row) => sum + (value - y[row]) ** 2, 0) / y.length;
    const donors = new Random(0).shuffle([...x.keys()]);
    const wanted = x[0].map((_, k) => mse(x.map((row, at) => row.with(k, x[donors[at]][k]))) - mse(x));
    for (const inputs of [x, toSparse(x)]) {
      const decide = vi.spyOn(model, 'decideEncoded').mockClear();
      const { importances } = await explain(model, { x: inputs, y }, { metric: 'mse', repeats: 1 });
      expect(decide.mock.calls.length === 1).toBe(isIncremental);
      const found = importances.toSorted((a, b) => a.column - b.column).map(({ importance }) => importance);
      expectClose(found, wanted, 1e-4);
    }
  });

  it.each([
    ['classify', { probability: true }],
    ['classify', { kernel: 'laplacian', multiclass: 'ovr' }],
    ['one-class', { svdd: true }],
    ['one-class', { svdd: true, kernel: 'polynomial' }],
  ])("start from the other rows' mean: %s %j", async (task, options) => {
    const model = await train(task, { x, y: labels }, options);
    const { base, prediction } = await explain(model, { x }, { row: 3 });
    const values = options.probability ? model.probabilities(x) : model.decide(x);
    const own = values.map((value) => (task === 'classify' ? value[prediction] : prediction * value));
    expect(base).toBeCloseTo(own.reduce((sum, value) => sum + value) / x.length, 4);
  });

  it('take 3,000 columns, and give the same on any threads', async () => {
    const wide = makeRows(7, 30, 3000).x.map((row, at) => row.with(2500, at % 2 ? 30 : -30));
    const data = { x: wide, y: wide.map((_, row) => row % 2) };
    const model = await trainClassifier(data);
    const found = await explain(model, data, { repeats: 1 });
    expect(found.importances[0].column).toBe('2501');
    expect(await explain(model, data, { repeats: 1, threads: 1 })).toEqual(found);
    expect((await explain(model, data, { row: 0 })).columns[0].column).toBe('2501');
  });
});

describe('words', () => {
  const fillers = 'the a of and to in it is was for on with as at by'.split(' ');
  const rows = Array.from({ length: 80 }, (_, row) => {
    const words = Array.from({ length: 7 }, () => fillers[random.below(fillers.length)]);
    const text = words.toSpliced(row % 7, 0, row % 2 ? 'Splendid,' : 'dreadful').join(' ');
    return { length: random.below(9), text, mood: row % 2 ? 'glad' : 'sad' };
  });
  const data = { rows, target: 'mood' };
  const columns = { text: 'text' };

  it("are each a linear model's weight times the word's distance from its mean", async () => {
    const model = await trainClassifier(data, { kernel: 'linear', columns });
    const [{ column, words }] = (await explain(model, data, { row: 0 })).columns;
    const vocabulary = model.data.encoder.columns[1].words;
    const featureOf = (row, word) => {
      const encoded = model.encode([row]);
      const feature = 1 + vocabulary.indexOf(word);
      return encoded.values[encoded.indices?.indexOf(feature) ?? feature] ?? 0;
    };
    expect(column).toBe('text');
    expect(new Set(words.map(({ word }) => word))).toEqual(new Set(rows[0].text.toLowerCase().match(/\w+/g)));
    for (const { word, contribution } of words) {
      const mean = rows.reduce((sum, row) => sum + featureOf(row, word), 0) / rows.length;
      expect(contribution).toBeCloseTo(
        model.weights[1 + vocabulary.indexOf(word)] * (featureOf(rows[0], word) - mean),
        9,
      );
    }
  });

  it.each([
    {},
    { ngrams: 'pairs' },
    { ngrams: 'characters' },
    { select: 4 },
    { kernel: 'cosine' },
    { kernel: 'spectrum' },
  ])('name the one that decides, with %j', async (options) => {
    const model = await trainClassifier(data, { ...options, columns });
    const found = await explain(model, data, { row: 2 });
    const [{ words }] = found.columns;
    expect(words[0].word).toMatch(options.ngrams === 'pairs' ? /\bdreadful\b/ : /^dreadful$/);
    expect(words[0].contribution).toBeGreaterThan(0);
    expect(words.filter(({ word }) => !rows[2].text.includes(word))).toEqual([]);
    expect(await modelReport({ model, contributions: found })).toContain('dreadful');
  });
});
