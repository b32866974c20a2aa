import { describe, expect, test } from 'vitest';
import { finishSteps } from '../../src/core/steps.ts';
import { crossValidate, evaluate, loadModel, train, trainClassifier, trainRegressor, tune } from '../../src/index.ts';
import { describeColumns } from '../../src/preprocess/summary.ts';
import { termsOf } from '../../src/preprocess/tokens.ts';
import { modelReport } from '../../src/report/index.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { visitSlopes } from '../../src/train/slopes.ts';
import { makeRecords, rowsOf } from '../support/tables.ts';

const noise = (random, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, k) => [`n${k}`, random.normal()]));
/** Two columns and a category tell the target, and twelve columns do not. */
const blurred = (count, seed) => ({
  rows: makeRecords(
    count,
    (row, random) => {
      const [a, b, kind] = [random.normal(), Math.exp(random.normal()), 'pqr'[row % 3]];
      return {
        a,
        b,
        kind,
        ...noise(random, 12),
        y: Math.sin(2 * a) + Number(b > 1) + Number(kind === 'p') + 0.1 * random.normal(),
      };
    },
    seed,
  ),
  target: 'y',
});
const [data, fresh] = [blurred(500, 1), blurred(1000, 2)];

test('slopes are those of the decision function', async () => {
  const x = makeRecords(40, (_, random) => [random.normal(), random.normal(), random.normal()]);
  const model = await trainRegressor(
    { x, y: x.map(([a, b]) => a * b) },
    { kernel: { type: 'matern', smoothness: 0.5, gamma: 0.25 }, epsilon: 0.3 },
  );
  const probes = [...x.keys()].filter((row) => !model.supportRows.includes(row));
  const functions = [{ rows: Int32Array.from(model.supportRows), values: Float64Array.from(model.coefficients) }];
  const f = (point) =>
    model.supportRows.reduce(
      (sum, row, k) =>
        sum + model.coefficients[k] * Math.exp(-0.5 * Math.hypot(...point.map((value, at) => value - x[row][at]))),
      0,
    );
  const found = [];
  finishSteps(visitSlopes(model.encode(x), functions, 0.25, probes, (_, squares) => found.push([...squares])));
  // The common factor is gamma.
  const wanted = probes.map((row) =>
    x[row].map((value, k) => expect.closeTo(((f(x[row].with(k, value + 1e-6)) - f(x[row])) / 1e-6 / 0.25) ** 2, 3)),
  );
  expect([found, probes.length > 5]).toEqual([wanted, true]);
});

describe('reweighting', () => {
  test('finds the columns that matter, and the place where one does', async () => {
    const model = await trainRegressor(data, { reweight: 2 });
    const weights = describeColumns(model.data.encoder).map(({ weight }) => weight);
    expect(Math.min(...weights.slice(0, 3))).toBeGreaterThan(2 * Math.max(...weights.slice(3)));
    const [low, middle, high] = rowsOf(model.encode([0.8, 1.2, 1.6].map((b) => ({ b })))).map((row) => row[1]);
    expect(middle - low).toBeGreaterThan(high - middle);
    expect(evaluate(model, fresh).rmse).toBeLessThan(0.6 * evaluate(await trainRegressor(data), fresh).rmse);
  });

  test('gives an ordinary model, with the same bytes on any threads and through any runner', async () => {
    const options = { scale: 'blend', reweight: 1, kernel: 'laplacian' };
    let jobs = 0;
    const runner = (job, run) => ++jobs && runLocally(structuredClone(job), run);
    const model = await trainRegressor(data, options);
    expect([(await trainRegressor(data, { ...options, threads: 1, runner })).toBytes(), jobs]).toEqual([
      model.toBytes(),
      2,
    ]);
    expect((await loadModel(model.toBytes())).predict(fresh.rows)).toEqual(model.predict(fresh.rows));
    const encoded = rowsOf(model.encode(data.rows));
    expect(rowsOf(model.supportVectors)).toEqual(model.supportRows.map((row) => encoded[row]));
  });

  test("is learnt inside each fold, from that fold's rows alone", async () => {
    const options = { scale: 'blend', reweight: 2, targetTransform: 'log' };
    const rows = data.rows.slice(0, 150).map((row) => ({ ...row, y: Math.exp(row.y) }));
    const { predictions, foldOfRow } = await crossValidate(trainRegressor, { rows, target: 'y' }, options);
    const model = await trainRegressor({ rows: rows.filter((_, row) => foldOfRow[row] !== 3), target: 'y' }, options);
    const wanted = model.predict(rows.filter((_, row) => foldOfRow[row] === 3));
    expect(predictions.filter((_, row) => foldOfRow[row] === 3)).toEqual(
      wanted.map((value) => expect.closeTo(value, 1)),
    );
  });

  test('needs a table', async () => {
    for (const options of [{ reweight: 1 }, { scale: 'blend' }]) {
      await expect(trainClassifier({ x: [[0], [1]], y: [0, 1] }, options)).rejects.toThrow(/table/);
    }
  });
});

test("a model of the target's logarithm predicts the target", async () => {
  const x = makeRecords(100, (_, random) => [random.normal()]);
  const logs = x.map(([a]) => 2 * a);
  const model = await loadModel(
    (await trainRegressor({ x, y: logs.map(Math.exp) }, { targetTransform: 'log' })).toBytes(),
  );
  expect(model.predict(x)).toEqual(
    (await trainRegressor({ x, y: logs })).predict(x).map((value) => expect.closeTo(Math.exp(value), 1)),
  );
  expect((await trainRegressor({ x, y: x.map((_, row) => row % 5) }, { targetTransform: 'log' })).data.logShift).toBe(
    1,
  );
  await expect(trainRegressor({ x, y: logs }, { targetTransform: 'log' })).rejects.toThrow(/no logarithm/);
});

