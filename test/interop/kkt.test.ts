// The judge must itself be able to fail.
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { judge, judgeFit, kernelSums, primalObjective } from '../support/kkt.ts';
import { kernelRows, plainKernel } from '../support/plain-kernels.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

// The points 0 and 2 on a line: α = 1/2, w = 1, bias −1, objective −1/2.
const twoPoints = { x: toDense([[0], [2]]), y: [0, 1], formulation: { type: 'c-svc', cost: 1 } } as const;
const verdictOf = (first: number, second: number, bias: number) =>
  judgeFit(
    twoPoints,
    { type: 'linear' },
    { bias, coefficients: { rows: Int32Array.of(0, 1), values: Float64Array.of(first, second) } },
  );

test('a closed form passes, and each kind of wrong answer is seen', () => {
  expect(verdictOf(-0.5, 0.5, -1)).toEqual({ gap: 0, biasError: 0, infeasibility: 0, objective: -0.5 });
  expect(verdictOf(-0.25, 0.25, -1).gap).toBe(1);
  expect(verdictOf(-0.5, 0.5, -0.75).biasError).toBe(0.25);
  expect(verdictOf(-0.3, 0.5, -1).infeasibility).toBeCloseTo(0.25);
  expect(verdictOf(-2, 2, -1).infeasibility).toBe(1);
  expect(verdictOf(-0.5, NaN, -1).infeasibility).toBeNaN();
  const plane = { weights: Float64Array.of(0.5), bias: Float64Array.of(-0.5) };
  expect([primalObjective(twoPoints, plane, 'hinge'), primalObjective(twoPoints, plane, 'squared-hinge')]).toEqual([
    1.125, 0.625,
  ]);
});

const { x, labels, targets } = makeRows(3, 60, 5, 3);

test.each([
  ['classify', { type: 'c-svc', cost: 2 }],
  ['classify', { type: 'nu-svc', nu: 0.4 }],
  ['regress', { type: 'epsilon-svr', cost: 2, epsilon: 0.1 }],
  ['regress', { type: 'nu-svr', cost: 2, nu: 0.4 }],
  ['one-class', { type: 'one-class', nu: 0.4 }],
  ['one-class', { type: 'svdd', nu: 0.4 }],
] as const)('%s %j: a solution passes, but not for other weights or another kernel', async (task, formulation) => {
  const { type, ...numbers } = formulation;
  const problem = {
    x: toDense(x),
    y: task === 'regress' ? targets : labels,
    weights: x.map((_, row) => row % 4),
    formulation,
  };
  const options = { ...numbers, ...(type === 'svdd' && { svdd: true }), tolerance: 1e-6 };
  const model = await train(task, problem, { ...options, kernel: { type: 'rbf', gamma: 0.3 } });
  const { functions } = model.data;
  const right = judge(problem, functions);
  expect(Math.max(right.gap, right.biasError, right.infeasibility)).toBeLessThan(2e-6);
  expect(right.objective).toBeCloseTo(model.training.objective, 5);
  expect(judge(problem, { ...functions, kernel: { type: 'rbf', gamma: 0.32 } }).gap).toBeGreaterThan(1e-3);
  expect(
    judge({ ...problem, weights: problem.weights.map((weight) => weight / 2 + 0.1) }, functions).infeasibility,
  ).toBeGreaterThan(0.01);
  const [a, b] = [0, 1].map((part) => kernelSums(problem, functions, part, 2));
  expect(a.map((sum, at) => sum + b[at])).toEqual(kernelSums(problem, functions));
});

test.each([
  { type: 'linear' },
  { type: 'rbf', gamma: 0.4 },
  { type: 'polynomial', gamma: 0.4, coef0: 1, degree: 3 },
  { type: 'sigmoid', gamma: 0.4, coef0: -1 },
] as const)('the quick path for $type gives the plain formula', (kernel) => {
  const support = Int32Array.from({ length: 11 }, (_, k) => 5 * k);
  const found = new Float64Array(support.length);
  kernelRows(kernel, toSparse(x), support)(7, found);
  const wanted = Array.from(support, (row) => plainKernel(kernel, Float64Array.from(x[7]), Float64Array.from(x[row])));
  expectClose([...found], wanted, 1e-13);
});
