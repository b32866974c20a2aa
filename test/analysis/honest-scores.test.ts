import { describe, expect, test } from 'vitest';
import { heldOutImportances } from '../../src/analysis/explanation/held-out.ts';
import { toDataset } from '../../src/data/dataset.ts';
import { crossValidate, Evaluator, evaluate, loadModel, split, train, trainClassifier, tune } from '../../src/index.ts';
import { modelReport } from '../../src/report/index.ts';
import { chooseTask } from '../../src/train/task.ts';
import { makeRecords } from '../support/tables.ts';

/** Two overlapping classes, of which the first label has one row in `every`. */
const twoClasses = ([rare, usual], every, count = 600, seed = 1) => ({
  rows: makeRecords(
    count,
    (row, random) => ({
      a: random.normal() + (row % every ? 0 : 2),
      b: random.normal(),
      y: row % every ? usual : rare,
    }),
    seed,
  ),
  target: 'y',
});
const noise = (random, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, k) => [`m${k}`, random.normal()]));

describe('the positive class', () => {
  test.each([
    [['fraud', 'legit'], 20, 'fraud'],
    [['cat', 'dog'], 2, 'dog'],
    [[0, 1], 20, 1],
    [[-1, 1], 20, 1],
    [[2, 4], 20, 2],
    [['no', 'Yes'], 20, 'Yes'],
    [[false, true], 20, true],
  ])('of %j, the first in one row of %i, is %j', async (labels, every, positive) => {
    const data = twoClasses(labels, every);
    const model = await loadModel((await trainClassifier(data, { probability: true })).toBytes());
    const { perClass, curves, ...scores } = evaluate(model, data, { curves: true });
    const { precision, recall, f1 } = perClass.find(({ label }) => label === positive);
    expect([model.positive, scores, curves.roc[0].label]).toEqual([
      positive,
      expect.objectContaining({ positive, precision, recall, f1 }),
      positive,
    ]);
    expect(scores.rocAuc).toBeGreaterThan(0.7);
  });

  test('can be named, in any spelling and among many classes, and leaves the decision values alone', async () => {
    const data = twoClasses(['fraud', 'legit'], 20);
    const [usual, named] = [await trainClassifier(data), await trainClassifier(data, { positive: 'LEGIT' })];
    expect([named.positive, named.decide(data.rows)]).toEqual(['legit', usual.decide(data.rows)]);
    expect(evaluate(usual, data, { positive: 'legit' })).toEqual(evaluate(named, data));
    await expect(trainClassifier(data, { positive: 'spam' })).rejects.toThrow(
      /one of the classes \("fraud", "legit"\)/,
    );
    const three = { rows: data.rows.map((row, at) => (at % 7 ? row : { ...row, y: 'odd' })), target: 'y' };
    const { recall, perClass } = (await crossValidate(trainClassifier, three, { positive: 'fraud' })).metrics;
    expect(recall).toBe(perClass[0].recall);
  });

  test('is chosen before a split', async () => {
    const rows = makeRecords(100, (row, random) => ({ a: random.normal(), y: row < 39 ? 'a' : 'b' }));
    const { train } = split({ rows, target: 'y' }, { test: 0.7, stratify: false, seed: 3 });
    expect([...train.y].filter((label) => label === 'a').length / 30).toBeGreaterThan(0.4);
    expect((await trainClassifier(train)).positive).toBe('a');
  });

  test('is what a search serves and a report names', async () => {
    const { model, ...search } = await tune(trainClassifier, twoClasses(['fraud', 'legit'], 20), { metric: 'recall' });
    expect([search.positive, search.score]).toEqual(['fraud', search.metrics.perClass[0].recall]);
    expect(await modelReport({ model, search })).toMatch(/Baseline \(always legit\).*The search.*Recall \(fraud\)/s);
  });
});

