import { describe, expect, it } from 'vitest';
import { generateSamples } from '../../src/data/samples.ts';
import type { Solver } from '../../src/solvers/job.ts';
import { classify, dotOf, linearRows, regress, runFits } from '../support/jobs.ts';
import { primalObjective } from '../support/kkt.ts';
import { expectClose, toDense, toSparse } from '../support/problems.ts';

const descent = (settings = {}): Solver => ({ type: 'gradient-descent', start: 'zero', ...settings });
const { rows, x, y, targets } = linearRows(1, 300, 4);
const raw = rows.map(([a, b, c, d]) => [1e5 + 300 * a, b / 10, 50 + 10 * c, d]);

describe('gradient descent', () => {
  it.each([
    ['standard columns', { x, y }, classify(), {}],
    ['raw columns', { x: toDense(raw), y }, classify(), {}],
    ['sparse rows', { x: toSparse(linearRows(2, 300, 30, { density: 0.1 }).rows), y }, classify(), {}],
    ['weighted rows', { x, y, weights: y.map((_, row) => row % 3) }, classify(), {}],
    ['a regression', { x, y: targets.map((target) => 1000 + 20 * target) }, regress(), {}],
    ['mini-batches', { x: toDense(raw), y }, classify(), { batchSize: 32 }],
    ['one row at a time, from a random start', { x, y }, classify(), { batchSize: 1, start: 'random' }],
  ])('ends within 0.1%% of the optimum with no rate given: %s', async (_, data, fit, settings) => {
    const [exact] = await runFits(data, { solver: { type: 'linear', loss: 'hinge' }, tolerance: 1e-8 }, [fit]);
    const [{ weights, bias, objective, stop }] = await runFits(data, { solver: descent(settings) }, [fit]);
    const primal = primalObjective({ ...data, ...fit }, { weights, bias: Float64Array.of(bias) }, 'hinge');
    expect(stop).toBe('converged');
    expectClose([objective], [primal], 1e-8);
    expect(primal / -exact.objective).toBeLessThan(1.00101);
  });

  it('says that it converged only within the tolerance of the optimum, and its gap is a bound', async () => {
    const stops = new Set();
    for (const seed of [1, 2, 3, 4]) {
      const samples = generateSamples('linear', { rows: 50, noise: 0.25, seed });
      const data = { x: samples.x, y: Float64Array.from(samples.y) };
      for (const cost of [1, 30, 1000]) {
        const [exact] = await runFits(data, { solver: { type: 'smo' }, tolerance: 1e-8 }, [classify(cost)]);
        for (const settings of [{}, { batchSize: 8 }, { learningRate: 1e-3 / cost }, { learningRate: 0.03 / cost }]) {
          const [{ objective, stop, gap }] = await runFits(data, { solver: descent(settings) }, [classify(cost)]);
          expect(1 + exact.objective / objective).toBeLessThan(gap + 1e-7);
          expect(stop === 'converged').toBe(gap <= 1e-3);
          stops.add(stop);
        }
      }
    }
    expect([...stops]).toEqual(expect.arrayContaining(['converged', 'iteration-limit']));
  });

  it("takes the textbook's steps at a given rate", async () => {
    const shifted = rows.map((row) => row.map((value) => value + 1));
    const task = { solver: descent({ learningRate: 0.001 }), maxIterations: 15, history: true };
    const [{ history = [] }] = await runFits({ x: toDense(shifted), y }, task, [classify()]);
    let weights = [0, 0, 0, 0];
    let bias = 0;
    const objectives = history.map(() => {
      const slacks = shifted.map((row, at) => Math.max(0, 1 - (2 * y[at] - 1) * (dotOf(row, weights) + bias)));
      const pulls = slacks.map((slack, at) => (slack > 0 ? 2 * y[at] - 1 : 0));
      const objective = dotOf(weights, weights) / 2 + slacks.reduce((sum, slack) => sum + slack);
      weights = weights.map(
        (weight, column) =>
          weight -
          0.001 *
            (weight -
              dotOf(
                pulls,
                shifted.map((row) => row[column]),
              )),
      );
      bias += 0.001 * pulls.reduce((sum, pull) => sum + pull);
      return objective;
    });
    expect(history).toHaveLength(16);
    expectClose(
      history.map(({ primal }) => primal),
      objectives,
      1e-10,
    );
  });

  it.each([
    [1e-9, 'iteration-limit'],
    [0.003, 'converged'],
    [0.3, 'oscillating'],
    [1e6, 'oscillating'],
  ])('at the rate %d ends with "%s" and a finite model', async (learningRate, wanted) => {
    const [{ stop, weights = [], bias }] = await runFits({ x, y }, { solver: descent({ learningRate }) }, [classify()]);
    expect(stop).toBe(wanted);
    expect([...weights, bias].every(Number.isFinite)).toBe(true);
  });

  it('repeats with its seed, and differs with another', async () => {
    const solver = descent({ batchSize: 10, start: 'random' });
    const run = async (seed: number) => (await runFits({ x, y }, { solver, seed }, [classify()]))[0].weights;
    expect(await run(1)).toEqual(await run(1));
    expect(await run(2)).not.toEqual(await run(1));
  });
});
