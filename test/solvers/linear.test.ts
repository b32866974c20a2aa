import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Fit, FitResult, Loss, Task } from '../../src/solvers/job.ts';
import { classify, type Data, decisionsOf, dotOf, linearRows, regress, runFits } from '../support/jobs.ts';
import { judgeFit, primalObjective } from '../support/kkt.ts';
import { expectClose, toDense, toSparse } from '../support/problems.ts';

type Method = 'newton' | 'coordinate-descent' | undefined;
const METHODS = ['newton', 'coordinate-descent'] as const;
const LOSSES = ['hinge', 'squared-hinge'] as const;

const linear = (loss: Loss, method?: Method, tolerance = 1e-3): Partial<Task> => ({
  solver: { type: 'linear', loss, method },
  tolerance,
  maxIterations: 1e6,
});
const solve = async (data: Data, task: Partial<Task>, fit: Fit) => (await runFits(data, task, [fit]))[0];

function expectOptimalHinge(data: Data, fit: Fit, result: FitResult, tolerance: number) {
  const verdict = judgeFit({ ...data, formulation: fit.formulation }, { type: 'linear' }, result);
  expect(result.stop).toBe('converged');
  expect(verdict.gap).toBeLessThanOrEqual(2 * tolerance);
  expect(verdict.biasError).toBeLessThanOrEqual(2 * tolerance);
  expect(verdict.infeasibility).toBeLessThan(1e-9);
  expectClose([result.objective], [verdict.objective], 1e-6);
}

/** The gradient of ½‖w‖² + C Σ weight × miss², by the weights and then the bias. */
function squaredGradient(rows: number[][], { y, weights }: Data, { formulation }: Fit, result: FitResult): number[] {
  const { cost, epsilon } = formulation as { cost: number; epsilon?: number };
  const slopes = decisionsOf(result, rows).map((decision, row) => {
    const side = epsilon === undefined ? 2 * y[row] - 1 : Math.sign(y[row] - decision);
    const miss = epsilon === undefined ? 1 - side * decision : Math.abs(y[row] - decision) - epsilon;
    return -2 * cost * (weights?.[row] ?? 1) * side * Math.max(0, miss);
  });
  const ofColumn = (column: number) =>
    dotOf(
      slopes,
      rows.map((row) => row[column] ?? 1),
    );
  return [...(result.weights as Float64Array), 0].map((weight, column) => weight + ofColumn(column));
}

const problems = fc
  .record({
    seed: fc.nat(),
    count: fc.constantFrom(2, 3, 10, 60, 150),
    columns: fc.constantFrom(1, 3, 12, 40),
    density: fc.constantFrom(1, 0.1),
    cost: fc.constantFrom(1e-4, 0.05, 1),
    epsilon: fc.constantFrom(undefined, 0, 0.3),
    sparse: fc.boolean(),
    weighted: fc.boolean(),
  })
  .map(({ seed, count, columns, density, cost, epsilon, sparse, weighted }) => {
    const { rows, x, y, targets, random } = linearRows(seed, count, columns, { density });
    const weights = weighted ? y.map((_, row) => (row < 2 ? 1 : random.below(4) / 2)) : undefined;
    const data: Data = { x: sparse ? toSparse(rows) : x, y: epsilon === undefined ? y : targets, weights };
    return { rows, data, fit: epsilon === undefined ? classify(cost) : regress(cost, epsilon) };
  });