describe('the search of a table', () => {
  test('beats a search of the RBF kernel, and train gives its model again', async () => {
    const { model, ...search } = await tune(trainRegressor, data);
    const plain = await tune(trainRegressor, data, { kernel: 'rbf', scale: 'auto' });
    expect(Object.keys(plain.parameters).sort()).toEqual(['cost', 'epsilon', 'gamma']);
    expect(evaluate(model, fresh).rmse).toBeLessThan(0.6 * evaluate(plain.model, fresh).rmse);
    const { kernel: type, smoothness, gamma, ...options } = search.parameters;
    expect((await trainRegressor(data, { ...options, kernel: { type, smoothness, gamma } })).toBytes()).toEqual(
      model.toBytes(),
    );
    expect(await modelReport({ model, search })).toMatch(/reweight.*Weight/s);
  });

  test('scores each point as cross-validation alone would, whatever kernels are tried beside it', async () => {
    const rows = makeRecords(300, (_, random) => ({ a: random.normal(), town: `t${random.below(40)}` })).map((row) => ({
      ...row,
      y: row.a ** 2,
    }));
    for (const { parameters, foldScores } of (await tune(trainRegressor, { rows, target: 'y' })).trials) {
      const { kernel: type, smoothness, gamma, ...options } = parameters;
      const { folds } = await crossValidate(
        trainRegressor,
        { rows, target: 'y' },
        { ...options, kernel: { type, smoothness, gamma } },
      );
      expect(foldScores).toEqual(folds.slice(0, foldScores.length).map(({ r2 }) => expect.closeTo(r2, 2)));
    }
  });

  test.each([
    [{ kernel: 'rbf' }, ['kernel']],
    [{ scale: 'standard' }, ['scale', 'reweight']],
    [{ cost: 2, epsilon: 0.2, reweight: 1 }, ['cost', 'epsilon', 'reweight']],
    [{ kernel: { type: 'laplacian', gamma: 0.1 } }, ['kernel', 'gamma']],
  ])('leaves %j as it is', async (options, fixed) => {
    const { trials } = await tune(trainRegressor, { ...data, rows: data.rows.slice(0, 100) }, options);
    expect([trials.length > 2, trials.flatMap(({ parameters }) => fixed.filter((name) => name in parameters))]).toEqual(
      [true, []],
    );
  });

  test('takes the logarithm of a target that multiplies', async () => {
    const rows = makeRecords(400, (_, random) => noise(random, 4)).map((row) => ({
      ...row,
      y: Math.exp((row.n0 + row.n1 + row.n2 + row.n3) / 2),
    }));
    expect((await tune(trainRegressor, { rows, target: 'y' }, { metric: 'mae' })).parameters.targetTransform).toBe(
      'log',
    );
  });

  test.each([undefined, 'linear'])('takes pairs of words where the words alone do not tell: %s', async (kernel) => {
    expect(termsOf('Not so', 'characters')).toEqual(expect.arrayContaining(['not', 'not so', '#_n', '#_not_', '#so_']));
    const x = makeRecords(
      200,
      (row, random) => `w${random.below(99)} ${row % 2 ? 'dog bites man' : 'man bites dog'} w${random.below(99)}`,
    );
    const { model, parameters, score } = await tune(trainClassifier, { x, y: x.map((_, row) => row % 2) }, { kernel });
    expect([parameters.ngrams, score, (await loadModel(model.toBytes())).predictOne('a dog bites')]).toEqual([
      'characters',
      1,
      1,
    ]);
  });

  test('still follows a smooth target without noise closely', async () => {
    const rows = makeRecords(800, (_, random) => ({ a: 8 * random.uniform(), b: 8 * random.uniform() })).map(
      ({ a, b }) => ({ a, b, y: Math.sin(a + b) * Math.cos(a) }),
    );
    expect((await tune(trainRegressor, { rows, target: 'y' })).metrics.rmse).toBeLessThan(0.02);
  });

  test('stays near the baseline on noise', async () => {
    const scores = [];
    for (let seed = 0; seed < 4; seed++) {
      const rows = makeRecords(300, (row, random) => ({ ...noise(random, 40), y: row % 2 }), seed);
      scores.push((await tune(trainClassifier, { rows, target: 'y' })).score / 4);
    }
    expect(scores.reduce((sum, score) => sum + score)).toBeLessThan(0.57);
  });

  test('gives the best so far when time runs out, and does not call that untuned', async () => {
    const large = blurred(3000, 3);
    const cut = (job) => job.tasks[0].fits[0].heldOut && ++jobs > 6;
    let jobs = 0;
    const runner = (job, run) => runLocally(job, cut(job) ? { ...run, deadline: 0 } : run);
    const { model, parameters, complete, warnings } = await tune('regress', large, { runner, timeLimit: 1000 });
    expect([complete, parameters.scale, warnings.join()]).toEqual([
      false,
      'blend',
      expect.stringMatching(/best point on part of the rows/),
    ]);
    expect(evaluate(model, fresh).r2).toBeGreaterThan(evaluate(await train('regress', large), fresh).r2);
  });
});
