import { describe, expect, it } from 'vitest';
import { crossValidate, train, trainClassifier, trainRegressor } from '../../src/index.ts';
import { readDataset } from '../../src/node.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { casePath } from '../support/cases.ts';
import { expectClose, makeRows, toSparse } from '../support/problems.ts';

const tight = { tolerance: 1e-8 };
const { x, labels, targets } = makeRows(1, 60, 3, 3);
const records = x.map(([a, b, c], row) => ({ a: row % 7 ? 1000 * a : null, b, kind: c > 0 ? 'up' : 'down' }));
const weights = labels.map((_, row) => row % 4);

/** Trains each fold's model from its own rows alone. */
async function separately(task, inputs, y, { foldOfRow }, { timeOrder, ...options }, rowWeights?) {
  const outcomes = [];
  for (let fold = 0; fold <= Math.max(...foldOfRow); fold++) {
    const trains = (_, row) => (timeOrder ? foldOfRow[row] < fold : foldOfRow[row] !== fold);
    const model = await train(
      task,
      { x: inputs.filter(trains), y: y.filter(trains), weights: rowWeights?.filter(trains) },
      options,
    );
    for (const [row, own] of foldOfRow.entries()) {
      if (own !== fold) continue;
      const probabilities = options.probability ? model.probabilities([inputs[row]])[0] : undefined;
      outcomes[row] = { prediction: model.predictOne(inputs[row]), probabilities };
    }
  }
  return Array.from(foldOfRow, (_, row) => outcomes[row] ?? {});
}

describe('cross-validation', () => {
  it.each([
    ['the defaults', 'classify', x, {}],
    ['one against the rest', 'classify', x, { multiclass: 'ovr', kernel: { type: 'rbf', gamma: 2 } }],
    ['the linear kernel', 'classify', x, { kernel: 'linear' }],
    ['nu and balanced classes', 'classify', x, { nu: 0.4, classWeights: 'balanced' }],
    ['records', 'classify', records, {}],
    ['time order', 'classify', x, { timeOrder: true }],
    ['a regression', 'regress', x, { cost: 10 }],
    ['a scaled regression', 'regress', x, { scale: 'range', nu: 0.5 }],
    ['a regression on records', 'regress', records, {}],
    ['landmarks', 'regress', x, { landmarks: 60 }],
    ['one class', 'one-class', x, { nu: 0.3 }],
    ['SVDD', 'one-class', x, { nu: 0.3, svdd: true, kernel: 'linear' }],
  ])('predicts what separate fits do: %s', async (_, task, inputs, options) => {
    const y = task === 'regress' ? targets : labels;
    for (const rowWeights of [undefined, weights]) {
      const found = await crossValidate(task, { x: inputs, y, weights: rowWeights }, { ...tight, ...options });
      const wanted = await separately(task, inputs, y, found, { ...tight, ...options }, rowWeights);
      expectClose(
        found.predictions.map((value) => value ?? 99),
        wanted.map(({ prediction }) => prediction ?? 99),
        1e-4,
      );
    }
  });

  it('calibrates inside each fold', async () => {
    const options = { ...tight, probability: true };
    const found = await crossValidate(trainClassifier, { x, y: labels }, options);
    const wanted = await separately('classify', x, labels, found, options);
    expectClose(
      found.probabilities,
      wanted.map(({ probabilities }) => probabilities),
      1e-4,
    );
    expect(found.metrics.logLoss).toBeLessThan(Math.log(3));
  });

  it('gives the same for dense, sparse and precomputed rows', async () => {
    const gram = x.map((a) => x.map((b) => Math.exp(-a.reduce((sum, value, k) => sum + (value - b[k]) ** 2, 0))));
    const run = async (inputs, kernel) =>
      (await crossValidate(trainRegressor, { x: inputs, y: targets }, { ...tight, kernel })).predictions;
    const dense = await run(x, { type: 'rbf', gamma: 1 });
    expectClose(await run(toSparse(x), { type: 'rbf', gamma: 1 }), dense, 1e-6);
    expectClose(await run(gram, 'precomputed'), dense, 1e-6);
  });

  it('shares one job between folds only where their features are equal', async () => {
    const jobsFor = async (options) => {
      const jobs = [];
      const runner = (job, running) => jobs.push(job.tasks.map(({ fits }) => fits.length)) && runLocally(job, running);
      await crossValidate(trainRegressor, { x, y: targets }, { kernel: { type: 'rbf', gamma: 1 }, runner, ...options });
      return jobs;
    };
    expect(await jobsFor({})).toEqual([[5]]);
    expect(await jobsFor({ scale: 'standard' })).toEqual([[1], [1], [1], [1], [1]]);
  });

  it.each([{}, { scale: 'standard' }])(
    'asks no pair of classes about the rows of the others, with %j',
    async (more) => {
      const asked = [];
      const runner = (job, running) => {
        for (const { rows, fits } of job.tasks)
          asked.push(fits.flatMap(({ heldOut = [] }) => [...heldOut]).filter((row) => !rows.includes(row)));
        return runLocally(job, running);
      };
      await crossValidate(trainClassifier, { x, y: x.map((_, row) => row % 3) }, { ...more, runner });
      expect(asked.length).toBeGreaterThanOrEqual(3);
      expect(asked.flat()).toEqual([]);
    },
  );

  it('leaves one out when there are as many folds as rows', async () => {
    const [few, y] = [x.slice(0, 23), targets.slice(0, 23)];
    const found = await crossValidate(trainRegressor, { x: few, y }, { ...tight, folds: 23 });
    expect(new Set(found.foldOfRow).size).toBe(23);
    expectClose(
      found.predictions,
      (await separately('regress', few, y, found, tight)).map(({ prediction }) => prediction),
      1e-6,
    );
  });

  it('counts the row of a class that its fold never saw as an error, and warns', async () => {
    const data = await readDataset(casePath('rare-class-in-folds', 'train.svm'));
    for (const options of [{ seed: 0 }, { seed: 1, multiclass: 'ovo' }, { seed: 2, probability: true }]) {
      const { metrics, warnings } = await crossValidate(trainClassifier, data, { kernel: 'linear', ...options });
      expect(metrics.accuracy).toBe(20 / 21);
      expect(warnings[0]).toMatch(/Class 3 has fewer rows than the 5 folds/);
    }
  });

  it('finishes when a fold is left with one class', async () => {
    const y = labels.map((_, row) => (row === 0 ? 'rare' : 'usual'));
    expect((await crossValidate(trainClassifier, { x, y })).predictions[0]).toBe('usual');
  });

  it('scores no fold that ran out of time', async () => {
    const runner = async (job, running) => {
      const results = await runLocally(job, running);
      results[0][0].stop = 'time-limit';
      return results;
    };
    const found = await crossValidate(trainClassifier, { x, y: labels }, { runner });
    expect(found.metrics.rows).toBe(48);
    expect(found.warnings[0]).toMatch(/only 4 of the 5 folds/);
    await expect(crossValidate(trainClassifier, { x, y: labels }, { timeLimit: 1e-9 })).rejects.toMatchObject({
      code: 'time-limit',
    });
  });
});