describe.each(METHODS)('%s', (method) => {
  const tolerance = method === 'newton' ? 1e-8 : 1e-3;

  it('meets the KKT conditions of the linear kernel under the hinge', () =>
    fc.assert(
      fc.asyncProperty(problems, async ({ data, fit }) => {
        expectOptimalHinge(data, fit, await solve(data, linear('hinge', method, tolerance), fit), tolerance);
      }),
      { seed: 1, numRuns: 120 },
    ));

  it('brings the gradient of the squared hinge to zero, with no pull on the bias', () =>
    fc.assert(
      fc.asyncProperty(problems, async ({ rows, data, fit }) => {
        const result = await solve(data, linear('squared-hinge', method, 1e-8), fit);
        const functions = { weights: result.weights, bias: Float64Array.of(result.bias) };
        expect(Math.max(...squaredGradient(rows, data, fit, result).map(Math.abs))).toBeLessThan(1e-5);
        expectClose([result.objective], [primalObjective({ ...data, ...fit }, functions, 'squared-hinge')], 1e-9);
      }),
      { seed: 2, numRuns: 80 },
    ));

  it('takes the middle of the optimal biases when no row is on the margin', async () => {
    // Every α is C, so w = 0.01 × (3 + 1 + 0 + 2), and the bias may lie from −1 + 2w up to 1 − 3w.
    const data = { x: toDense([[-2], [0], [1], [3]]), y: Float64Array.of(0, 0, 1, 1) };
    const { weights, bias } = await solve(data, linear('hinge', method), classify(0.01));
    expectClose([weights?.[0] as number, bias], [0.06, -0.03], 1e-12);
  });

  it.each(LOSSES)('gives the decisions of held-out rows from a fit without them (%s)', async (loss) => {
    const { rows, x, y } = linearRows(3, 90, 5);
    const heldOut = Int32Array.from({ length: 30 }, (_, k) => 60 + k);
    const task = linear(loss, method, 1e-6);
    const folded = await solve({ x, y }, task, { ...classify(), heldOut, discard: true });
    const alone = await solve({ x: toDense(rows.slice(0, 60)), y: y.slice(0, 60) }, task, classify());
    expectClose([...(folded.heldOut as Float64Array)], decisionsOf(alone, rows.slice(60)), 1e-4);
    expect(folded.weights).toBeUndefined();
  });

  it.each(LOSSES)('reaches the same answer sooner from a start (%s)', async (loss) => {
    const { rows, x, y } = linearRows(4, 400, 8);
    const fits = [classify(0.1), { ...classify(0.1), start: 0 }, { ...classify(0.4), start: 0 }, classify(0.4)];
    const [first, again, warm, cold] = await runFits({ x, y }, linear(loss, method, 1e-5), fits);
    expect(again.iterations).toBeLessThan(first.iterations / 2);
    expectClose(decisionsOf(warm, rows), decisionsOf(cold, rows), 1e-3);
  });

  it('says why it stopped early, and still gives weights', async () => {
    const { x, y } = linearRows(5, 300, 6);
    const [limited] = await runFits({ x, y }, { ...linear('hinge', method), maxIterations: 2 }, [classify()]);
    const [late] = await runFits({ x, y }, linear('hinge', method), [classify()], { deadline: 0 });
    expect([limited.stop, limited.iterations, late.stop]).toEqual(['iteration-limit', 2, 'time-limit']);
    expect(limited.gap).toBeGreaterThan(1e-3);
    expect([...(late.weights as Float64Array), late.bias].every(Number.isFinite)).toBe(true);
  });

  it('records a history that changes nothing and ends at the result', async () => {
    const { x, y } = linearRows(6, 200, 4);
    const plain = await solve({ x, y }, linear('hinge', method), classify());
    const { history = [], ...traced } = await solve(
      { x, y },
      { ...linear('hinge', method), history: true },
      classify(),
    );
    expect(traced).toEqual(plain);
    expect(history.length).toBeGreaterThan(3);
    expect(history.at(-1)).toMatchObject({ primal: plain.primal, dual: plain.objective });
    expect(Math.min(...history.map(({ primal }) => primal))).toBeGreaterThanOrEqual(-plain.objective - 1e-9);
  });
});

it('gives coordinate descent up early on wide rows whose columns are alike', async () => {
  const { rows, y, random } = linearRows(10, 2000, 4, { noise: 2 });
  const wide = rows.map((row) => Array.from({ length: 500 }, (_, k) => row[k % 4] + random.normal() / 3));
  const data = { x: toDense(wide), y };
  const result = await solve(data, linear('squared-hinge'), classify());
  const newton = await solve(data, linear('squared-hinge', 'newton'), classify());
  expectClose([result.objective], [newton.objective], 1e-6);
  expect(result.iterations).toBeGreaterThan(newton.iterations);
  expect(result.iterations).toBeLessThan(40);
});