describe('class weights', () => {
  const [data, fresh] = [1, 2].map((seed) => twoClasses(['bad', 'good'], 20, 1500, seed));

  test("make a search's metric the weighted accuracy", async () => {
    const { model, metric, score, metrics } = await tune(trainClassifier, data, { classWeights: { bad: 15 } });
    const [[found, missed], [alarms, passed]] = metrics.confusion;
    expect([metric, score]).toEqual([
      'weightedAccuracy',
      (15 * found + passed) / (15 * (found + missed) + alarms + passed),
    ]);
    expect(evaluate(model, fresh).recall).toBeGreaterThan(0.6);
  });

  test.each([{}, { multiclass: 'ovo' }, { multiclass: 'ovr' }])(
    'move the decision and not the probabilities: %j',
    async (options) => {
      const extended = ({ rows }) =>
        options.multiclass ? rows.map((row, at) => (at % 3 === 1 ? { ...row, b: row.b + 3, y: 'other' } : row)) : rows;
      const trained = await trainClassifier(
        { rows: extended(data), target: 'y' },
        { ...options, classWeights: { bad: 15 }, probability: true },
      );
      const model = await loadModel(trained.toBytes());
      const probabilities = model.probabilities(extended(fresh));
      expect(probabilities.reduce((sum, [bad]) => sum + bad, 0) / 1500).toBeCloseTo(
        extended(fresh).filter(({ y }) => y === 'bad').length / 1500,
        1.7,
      );
      const costs = probabilities.map(([bad, ...others]) => [15 * bad, ...others]);
      expect(model.predict(extended(fresh))).toEqual(costs.map((row) => model.classes[row.indexOf(Math.max(...row))]));
    },
  );

  test('count once where there are too few rows to calibrate', async () => {
    const few = twoClasses(['bad', 'good'], 20, 60);
    const [plain, calibrated] = await Promise.all(
      [false, true].map((probability) => trainClassifier(few, { classWeights: 'balanced', probability })),
    );
    expect(calibrated.predict(fresh.rows)).toEqual(plain.predict(fresh.rows));
  });
});

test('a search that starts on a sample reads the columns as the last fit does', async () => {
  const rows = makeRecords(10_000, (_, random) => ({ x: random.normal(), c: `c${random.below(3000)}` })).map((row) => ({
    ...row,
    y: row.x > 0,
  }));
  const { score, trials, model } = await tune(trainClassifier, { rows, target: 'y' }, { folds: 2 });
  expect([score > 0.98, model.data.encoder.columns[1].type]).toEqual([true, 'category']);
  expect(trials.some(({ parameters }) => parameters.cost === 1)).toBe(true);
}, 60_000);

describe('identical rows', () => {
  const copied = (make) =>
    makeRecords(80, (row, random) => ({ ...make(random), y: row % 2 })).flatMap((row) => Array(4).fill(row));
  const kinds = {
    numbers: copied((random) => noise(random, 10)),
    'numbers with identifiers': copied((random) => noise(random, 10)).map((row, id) => ({ id, ...row })),
    categories: copied((random) =>
      Object.fromEntries(Object.keys(noise(random, 20)).map((name) => [name, 'abcd'[random.below(4)]])),
    ),
    texts: copied((random) => ({ text: Array.from({ length: 6 }, () => `w${random.below(200)}`).join(' ') })),
  };

  test.each(Object.keys(kinds))('of %s stay on one side', async (kind) => {
    const rows = kinds[kind];
    const data =
      kind === 'texts' ? { x: rows.map(({ text }) => text), y: rows.map(({ y }) => y) } : { rows, target: 'y' };
    const { metrics, foldOfRow, notes } = await crossValidate(trainClassifier, data);
    expect(foldOfRow).toEqual(foldOfRow.map((_, row) => foldOfRow[row - (row % 4)]));
    expect([metrics.accuracy < 0.7, notes.join()]).toEqual([true, expect.stringMatching(/240 rows repeat/)]);
    const { testRows } = split(data);
    expect([testRows.length, new Set(testRows.map((row) => row >> 2)).size]).toEqual([64, 16]);
    expect((await crossValidate(trainClassifier, data, { groupDuplicates: false })).metrics.accuracy).toBeGreaterThan(
      0.9,
    );
  });

  test('of a matrix do not make a model sure of itself', async () => {
    const [x, y] = [kinds.numbers.map((row) => Object.values(row).slice(0, -1)), kinds.numbers.map(({ y }) => y)];
    expect(Math.max(...(await trainClassifier({ x, y }, { probability: true })).probabilities(x).flat())).toBeLessThan(
      0.8,
    );
  });

  test.each([
    (random) => ({ a: random.below(2), b: random.below(3), c: 'xyz'[random.below(3)] }),
    (random) => ({ a: random.normal().toFixed(2) }),
    (random) => ({ a: random.normal().toFixed(1), b: random.normal().toFixed(1) }),
    // Answers to a survey, which hang together.
    (random) => {
      const mood = random.below(4);
      return Object.fromEntries(
        Object.keys(noise(random, 10)).map((name) => [name, mood + Number(random.uniform() < 0.2)]),
      );
    },
  ])('that chance explains are left alone: %#', async (make) => {
    const rows = makeRecords(600, (row, random) => ({ ...make(random), y: row % 2 }));
    expect((await crossValidate(trainClassifier, { rows, target: 'y' })).notes).toEqual([]);
  });
});

