import { describe, expect, it } from 'vitest';
import {
  crossValidate,
  evaluate,
  generateSamples,
  logRange,
  trainClassifier,
  trainOneClass,
  trainRegressor,
  tune,
} from '../../src/index.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { makeRows } from '../support/problems.ts';

const { x, labels } = makeRows(3, 90, 3, 3);
const data = { x, y: labels };
const moons = generateSamples('moons', { rows: 400, noise: 0.25 });
const at = ({ gamma, ...others }) => ({ kernel: { type: 'rbf', gamma }, ...others });

describe('a grid', () => {
  it.each([
    ['accuracy', {}],
    ['f1', { scale: 'standard' }],
    ['rocAuc', { multiclass: 'ovr' }],
    ['logLoss', { probability: true }],
  ])('has the fold scores of separate cross-validations, by %s', async (metric, more) => {
    const options = { tolerance: 1e-8, seed: 4, ...more };
    const found = await tune(trainClassifier, data, {
      grid: { cost: [30, 0.5, 4], gamma: [0.1, 3] },
      metric,
      ...options,
    });
    expect(found.trials).toHaveLength(6);
    for (const { parameters, foldScores } of found.trials) {
      const { folds } = await crossValidate(trainClassifier, data, { ...options, ...at(parameters) });
      expect(foldScores).toEqual(folds.map((fold) => expect.closeTo(fold[metric], 6)));
    }
    const scores = found.trials.map(({ score }) => score);
    expect(found.score).toBe(metric === 'logLoss' ? Math.min(...scores) : Math.max(...scores));
    const direct = await trainClassifier(data, { ...options, ...at(found.parameters) });
    expect(found.model.toBytes()).toEqual(direct.toBytes());
  });

  it("fits all of LIBSVM's 110 points, as one warm-started task for each gamma", async () => {
    const jobs = [];
    const runner = (job, running) => jobs.push(job) && runLocally(job, running);
    const { trials, score, metrics } = await tune(trainClassifier, generateSamples('moons', { rows: 60 }), {
      grid: 'libsvm',
      runner,
    });
    expect(trials.filter(({ foldScores }) => foldScores.length === 5)).toHaveLength(110);
    expect(trials.at(0).parameters).toEqual({ gamma: 2 ** -15, cost: 2 ** -5 });
    expect(trials.at(-1).parameters).toEqual({ gamma: 2 ** 3, cost: 2 ** 15 });
    expect(metrics.accuracy).toBe(score);
    expect(jobs[0].tasks.map(({ fits }) => fits.filter(({ start }) => start !== undefined).length)).toEqual(
      Array(10).fill(50),
    );
  });

  it('gives the same on any number of threads', async () => {
    const run = (threads) =>
      tune(trainClassifier, moons, {
        grid: { cost: logRange(1, 100), gamma: logRange(0.01, 10) },
        metric: 'rocAuc',
        threads,
      });
    expect((await run(2)).trials).toEqual((await run(1)).trials);
  });

  it('passes over a point that has no model, and fails when none has', async () => {
    const unequal = { x, y: labels.map((label) => label > 0) };
    const { trials, warnings } = await tune(trainClassifier, unequal, { grid: { nu: [0.3, 0.9, 0.5] } });
    expect(trials.map(({ status }) => status)).toEqual(['scored', 'failed', 'scored']);
    expect(warnings[0]).toMatch(/1 of 3 points gave no model. nu = 0.9 is infeasible/);
    await expect(tune(trainClassifier, unequal, { grid: { nu: [0.9] } })).rejects.toMatchObject({ code: 'infeasible' });
  });

  it.each([
    [{ grid: { costs: [1] } }, /Did you mean cost/],
    [{ grid: { cost: [] } }, /a list of numbers/],
    [{ grid: { cost: [1, -1] } }, /cost must be a number above 0/],
    [{ grid: { cost: [1] }, cost: 2 }, /both an option and in the grid/],
    [{ grid: { gamma: [1] }, kernel: 'linear' }, /not an option of the linear kernel/],
    [{ grid: { cost: logRange(1, 2, 200), gamma: logRange(1, 2, 200) } }, /limit is 10000/],
    [{ grid: 'wide' }, /grid must be/],
    [{ metric: 'r2' }, /metric must be one of accuracy/],
    [{ kernel: 'linear', cost: 1 }, /nothing to search/],
  ])('refuses bad options, case %#', (options, message) =>
    expect(tune(trainClassifier, data, options)).rejects.toThrow(message),
  );

  it('has ranges in equal ratios', () => {
    expect(logRange(0.1, 1000)).toEqual([0.1, 1, 10, 100, 1000]);
    expect(logRange(16, 1, 5)).toEqual([16, 8, 4, 2, 1]);
    expect(() => logRange(0, 1)).toThrow(/above 0/);
  });
});

