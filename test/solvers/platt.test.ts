import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { split, trainClassifier } from '../../src/index.ts';
import { readDataset } from '../../src/node.ts';
import { bestStep } from '../../src/solvers/platt/step.ts';
import { judge } from '../support/kkt.ts';
import { needs } from '../support/needs.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

const platt = (data, options = {}) => trainClassifier(data, { solver: 'platt-smo', ...options });
const { x, labels: y } = makeRows(1, 200);

describe("Platt's SMO", () => {
  it('meets the KKT conditions with any kernel, weights, repeated rows and a warm start', () => {
    const problems = fc.record({
      seed: fc.nat(1e6),
      rows: fc.integer({ min: 6, max: 160 }),
      classes: fc.integer({ min: 2, max: 3 }),
      kernel: fc.constantFrom('rbf', 'linear', 'polynomial', 'cosine', 'laplacian', {
        type: 'sigmoid',
        gamma: 1,
        coef0: -1,
      }),
      cost: fc.constantFrom(0.01, 1, 10),
      sparse: fc.boolean(),
      warm: fc.boolean(),
    });
    const property = fc.asyncProperty(problems, async ({ seed, rows, classes, kernel, cost, sparse, warm }) => {
      const { x, labels: y, random } = makeRows(seed, rows, 3, classes);
      x[1] = x[0];
      const weights = x.map((_, row) => random.below(3) + (row < classes ? 1 : 0));
      const data = { x: sparse ? toSparse(x) : toDense(x), y, weights };
      const options = { kernel, seed, multiclass: 'ovo' };
      const warmStart = warm ? await platt({ x, y }, { ...options, cost: 3 }) : undefined;
      const model = await platt(data, { ...options, cost, warmStart });
      const verdict = judge({ ...data, formulation: model.data.formulation }, model.data.functions);
      expect(model.training.converged).toBe(true);
      expect(Math.max(verdict.gap, verdict.biasError)).toBeLessThan(0.001001);
      expect(verdict.infeasibility).toBeLessThan(1e-9);
      expectClose([model.training.objective], [verdict.objective], 1e-9);
    });
    return fc.assert(property, { seed: 1, numRuns: 80 * Number(process.env.EFFORT ?? 1), endOnFailure: true });
  });

  it('steps to the least objective on the segment, whatever its curvature', () => {
    const size = fc.integer({ min: -8, max: 8 });
    const property = fc.property(size, size, fc.nat(8), fc.nat(8), (difference, eta, below, high) => {
      const change = (t) => (eta * t * t) / 2 - difference * t;
      const step = bestStep(difference, eta, -below, high);
      // The paper takes no step when the ends tie.
      fc.pre(eta > 0 || change(-below) !== change(high));
      expect(step >= -below && step <= high).toBe(true);
      for (let t = -below; t <= high; t += 0.25) expect(change(step)).toBeLessThanOrEqual(change(t) + 1e-12);
    });
    fc.assert(property, { seed: 1 });
  });

  it('goes back to all rows only when no non-bound row changes, and reports each pass', async () => {
    const passes = [];
    const model = await platt({ x, y }, { onProgress: ({ pass }) => pass && passes.push(pass) });
    expect([passes[0].kind, passes[1].kind, passes.at(-1).kind]).toEqual(['all', 'non-bound', 'all']);
    for (const [at, { kind, changed }] of passes.slice(0, -1).entries()) {
      expect(passes[at + 1].kind).toBe(kind === 'non-bound' && changed === 0 ? 'all' : 'non-bound');
    }
    expect(passes.reduce((sum, { changed }) => sum + changed, 0)).toBe(model.training.iterations);
  });

  it('records a falling dual objective, without changing the model', async () => {
    const model = await platt({ x, y }, { history: true });
    const [history] = model.training.history;
    expect(history.length).toBeGreaterThan(10);
    for (const [at, { primal, dual }] of history.entries()) {
      expect(dual).toBeLessThanOrEqual((history[at - 1]?.dual ?? 0) + 1e-9);
      expect(primal).toBeGreaterThanOrEqual(-dual - 1e-9);
    }
    expect((await platt({ x, y }, { memory: 0.001, threads: 1 })).toBytes()).toEqual(model.toBytes());
  });

  it.each([
    [{ maxPasses: 2 }, /limit of 2 passes/],
    [{ maxIterations: 5 }, /limit of 5 iterations/],
    [{ timeLimit: 1e-9 }, /time ran out/],
  ])('stops at %o with a usable model', async (options, warning) => {
    const model = await platt({ x, y }, options);
    expect(model.training).toMatchObject({
      converged: false,
      warnings: expect.arrayContaining([expect.stringMatching(warning)]),
    });
    expect(model.decide(x).every(Number.isFinite)).toBe(true);
  });

  it('finds a hard margin, or says that there is none', async () => {
    const options = { kernel: 'linear', cost: Infinity };
    const model = await platt(
      {
        x: [
          [0, 0],
          [0, 1],
          [2, 0],
          [4, 4],
        ],
        y: [0, 0, 1, 1],
      },
      options,
    );
    expectClose([...model.weights, model.bias], [1, 0, -1], 0.002);
    await expect(platt({ x, y }, options)).rejects.toMatchObject({ code: 'not-separable' });
  });

  it('calibrates as the fast solver does', async () => {
    const [ours, fast] = [
      await platt({ x, y }, { probability: true }),
      await trainClassifier({ x, y }, { probability: true }),
    ];
    expectClose(ours.probabilities(x), fast.probabilities(x), 0.002);
  });
});

const shared = needs('shared');

describe.skipIf(!shared)('on public data', () => {
  it.each(['heart_scale', 'testSet.txt', 'testSetRBF.txt', 'testSetRBF2.txt'])(
    "Platt's SMO reaches the optimum of %s",
    async (file) => {
      const data = await readDataset(`${shared}/data/small/${file}`);
      for (const kernel of ['linear', 'rbf']) {
        const fast = await trainClassifier(data, { kernel, solver: 'smo' });
        expectClose([(await platt(data, { kernel })).training.objective / fast.training.objective], [1], 0.001);
      }
    },
  );

  it('the spectrum kernel tells spam from other messages', async () => {
    const { train, test } = split(await readDataset(`${shared}/data/strings/sms_spam.tsv`));
    const labels = (await trainClassifier(train, { kernel: 'spectrum' })).predict(test.x);
    expect(labels.filter((label, row) => label === test.y[row]).length / labels.length).toBeGreaterThan(0.98);
  });
});
