import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { Trace } from '../../src/engine/trace.ts';
import { trainClassifier } from '../../src/index.ts';
import type { Kernel } from '../../src/kernels/kernel.ts';
import type { Coefficients, Task } from '../../src/solvers/job.ts';
import { classify, decisionsOf, dotOf, regress, runFits } from '../support/jobs.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

const rbf: Kernel = { type: 'rbf', gamma: 0.5 };
const landmarks = (count: number, kernel: Kernel = rbf, tolerance = 1e-3): Partial<Task> => ({
  solver: { type: 'landmarks', count },
  kernel,
  tolerance,
});

/** Points in a square, of class 1 inside a small wavy ring: most rows are far from the boundary. */
function ringRows(count: number) {
  const random = new Random(1);
  const rows = Array.from({ length: count }, () => [8 * random.uniform() - 4, 8 * random.uniform() - 4]);
  const depths = rows.map(([a, b]) => 1.5 + 0.3 * Math.sin(5 * Math.atan2(a, b)) - Math.hypot(a, b));
  return { x: toDense(rows), y: Float64Array.from(depths, (depth) => +(depth > 0)), depths };
}

describe('landmarks', () => {
  it.each([
    ['classes', rbf, toDense],
    ['classes', { type: 'polynomial', gamma: 0.5, coef0: 1, degree: 3 }, toSparse],
    ['a regression', { type: 'laplacian', gamma: 0.3 }, toDense],
  ] as const)('minimise the squared hinge over their span, for %s with %o', async (kind, kernel, pack) => {
    const { x: rows, labels, targets } = makeRows(1, 150, 4);
    const y = Float64Array.from(kind === 'classes' ? labels : targets);
    const weights = y.map((_, row) => row % 3);
    const heldOut = Int32Array.from({ length: 20 }, (_, k) => 130 + k);
    const fit = { ...(kind === 'classes' ? classify(2) : regress(2, 0.1)), heldOut };
    const [result] = await runFits({ x: pack(rows), y, weights }, landmarks(21, kernel, 1e-10), [fit]);
    const chosen = result.coefficients as Coefficients;
    expect(new Set(chosen.rows).size).toBe(21);
    expect([...chosen.rows].filter((row) => row >= 130 || weights[row] === 0)).toEqual([]);

    const design = rows.map((row) => Array.from(chosen.rows, (landmark) => plainKernel(kernel, row, rows[landmark])));
    const sums = design.map((values) => dotOf(values, chosen.values));
    const misses = sums.slice(0, 130).map((sum, row) => {
      const error = (kind === 'classes' ? 2 * y[row] - 1 : y[row]) - sum - result.bias;
      if (kind === 'classes') return error * (2 * y[row] - 1) > 0 ? error : 0;
      return Math.sign(error) * Math.max(0, Math.abs(error) - 0.1);
    });
    const pulls = misses.map((miss, row) => 4 * weights[row] * miss);
    const ofLandmarks = Array.from(chosen.rows, (row) => sums[row]);
    const pulled = ofLandmarks.map((_, k) =>
      dotOf(
        pulls,
        design.map((values) => values[k]),
      ),
    );
    expectClose([...pulled, pulls.reduce((sum, pull) => sum + pull)], [...ofLandmarks, 0], 1e-3);
    expectClose([result.objective], [(dotOf(chosen.values, ofLandmarks) + dotOf(pulls, misses)) / 2], 1e-4);
    expectClose(
      [...(result.heldOut as Float64Array)],
      sums.slice(130).map((sum) => sum + result.bias),
      1e-4,
    );
  });

  it('give the linear SVM with the linear kernel, though most of them are redundant', async () => {
    const { x: rows, labels } = makeRows(2, 80);
    const data = { x: toDense(rows), y: Float64Array.from(labels) };
    const [exact] = await runFits(data, { solver: { type: 'linear', loss: 'squared-hinge' } }, [classify()]);
    const [found] = await runFits(data, landmarks(500, { type: 'linear' }, 1e-8), [classify()]);
    expectClose(decisionsOf(found, rows), decisionsOf(exact, rows), 1e-3);
  });

  it('gather near the boundary, and give the same bits on any number of threads', async () => {
    const { x, y, depths } = ringRows(12_000);
    const task = landmarks(120, { type: 'rbf', gamma: 1 });
    const [one] = await runFits({ x, y }, task, [classify(10)]);
    const nearShare = (rows: number[]) => rows.filter((row) => Math.abs(depths[row]) < 0.3).length / rows.length;
    expect(nearShare([...(one.coefficients as Coefficients).rows])).toBeGreaterThan(3 * nearShare([...depths.keys()]));
    expect(one.accuracy).toBeGreaterThan(0.99);
    expect(await runFits({ x, y }, task, [classify(10)], { threads: 3 })).toEqual([one]);
  });

  it('use float32 where its error does not show at the tolerance', async () => {
    const { x, y } = ringRows(3000);
    const fit = async (tolerance: number) => {
      const [trace, task] = [new Trace(), landmarks(200, { type: 'rbf', gamma: 20 }, tolerance)];
      const [{ objective }] = await runFits({ x, y }, task, [classify(1000)], {}, trace);
      return { objective, isFloat32: trace.entries.has('product in float32') };
    };
    const [usual, fine] = [await fit(1e-3), await fit(1e-9)];
    expect([usual.isFloat32, fine.isFloat32]).toEqual([true, false]);
    expect(Math.abs(usual.objective / fine.objective - 1)).toBeLessThan(2e-3);
  });

  it('reach the minimum by a sparse Hessian where the kernel is narrow, with the same bits on any threads', async () => {
    const { x, y } = ringRows(3000);
    const kernel: Kernel = { type: 'rbf', gamma: 20 };
    const trace = new Trace();
    const [fit] = await runFits({ x, y }, landmarks(400, kernel, 1e-9), [classify(2)], { threads: 3 }, trace);
    expect(trace.entries.has('sparse Hessian')).toBe(true);
    expect(await runFits({ x, y }, landmarks(400, kernel, 1e-9), [classify(2)])).toEqual([fit]);
    // At the minimum, K w among the landmarks is the sum of the rows' pulls.
    const { rows, values } = fit.coefficients as Coefficients;
    const at = (row: number) => x.values.subarray(2 * row, 2 * row + 2);
    const design = Array.from(y, (_, row) =>
      Array.from(rows, (landmark) => plainKernel(kernel, at(row), at(landmark))),
    );
    const sums = design.map((row) => dotOf(row, values));
    const pulls = sums.map((sum, row) => 4 * (2 * y[row] - 1) * Math.max(0, 1 - (2 * y[row] - 1) * (sum + fit.bias)));
    const pulled = Array.from(rows, (_, k) => design.reduce((sum, row, i) => sum + pulls[i] * row[k], 0));
    expectClose(
      pulled,
      Array.from(rows, (row) => sums[row]),
      1e-3,
    );
  });

  it('gather where many classes meet', async () => {
    const { x } = ringRows(6000);
    // Four stripes, which meet at −2, 0 and 2.
    const across = Array.from({ length: 6000 }, (_, row) => x.values[2 * row]);
    const model = await trainClassifier({ x, y: across.map((a) => Math.floor(a / 2)) }, { landmarks: 400 });
    const isNear = (row: number) => [-2, 0, 2].some((border) => Math.abs(across[row] - border) < 0.3);
    // Of all rows, 22% are.
    expect(model.supportRows.filter(isNear).length).toBeGreaterThan(0.5 * 400);
  });

  it.each(['ovo', 'ovr'] as const)('are shared by all functions of a model (%s)', async (multiclass) => {
    const { x, labels } = makeRows(3, 400, 4, 4);
    const model = await trainClassifier({ x, y: labels }, { landmarks: 40, multiclass });
    const exact = (await trainClassifier({ x, y: labels }, { multiclass })).predict(x);
    expect(model.data.functions.support?.rows).toHaveLength(40);
    expect(model.predict(x).filter((label, row) => label === exact[row]).length).toBeGreaterThan(350);
  });

  it.each([
    [0.5, 1e7],
    [0.001, 1e6],
  ])('converge when their kernel matrix is singular to rounding: gamma %d, cost %d', async (gamma, cost) => {
    const [{ stop, accuracy }] = await runFits(ringRows(1000), landmarks(250, { type: 'rbf', gamma }), [
      classify(cost),
    ]);
    expect(stop).toBe('converged');
    expect(accuracy).toBeGreaterThan(0.95);
  });

  it('return a finite model when time is up', async () => {
    const [{ stop, coefficients, bias }] = await runFits(ringRows(500), landmarks(40), [classify()], { deadline: 0 });
    expect(stop).toBe('time-limit');
    expect([...(coefficients as Coefficients).values, bias].every(Number.isFinite)).toBe(true);
  });

  it('refuse an indefinite kernel, and more than memory holds', async () => {
    const sigmoid: Kernel = { type: 'sigmoid', gamma: 1, coef0: -1 };
    await expect(runFits(ringRows(300), landmarks(60, sigmoid), [classify()])).rejects.toThrow(/positive definite/);
    await expect(runFits(ringRows(9000), landmarks(9000), [classify()])).rejects.toThrow(/at most 8000 landmarks/);
  });
});