describe('hard inputs', () => {
  it.each([1e5, 1.7e9])('moves only the bias when a column is shifted by %d', async (shift) => {
    const { rows, y } = linearRows(7, 120, 20, { density: 0.2 });
    const near = rows.map((row, at) => [at % 50, ...row]);
    const far = near.map(([first, ...rest]) => [first + shift, ...rest]);
    const wanted = decisionsOf(
      await solve({ x: toDense(near), y }, linear('hinge', undefined, 1e-8), classify()),
      near,
    );
    for (const x of [toDense(far), toSparse(far)]) {
      expectClose(decisionsOf(await solve({ x, y }, linear('hinge', undefined, 1e-8), classify()), far), wanted, 1e-6);
    }
  });

  it.each([
    [200, 6],
    [30, 400],
  ])('solves %d rows of %d columns whose spreads differ a thousandfold', async (count, columns) => {
    const { rows, y } = linearRows(8, count, columns, { noise: 2 });
    const data = { x: toDense(rows.map((row) => row.map((value, column) => value * 10 ** (column % 4)))), y };
    expectOptimalHinge(data, classify(), await solve(data, linear('hinge'), classify()), 1e-3);
  });

  it('solves a wide regression too stiff for conjugate gradients', async () => {
    const { rows, targets } = linearRows(8, 200, 700);
    const x = toDense(rows.map((row) => row.map((value, column) => value * 10 ** (column % 5))));
    expectOptimalHinge(
      { x, y: targets },
      regress(1e7),
      await solve({ x, y: targets }, linear('hinge'), regress(1e7)),
      1e-3,
    );
  });

  it.each([1e7, 1e15, 1e100])('finds the hard margin of separable rows at cost %d', async (cost) => {
    const data = {
      x: toDense([
        [0, 0],
        [-1, 3],
        [2, 0],
        [5, 1],
        [3, -4],
      ]),
      y: Float64Array.of(0, 0, 1, 1, 1),
    };
    for (const loss of LOSSES) {
      const { weights = [], bias, stop } = await solve(data, linear(loss, undefined, 1e-8), classify(cost));
      expect(stop).toBe('converged');
      expectClose([...weights, bias], [1, 0, -1], 1e-6);
    }
  });

  it('solves overlapping rows at a huge cost, and admits a tolerance beyond float64', async () => {
    const { x, y } = linearRows(9, 100, 15, { noise: 3 });
    expectOptimalHinge({ x, y }, classify(1e7), await solve({ x, y }, linear('hinge'), classify(1e7)), 1e-3);
    expect((await solve({ x, y }, linear('hinge', undefined, 1e-30), classify())).stop).toBe('precision');
  });

  it('gives a constant for one class, or for targets that fit in the tube', async () => {
    const x = toDense([[1], [2], [4]]);
    const oneClass = await solve({ x, y: Float64Array.of(0, 0, 0) }, linear('hinge'), classify());
    const flat = await solve({ x, y: Float64Array.of(7, 7.25, 7.5) }, linear('hinge'), regress(1, 0.5));
    expect([oneClass.weights?.[0], oneClass.bias, flat.weights?.[0], flat.bias]).toEqual([0, -1, 0, 7.25]);
  });

  it('refuses what overflows', async () => {
    const y = Float64Array.of(0, 1, 0);
    const overflow = { code: 'overflow' };
    await expect(solve({ x: toDense([[1], [1e200], [3]]), y }, linear('hinge'), classify())).rejects.toMatchObject(
      overflow,
    );
    await expect(solve({ x: toDense([[1], [2], [3]]), y }, linear('hinge'), classify(1e308))).rejects.toMatchObject(
      overflow,
    );
  });
});

describe('large inputs', () => {
  const ones = (rows: number[][]) => rows.map((row) => row.map((value) => +(value > 0)));
  it.each([
    ['narrow dense rows', 20_000, 6, 1, toDense, undefined],
    ['wide dense rows', 1500, 130, 1, toDense, 'newton'],
    ['sparse rows', 12_000, 50, 0.2, toSparse, 'newton'],
    ['zeros and ones', 12_000, 50, 0.3, (rows: number[][]) => toSparse(ones(rows)), 'newton'],
    ['wide sparse rows', 600, 1500, 0.02, toSparse, undefined],
    ['wide sparse rows by conjugate gradients', 600, 1500, 0.02, toSparse, 'newton'],
  ] as const)(
    '%s are solved exactly, to the same bits on any number of threads',
    async (_, count, columns, density, pack, method) => {
      const { rows, y } = linearRows(10, count, columns, { density });
      const data = { x: pack(rows), y };
      const fits = [classify(0.1), classify(0.1), classify(0.1)];
      const [one] = await runFits(data, linear('hinge', method), fits.slice(0, 1));
      expect(await runFits(data, linear('hinge', method), fits, { threads: 3 })).toEqual([one, one, one]);
      // The duality gap, with w rebuilt from the coefficients: the judge would take rows × support vectors.
      const { coefficients = { rows: [], values: [] }, bias } = one;
      const plain = pack === toDense || pack === toSparse ? rows : ones(rows);
      const weights = new Float64Array(columns);
      for (const [k, row] of coefficients.rows.entries()) {
        for (let column = 0; column < columns; column++) weights[column] += coefficients.values[k] * plain[row][column];
      }
      const primal = primalObjective({ ...data, ...fits[0] }, { weights, bias: Float64Array.of(bias) }, 'hinge');
      const dual =
        coefficients.values.reduce((sum: number, value: number) => sum + Math.abs(value), 0) -
        dotOf(weights, weights) / 2;
      expect(primal / dual - 1).toBeLessThan(1e-3);
      expectClose([-one.objective], [dual], 1e-7);
    },
  );
});
