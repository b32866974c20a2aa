// Work is counted in steps and pauses, which do not depend on the machine.
import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { finishSteps, runSteps } from '../../src/core/steps.ts';
import { sequence } from '../../src/data/features.ts';
import { drawSamples } from '../../src/data/samples.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { generateSamples, trainClassifier, trainRegressor } from '../../src/index.ts';
import { Blocks } from '../../src/kernels/evaluation/blocks.ts';
import { packTexts } from '../../src/kernels/packing/texts.ts';
import { kernelMatrix } from '../../src/kernels/predict/values.ts';
import { readDataset } from '../../src/node.ts';
import { runLocally } from '../../src/solvers/run.ts';
import { casePath } from '../support/cases.ts';
import { runJson } from '../support/cli.ts';
import { dotOf } from '../support/jobs.ts';
import { expectClose } from '../support/problems.ts';

afterEach(() => void vi.restoreAllMocks());

describe('nu-SVC on overlapping classes', () => {
  const kernel = { type: 'rbf', gamma: 0.5 } as const;
  const moons = (features) => generateSamples('moons', { rows: 5000, noise: 0.4, features });

  it.each([2, 4])('with %i columns refuses a nu that is too small within 100 steps a row', async (features) => {
    const training = trainClassifier(moons(features), { kernel, nu: 0.1, maxIterations: 500_000 });
    await expect(training).rejects.toThrow(/no margin\. Raise nu/);
  });

  it('still finds the narrow margin of a high cost', async () => {
    const data = moons(2);
    const byCost = await trainClassifier(data, { kernel, cost: 20_000 });
    const nu = byCost.coefficients.reduce((sum, value) => sum + Math.abs(value), 0) / 20_000 / 5000;
    const byNu = await trainClassifier(data, { kernel, nu });
    expect(byNu.training.converged).toBe(true);
    const wanted = byCost.predict(data.x);
    expect(byNu.predict(data.x).filter((label, row) => label !== wanted[row]).length).toBeLessThan(10);
  });

  it('is not told to lower a cost', async () => {
    const { training } = await trainClassifier(moons(2), { kernel, nu: 0.5, maxIterations: 10 });
    expect(training.warnings[0]).toMatch(/did not converge.*raise nu/);
  });
});

it('far outliers under a polynomial kernel neither slow the other rows nor pass for rounding', async () => {
  const path = (file) => casePath('polynomial-svr-outliers', file);
  const weights = readFileSync(path('weights.txt'), 'utf8').trim().split('\n').map(Number);
  const data = { ...(await readDataset(path('train.svm.gz'))), weights };
  const options = { kernel: { type: 'polynomial', gamma: 0.007473 }, cost: 10, epsilon: 0, maxIterations: 50_000 };
  const model = await trainRegressor(data, options);
  expect(model.training).toMatchObject({ converged: true, objective: expect.closeTo(-104764.42, 1) });
  // Prediction shares no sum with the solver. A row whose coefficient is within its bounds lies on the curve.
  const predictions = model.predict(data.x);
  const free = model.supportRows.filter((row, at) => Math.abs(model.coefficients[at]) < 9.99 * weights[row]);
  expect(free.length).toBeGreaterThan(100);
  expectClose(
    free.map((row) => predictions[row]),
    free.map((row) => data.y[row]),
    0.003,
  );
});

describe('the subsequence kernel on long texts', () => {
  const kernel = { type: 'subsequence', length: 3, decay: 0.5 } as const;
  const textsOf = (count, length) => {
    const random = new Random(1);
    const letter = () => String.fromCharCode(97 + Math.floor(26 * random.uniform()));
    return Array.from({ length: count }, (_, row) => Array.from({ length: length + row }, letter).join(''));
  };

  it.each([
    ['float32', Float32Array, 1e-4],
    ['float64', Float64Array, 1e-12],
  ])('computes a row in %s a strip at a time, with the values of prediction', (lane, Values, within) => {
    const texts = textsOf(19, 800);
    const pool = new ThreadPool(currentEngine(), 2);
    const arena = pool.engine.arena();
    const rows = finishSteps(packTexts(pool, arena, kernel, texts, lane));
    const blocks = new Blocks(pool, arena, kernel, { rows, valueBytes: Values.BYTES_PER_ELEMENT });
    const [points, row] = [arena.copy(Uint32Array, sequence(19)), arena.copy(Uint32Array, [5])];
    const [stored, sums] = [arena.zeros(Values, 32), arena.zeros(Float64Array, 32)];
    const passes = vi.spyOn(pool, 'run');
    finishSteps(blocks.store(points, row, arena.copy(Uint32Array, [stored.byteOffset])));
    finishSteps(blocks.addProduct(points, row, arena.copy(Float64Array, [1]), sums));
    expect(new Set(passes.mock.calls.map(([, , chunk]) => chunk))).toEqual(new Set([32 / Values.BYTES_PER_ELEMENT]));
    const wanted = Array.from(kernelMatrix(kernel, [texts[5]], texts));
    for (const found of [stored, sums]) expectClose(Array.from(found.subarray(0, 19)), wanted, within);
    arena.release();
  });

  it('predicts a support vector at a time, with the sums of the kernel matrix', async () => {
    const x = textsOf(40, 300);
    const model = await trainClassifier({ x, y: x.map((_, row) => row % 2) }, { kernel });
    const passes = vi.spyOn(ThreadPool.prototype, 'run');
    const [decision] = await model.decideAsync([x[3]]);
    expect(passes.mock.calls.length).toBeGreaterThanOrEqual(model.supportRows.length);
    const values = kernelMatrix(kernel, [x[3]], model.supportVectors);
    expect(decision).toBeCloseTo(dotOf(values, model.coefficients) + model.bias, 10);
  });

  it('packs no text once time is up', async () => {
    const pool = new ThreadPool(currentEngine(), 1);
    const [arena, passes] = [pool.engine.arena(), vi.spyOn(pool, 'run')];
    let pauses = 0;
    finishSteps(packTexts(pool, arena, kernel, textsOf(40, 2000), 'float32'), () => ++pauses > 3);
    expect(passes.mock.calls.map(([, texts]) => texts)).toEqual([1, 1]);
    arena.release();
  });

  it('trains the same model off the calling thread', async () => {
    const data = { x: textsOf(4, 3000), y: [0, 1, 0, 1] };
    const passes = vi.spyOn(ThreadPool.prototype, 'run');
    const model = await trainClassifier(data, { kernel });
    expect(passes).not.toHaveBeenCalled();
    expect(model.toBytes()).toEqual((await trainClassifier(data, { kernel, runner: runLocally })).toBytes());
  });

  it('ends at its time limit, and the process with it', async () => {
    const input = `text,label\n${textsOf(400, 8000)
      .map((text, row) => `${text},${'ab'[row % 2]}\n`)
      .join('')}`;
    const flags = ['-k', 'subsequence', '--time-limit', '0.1', '--no-save'];
    expect(JSON.stringify(await runJson(['train', '-', ...flags], { input }))).toContain('time ran out');
  });
});

it('drawing ten million samples can be cancelled at a pause', async () => {
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  const drawing = runSteps(drawSamples('moons', { rows: 10_000_000 }), { signal: controller.signal });
  await expect(drawing).rejects.toMatchObject({ code: 'aborted' });
});