describe('the baseline', () => {
  test('is that of the commonest class or the mean', async () => {
    const data = twoClasses(['bad', 'good'], 4);
    expect(await crossValidate(trainClassifier, data)).toMatchObject({
      metrics: { baseline: { label: 'good', accuracy: 0.75 } },
      warnings: [],
    });
    const numbers = { x: [[1], [2], [3], [4]], y: [1, 2, 3, 6] };
    expect(evaluate(await train('regress', numbers), numbers).baseline).toEqual({
      mean: 3,
      mse: 3.5,
      rmse: Math.sqrt(3.5),
      r2: 0,
    });
  });

  test.each([
    ['classify', (random) => random.below(2), /baseline.*say little/],
    ['classify', (random) => Number(random.below(20) === 0), /baseline.*class weights/],
    ['regress', (random) => random.normal(), /baseline.*say little/],
  ])('gets a warning with the cause when a model is no better: %#', async (task, target, warning) => {
    const data = { rows: makeRecords(400, (_, random) => ({ ...noise(random, 3), y: target(random) })), target: 'y' };
    for (const study of [crossValidate, tune]) expect((await study(task, data)).warnings.join()).toMatch(warning);
  });
});

test.each([
  ['classify', (y) => (y > 0 ? 'closed' : 'open'), true],
  ['classify', (y, random) => (y > 0 ? 1 + random.below(4) : 7), true],
  ['classify', (y, random) => (y > 0 ? random.uniform() : null), true],
  ['classify', (y, random) => (y > 0 ? random.uniform() : 0), true],
  ['classify', (y, random) => y + random.normal() > 0, false],
  ['regress', (y) => Math.round(100 * Math.exp(y)), true],
  ['regress', (y, random) => y + 0.2 * random.normal(), false],
])('a column that gives the target away gets a warning: %#', async (task, copy, warns) => {
  const rows = makeRecords(300, (_, random) => {
    const y = random.normal();
    return { a: y + random.normal(), flag: copy(y, random), y: task === 'classify' ? y > 0 : y };
  });
  const [model, folds] = [await train(task, { rows, target: 'y' }), await crossValidate(task, { rows, target: 'y' })];
  for (const { warnings } of [model.training, folds]) expect(/"flag" alone gives/.test(warnings.join())).toBe(warns);
});

test('importances without test rows come from rows that were held out', async () => {
  const rows = makeRecords(300, (_, random) => noise(random, 6)).map((row, at) => ({
    ...row,
    y: at % 4 ? row.m0 > 0 : row.m0 < 0,
  }));
  const { importances } = await heldOutImportances('classify', { rows, target: 'y' }, { cost: 100 });
  expect(importances[0].column).toBe('m0');
  expect(importances[1].importance).toBeLessThan(0.06);
});

test.each([
  [[0, 1], -1],
  [[false, true], -1],
  [['no', 'yes'], -1],
  [[1, -1], 1],
])('a one-class model is scored on the labels %j', async ([normal, odd], positive) => {
  const x = makeRecords(200, (_, random) => [random.normal(), random.normal()]);
  const notes = [];
  const evaluator = new Evaluator(await train('one-class', { x }, { nu: 0.05 }), (note) => notes.push(note));
  // The first batch alone does not tell how the rows are labelled.
  const scores = evaluator
    .add({ x: [[9, 9]], y: [odd] })
    .add({
      x: [
        [0, 0],
        [0.1, 0.2],
        [0, 8],
      ],
      y: [normal, normal, normal],
    })
    .result();
  expect(scores).toMatchObject({
    positive,
    confusion: [
      [1, 0],
      [1, 2],
    ],
    precision: positive < 0 ? 0.5 : 1,
  });
  expect(notes.length).toBe(positive < 0 ? 1 : 0);
});

