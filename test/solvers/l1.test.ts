import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { crossValidate, loadModel, selectedFeatures, train, trainClassifier, tune } from '../../src/index.ts';
import { FactoredHessian } from '../../src/solvers/primal/factored-hessian.ts';
import { expectClose, makeRows, toSparse } from '../support/problems.ts';

const L1 = { kernel: 'linear', penalty: 'l1' } as const;
const { selection } = JSON.parse(readFileSync('test/fixtures/scikit-learn/answers.json', 'utf8'));

/** The objective, and the largest violation of its optimality conditions, in plain arithmetic. */
function judge(model, x, y, cost, rowWeights?) {
  const { weights, bias } = model;
  const pulls = new Array(weights.length + 1).fill(0);
  let objective = weights.reduce((sum, weight) => sum + Math.abs(weight), 0);
  for (const [row, values] of x.entries()) {
    const decision = values.reduce((sum, value, k) => sum + value * weights[k], bias);
    const side = model.task === 'regress' ? Math.sign(y[row] - decision) : 2 * y[row] - 1;
    const slack = Math.max(0, model.task === 'regress' ? Math.abs(y[row] - decision) - 0.1 : 1 - side * decision);
    const own = cost * (rowWeights?.[row] ?? 1);
    objective += own * slack ** 2;
    for (const [k, value] of [...values, 1].entries()) pulls[k] += 2 * own * slack * side * value;
  }
  const violations = weights.map((w, k) => (w === 0 ? Math.abs(pulls[k]) - 1 : Math.abs(pulls[k] - Math.sign(w))));
  return { objective, violation: Math.max(Math.abs(pulls.at(-1)), ...violations) };
}

test("has LIBLINEAR's weights, and its zeros", async () => {
  const model = await trainClassifier({ x: selection.x, y: selection.y }, { ...L1, cost: 0.1, tolerance: 1e-9 });
  expectClose([...model.weights, model.bias], selection.l1, 1e-3);
  const kept = selection.l1.slice(0, -1).flatMap((weight, k) => (weight === 0 ? [] : `${k + 1}`));
  expect(kept.length).toBeLessThan(12);
  expect(selectedFeatures(await loadModel(model.toBytes()))).toEqual(kept);
});

const thinned = (x) => x.map((row, r) => row.map((value, k) => (k < 2 || (7 * k + r) % 11 === 0 ? value : 0)));
const shapes = [
  ['tall', 200, 8, (x) => x, true],
  ['tall and unscaled', 200, 8, (x) => x.map(([a, b, ...rest]) => [1000 * a + 1e6, b / 100, 5, ...rest]), true],
  ['wide', 40, 900, (x) => x, false],
  ['wide and sparse', 60, 900, thinned, false],
];

test.each(shapes.flatMap((shape) => ['classify', 'regress'].map((task) => [task, ...shape])))(
  'is optimal: %s, %s',
  async (task, _, rows, columns, reshape, formsHessian) => {
    const made = makeRows(3, rows, columns);
    const [x, y] = [reshape(made.x), task === 'classify' ? made.labels : made.targets];
    const weights = x.map((_, row) => row % 3);
    const gramOf = vi.spyOn(FactoredHessian.prototype, 'gramOf').mockClear();
    const exact = await train(task, { x, y, weights }, { ...L1, cost: 2, tolerance: 1e-7, threads: 1 });
    expect(gramOf.mock.calls.length > 0).toBe(formsHessian);
    const { objective, violation } = judge(exact, x, y, 2, weights);
    expect(exact.training.converged).toBe(true);
    expect(violation).toBeLessThan(0.01);
    expect(exact.training.objective / objective).toBeCloseTo(1, 9);

    const usual = await train(task, { x: toSparse(x), y, weights }, { ...L1, cost: 2 });
    expect(usual.training.gap).toBeLessThanOrEqual(0.001);
    expect(1 - objective / judge(usual, x, y, 2, weights).objective).toBeLessThanOrEqual(usual.training.gap + 1e-9);
  },
);

const { x, labels: y } = makeRows(4, 150, 400, 3);

test('gives the same bytes on any threads, and obeys its limits', async () => {
  const [one, two] = [await trainClassifier({ x, y }, { ...L1, threads: 1 }), await trainClassifier({ x, y }, L1)];
  expect(two.toBytes()).toEqual(one.toBytes());
  for (const limit of [{ timeLimit: 1e-6 }, { maxIterations: 1 }]) {
    const { training } = await trainClassifier({ x, y }, { ...L1, ...limit });
    expect(training.warnings[0]).toMatch(/did not converge/);
  }
});

test('says so when the cost leaves no weight', async () => {
  const model = await trainClassifier({ x, y }, { ...L1, cost: 1e-4 });
  expect(selectedFeatures(model)).toEqual([]);
  expect(model.training.warnings).toEqual([expect.stringMatching(/every weight at 0.*Raise the cost/)]);
});

test('works in folds, in a search and under calibration', async () => {
  const { metrics } = await crossValidate(trainClassifier, { x, y }, { ...L1, cost: 0.03 });
  const dense = await crossValidate(trainClassifier, { x, y }, { kernel: 'linear' });
  expect(metrics.accuracy).toBeGreaterThan(dense.metrics.accuracy + 0.05);
  const { model, score } = await tune(trainClassifier, { x, y }, { ...L1, probability: true });
  expect(score).toBeGreaterThan(metrics.accuracy - 0.03);
  expect(selectedFeatures(model).slice(0, 3)).toEqual(['1', '2', '3']);
});

test.each([
  [{ kernel: 'rbf' }, /needs the linear kernel/],
  [{ loss: 'hinge' }, /squared hinge/],
  [{ nu: 0.5 }, /nu-svc/],
  [{ cost: Infinity }, /hard margin/],
  [{ solver: 'smo' }, /Leave the solver out/],
  [{ landmarks: 5 }, /Leave landmarks out/],
  [{ penalty: 'l0' }, /penalty must be/],
])('refuses %j', async (options, message) => {
  await expect(trainClassifier({ x, y }, { ...L1, ...options })).rejects.toThrow(message);
});

test('is searched around costs that leave some weights, however wide the data', async () => {
  const wide = makeRows(5, 60, 5000);
  const x = wide.x.map((row, at) => row.with(9, row[9] + 4 * wide.labels[at]));
  expect((await tune(trainClassifier, { x, y: wide.labels }, L1)).score).toBeGreaterThan(0.9);
});
