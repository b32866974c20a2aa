// The kinds of input in test/fixtures/cases, at a size where the solver would start in float32, judged in float64.
import { describe, expect, it } from 'vitest';
import { train } from '../../src/index.ts';
import { judge, primalObjective } from '../support/kkt.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

const { x, labels, targets } = makeRows(5, 500);
const rbf = (gamma) => ({ type: 'rbf', gamma });
const unscaled = x.map(([a, b, c]) => [15_000 * a + 50_000, 10 * b + 40, c]);
const repeated = x.map((_, row) => x[row % 37]);

describe.each([toDense, toSparse])('hard inputs, %o', (toMatrix) => {
  it.each([
    ['a huge cost with a small gamma', 'classify', x, labels, { cost: 1e7, kernel: rbf(0.001) }],
    ['a huge cost in regression', 'regress', x, targets, { cost: 1e6, kernel: rbf(0.001) }],
    ['a timestamp column', 'classify', x.map(([a, b, c]) => [a + 1.7e9, b, c]), labels, { kernel: rbf(0.5) }],
    [
      'two far clusters',
      'classify',
      x.map(([a, b, c], row) => [a + (row < 250 ? 1e5 : 0), b, c]),
      labels,
      { kernel: rbf(0.5) },
    ],
    ['unscaled columns', 'classify', unscaled, labels, { kernel: 'linear', solver: 'smo' }],
    [
      'a large constant column',
      'classify',
      x.map(([a, b]) => [a, b, 300]),
      labels,
      { kernel: { type: 'polynomial', degree: 2, gamma: 0.5 } },
    ],
    ['few distinct rows with both labels', 'classify', repeated, labels, { cost: 100 }],
    ['few distinct rows in regression', 'regress', repeated, targets, { cost: 100, nu: 0.3 }],
    [
      'an indefinite kernel',
      'classify',
      x.map((row) => row.map((value) => value + 4)),
      labels,
      { cost: 10, kernel: { type: 'sigmoid', gamma: 0.05 } },
    ],
    ['nu at its limit', 'classify', x, labels, { nu: 1 }],
    ['huge targets', 'regress', x, targets.map((target) => 1e9 + 1e5 * target), { cost: 1e5 }],
    ['a tiny nu', 'one-class', x, labels, { nu: 1e-7 }],
  ])('%s', async (_, task, rows, y, options) => {
    const data = { x: toMatrix(rows), y };
    const model = await train(task, data, options);
    const verdict = judge({ ...data, formulation: model.data.formulation }, model.data.functions);
    expect(model.training.converged).toBe(true);
    expect(Math.max(verdict.gap, verdict.biasError)).toBeLessThan(0.002);
    expect(verdict.infeasibility).toBeLessThan(1e-9);
  });

  it.each([
    ['unscaled columns', unscaled, unscaled],
    ['a timestamp column', x.map(([a, b, c]) => [a + 1.7e9, b, c]), x],
  ])('%s, with the default linear solver', async (_, rows, same) => {
    const data = { x: toMatrix(rows), y: labels };
    const model = await train('classify', data, { kernel: 'linear' });
    const dual = await train('classify', { x: same, y: labels }, { kernel: 'linear', solver: 'smo', tolerance: 1e-4 });
    const primal = primalObjective({ ...data, formulation: model.data.formulation }, model.data.functions, 'hinge');
    expectClose([primal], [-dual.training.objective], 1e-4);
    expectClose(model.decide(rows), dual.decide(same), 0.005);
  });
});