describe('the default search', () => {
  it("comes near the grid's best with a fraction of its fits, in any units", async () => {
    const grid = await tune(trainClassifier, moons, { grid: 'libsvm' });
    for (const unit of [1, 1e4]) {
      const fractions = [];
      const scaled = { x: { ...moons.x, values: moons.x.values.map((value) => unit * value) }, y: moons.y };
      const { score, trials } = await tune(trainClassifier, scaled, {
        onProgress: ({ fraction }) => fractions.push(fraction),
      });
      expect(score).toBeGreaterThanOrEqual(grid.score - 0.0051);
      expect(trials.flatMap(({ foldScores }) => foldScores).length).toBeLessThan(550 / 3);
      expect(trials.some(({ status, foldScores }) => status === 'dropped' && foldScores.length <= 2)).toBe(true);
      expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
      expect(fractions.at(-1)).toBe(1);
    }
  });

  it('finds its way on a sample of many rows, and scores its last steps on them all', async () => {
    const many = generateSamples('moons', { rows: 10_000, noise: 0.15 });
    const sizes = [];
    const runner = (job, options) => {
      sizes.push(job.y.length);
      return runLocally(job, options);
    };
    const { score, parameters, trials } = await tune(trainClassifier, many, { runner, folds: 2, scale: 'range' });
    expect(sizes[0]).toBeLessThanOrEqual(2504);
    expect(sizes.at(-1)).toBe(10_000);
    expect(trials.length).toBeLessThan(14);
    const { metrics } = await crossValidate(trainClassifier, many, { ...at(parameters), folds: 2, scale: 'range' });
    expect(score).toBeCloseTo(metrics.accuracy, 3);
    expect(score).toBeGreaterThan(0.985);
  });

  it.each(['accuracy', 'f1'])('finds its way on some of many classes, and scores them all by %s', async (metric) => {
    const y = Array.from({ length: 45 * 4 }, (_, row) => row % 45);
    const x = y.map((label, row) => [(label % 7) + row / 2000, Math.floor(label / 7)]);
    const seen = [];
    const runner = (job, options) => seen.push(new Set(job.y).size) && runLocally(job, options);
    const found = await tune(trainClassifier, { x, y }, { runner, folds: 2, metric, positive: 44 });
    expect([seen[0], seen.at(-1)]).toEqual([24, 45]);
    expect(found).toMatchObject({ score: 1, metrics: { rows: y.length } });
  });

  it("follows a regression target's units", async () => {
    const sine = (seed) => {
      const { x, y } = generateSamples('sine', { rows: 200, seed });
      return { x, y: y.map((value) => 1e5 * value) };
    };
    const { model } = await tune(trainRegressor, sine(0), { metric: 'rmse' });
    expect(evaluate(model, sine(1)).r2).toBeGreaterThan(0.96);
  });

  it('leaves alone what is given', async () => {
    const { trials, model } = await tune(trainClassifier, data, at({ gamma: 0.3 }));
    expect(new Set(trials.flatMap(({ parameters }) => Object.keys(parameters)))).toEqual(new Set(['cost']));
    expect(model.kernel.gamma).toBe(0.3);
  });

  it('tunes one class by its labels', async () => {
    const outliers = Array.from({ length: 10 }, (_, k) => [9 * Math.cos(k), 9 * Math.sin(k), 0]);
    const y = [...x.map(() => 1), ...outliers.map(() => -1)];
    expect((await tune(trainOneClass, { x: [...x, ...outliers], y })).score).toBeGreaterThan(0.95);
    await expect(tune(trainOneClass, { x })).rejects.toThrow(/needs labels/);
  });
});

describe('a search that is stopped', () => {
  it('never counts a fit that was cut short as scored', async () => {
    const grid = { cost: [0.01, 100] };
    expect((await tune(trainClassifier, moons, { grid })).parameters).toEqual({ cost: 100 });
    const runner = async (job, running) => {
      const results = await runLocally(job, running);
      if (job.tasks.at(-1).fits.at(-1).formulation.cost === 100) results.at(-1).at(-1).stop = 'time-limit';
      return results;
    };
    const found = await tune(trainClassifier, moons, { grid, runner, timeLimit: 1000 });
    expect(found).toMatchObject({ parameters: { cost: 0.01 }, complete: false });
    expect(found.trials[1]).toMatchObject({ status: 'unfinished', foldScores: { length: 4 } });
    expect(found.warnings[0]).toMatch(/Time ran out with 1 of 2 points unfinished/);
  });

  it('gives a model, but no score, when nothing finished', async () => {
    const found = await tune(trainClassifier, moons, { grid: 'libsvm', timeLimit: 1e-9 });
    expect(found).toMatchObject({ score: undefined, complete: false, parameters: { cost: 0.5, gamma: 0.5 } });
    expect(found.warnings[0]).toMatch(/not tuned/);
  });

  it('can be cancelled', async () => {
    const cancel = new AbortController();
    const search = tune(trainClassifier, moons, {
      scale: 'standard',
      signal: cancel.signal,
      onProgress: () => cancel.abort(),
    });
    await expect(search).rejects.toMatchObject({ code: 'aborted' });
  });
});