test('labels that differ only in letter case are one class, but short codes are not', async () => {
  const spell = (word, at) => [word, word, word.toUpperCase(), word, word[0].toUpperCase() + word.slice(1)][at % 5];
  const { rows } = twoClasses(['late', 'fine'], 2);
  const data = { rows: rows.map((row, at) => ({ ...row, y: spell(row.y, at) })), target: 'y' };
  const [clean, model] = [await trainClassifier({ rows, target: 'y' }), await trainClassifier(data)];
  expect([model.classes, model.training.notes]).toEqual([
    ['fine', 'late'],
    [expect.stringMatching(/"FINE" as "fine"/)],
  ]);
  expect(evaluate(model, data)).toEqual(evaluate(clean, { rows, target: 'y' }));
  expect((await crossValidate(trainClassifier, data)).metrics).toEqual(
    (await crossValidate(trainClassifier, { rows, target: 'y' })).metrics,
  );
  expect((await trainClassifier(twoClasses(['Aa', 'AA'], 2))).classes).toEqual(['AA', 'Aa']);
});

describe('a target of many whole numbers', () => {
  const choose = (make, count = 600) =>
    chooseTask(toDataset({ rows: makeRecords(count, (_, random) => make(random)), target: 'y' }));
  const cluster = (random, k, spread) => ({
    a: (k % 6) + spread * random.normal(),
    b: Math.floor(k / 6) + spread * random.normal(),
    y: 100 + ((k * k * k + 311 * k) % 887),
  });
  const amount = (random, blur, others) => {
    const a = random.uniform();
    return { a, ...noise(random, others), y: Math.round(20 * a + blur * random.normal()) };
  };

  test.each([
    ['classify', (random) => cluster(random, Math.floor(30 * random.uniform() ** 3), 0.1)],
    ['classify', (random) => cluster(random, Math.floor(30 * random.uniform() ** 3), 0.4)],
    ['classify', (random) => cluster(random, random.below(120), 0.1)],
    ['regress', (random) => amount(random, 0, 1)],
    ['regress', (random) => amount(random, 0.3, 0)],
    ['regress', (random) => amount(random, 3, 6)],
    [
      'regress',
      (random) => {
        const row = amount(random, 1, 1);
        return { ...row, y: Math.max(0, 2 * row.y - 20) + (row.y > 10 ? random.below(2) : 0) };
      },
    ],
  ])('is to %s: %#', (task, make) =>
    expect(choose(make)).toEqual({ task, reason: expect.stringMatching(/similar rows/) }),
  );

  test('gets a warning where the rows do not tell', () => {
    expect(choose((random) => ({ ...noise(random, 2), y: random.below(20) })).warning).toMatch(/"y".*--task/);
  });
});

test('a skewed target gets a note, and is not transformed', async () => {
  const rows = makeRecords(300, (_, random) => ({ a: random.normal() })).map(({ a }) => ({ a, y: Math.exp(2 * a) }));
  expect((await train('regress', { rows, target: 'y' })).training.notes).toEqual([
    expect.stringMatching(/"y" is skewed/),
  ]);
  expect((await train('regress', { rows, target: 'a' }, { scale: 'standard' })).training.notes).toEqual([]);
});

test('a precomputed kernel is split by its rows and its columns', async () => {
  const points = makeRecords(50, (row, random) => [random.normal() + 3 * (row % 2), random.normal()]);
  const y = points.map((_, row) => row % 2);
  const x = points.map(([a, b]) => points.map(([c, d]) => Math.exp(-0.5 * ((a - c) ** 2 + (b - d) ** 2))));
  const [given, plain] = [split({ x, y }, { precomputed: true }), split({ x: points, y })];
  const wanted = (await trainClassifier(plain.train, { kernel: { type: 'rbf', gamma: 0.5 } })).decide(plain.test.x);
  expect((await trainClassifier(given.train, { kernel: 'precomputed' })).decide(given.test.x)).toEqual(
    wanted.map((value) => expect.closeTo(value, 2)),
  );
});