describe('the folds', () => {
  const foldsOf = async (options, data = { x, y: labels }) =>
    (await crossValidate(trainClassifier, data, options)).foldOfRow;

  it('are stratified and seeded', async () => {
    const folds = await foldsOf({ seed: 1 });
    for (let cell = 0; cell < 15; cell++)
      expect(folds.filter((fold, row) => 3 * fold + labels[row] === cell)).toHaveLength(4);
    expect(await foldsOf({ seed: 1 })).toEqual(folds);
    expect(await foldsOf({ seed: 2 })).not.toEqual(folds);
  });

  it('keep groups whole, and the column of groups out of the features', async () => {
    const groups = labels.map((_, row) => row % 15);
    const folds = await foldsOf({ groups });
    expect(folds).toEqual(groups.map((group) => folds[group]));
    for (let cell = 0; cell < 15; cell++)
      expect(folds.filter((fold, row) => 3 * fold + labels[row] === cell)).toHaveLength(4);

    const run = (rows, groups) => crossValidate(trainClassifier, { x: rows, y: labels }, { groups });
    const named = await run(
      records.map((record, row) => ({ ...record, site: 100 * labels[row] + groups[row] })),
      'site',
    );
    expect(named.predictions).toEqual((await run(records, groups)).predictions);
  });

  it('follow time as TimeSeriesSplit does', async () => {
    const data = { x: x.slice(0, 11), y: labels.slice(0, 11) };
    expect(await foldsOf({ timeOrder: true, folds: 3 }, data)).toEqual([-1, -1, -1, -1, -1, 0, 0, 1, 1, 2, 2]);
  });

  it.each([
    [{ folds: 1 }, /folds must be/],
    [{ folds: 61 }, /too few rows \(60\) for 61 folds/],
    [{ groups: labels }, /too few groups \(3\)/],
    [{ groups: [1, 2] }, /2 keys, but 60 rows/],
    [{ groups: 'site' }, /not a table/],
    [{ groups: labels, timeOrder: true }, /exclude each other/],
    [{ fold: 3 }, /"fold" is not an option/],
  ])('refuse %j', (options, message) => expect(foldsOf(options)).rejects.toThrow(message));
});
