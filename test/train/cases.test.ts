import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadModel, train } from '../../src/index.ts';
import { readDataset } from '../../src/node.ts';
import { CASES, casePath } from '../support/cases.ts';
import { judge } from '../support/kkt.ts';

async function trainCase(given, more = {}) {
  const data = await readDataset(casePath(given.name, given.train ?? 'train.svm'));
  const lines = given.weights && readFileSync(casePath(given.name, given.weights), 'utf8').trim().split('\n');
  const model = await train(
    given.task ?? 'classify',
    { ...data, weights: lines?.map(Number) },
    { ...given.options, ...more },
  );
  return { data, model };
}

const named = (name) => CASES.find((given) => given.name === name);
const testRows = async ({ name, test = 'test.svm' }) => (await readDataset(casePath(name, test))).x;
const largestError = (found, wanted) => Math.max(...wanted.map((value, row) => Math.abs(found[row] - value)));

describe('inputs on which other libraries go wrong', () => {
  it.each(CASES.filter(({ error }) => error))('$name is refused', async (given) => {
    await expect(trainCase(given)).rejects.toMatchObject({
      name: 'MaxMarginError',
      message: expect.stringMatching(given.error),
    });
  });

  it.each(CASES.filter(({ error }) => !error))('$name gives the right values, after saving too', async (given) => {
    const { objective, rho, decisions, predictions, warning, within = 0.005 } = given;
    const model = await loadModel((await trainCase(given)).model.toBytes());
    expect(model.training.converged).toBe(true);
    if (warning) expect(model.training.warnings).toContainEqual(expect.stringMatching(warning));
    if (objective !== undefined) {
      expect(Math.abs(model.training.objective - objective)).toBeLessThanOrEqual(1e-4 * Math.abs(objective));
    }
    if (rho !== undefined) expect(Math.abs(model.bias + rho)).toBeLessThanOrEqual(within);
    if (decisions) expect(largestError(model.decide(await testRows(given)), decisions)).toBeLessThanOrEqual(within);
    if (predictions) expect(model.predict(await testRows(given))).toEqual(predictions);
  });

  it('numbers support vectors by the rows of the file, weightless ones included', async () => {
    const { model } = await trainCase(named('zero-sample-weights'));
    expect(model.supportRows.map((row) => row + 1)).toEqual([3, 4, 6, 11, 12, 16, 17, 18, 21, 22, 27, 28, 30]);
  });

  it('leaves no training row outside the boundary when nu is tiny', async () => {
    const { data, model } = await trainCase(named('one-class-tiny-nu'));
    expect(model.predict(data.x)).not.toContain(-1);
  });

  it('ends at a stationary point of an indefinite kernel, and warns if that is a poor one', async () => {
    const { data, model } = await trainCase(named('sigmoid-indefinite'));
    const verdict = judge({ ...data, formulation: model.data.formulation }, model.data.functions);
    expect(verdict.gap).toBeLessThan(0.001);
    expect(verdict.infeasibility).toBeLessThan(1e-9);
    expect(verdict.objective).toBeLessThan(0);
    const right = model.predict(data.x).filter((label, row) => label === data.y[row]).length;
    const positives = [...data.y].filter((label) => label === 1).length;
    const isPoor = right <= Math.max(positives, data.y.length - positives);
    expect(model.training.warnings.some((warning) => warning.includes('majority'))).toBe(isPoor);
  });

  it.each([0, 1, 2, 3, 4])('gives the true class at least a half on four rows, with seed %i', async (seed) => {
    const { data, model } = await trainCase(named('probability-inverted-tiny'), { seed });
    for (const [row, shares] of model.probabilities(data.x).entries()) {
      expect(shares[model.classes.indexOf(data.y[row])]).toBeGreaterThanOrEqual(0.5);
    }
  });

  it('predicts the most probable class, from the same decision values as without probabilities', async () => {
    const given = named('probability-vs-label');
    const { model } = await trainCase(given, { probability: true });
    const x = await testRows(given);
    expect(largestError(model.decide(x), given.decisions)).toBeLessThan(0.005);
    expect(model.predict(x)).toEqual(model.probabilities(x).map(([a, b]) => (b > a ? 1 : -1)));
  });

  it('gives each pair of a tied vote its own decision value', async () => {
    const given = named('three-way-vote-tie');
    const [values] = (await trainCase(given, { tolerance: 1e-6 })).model.decide(await testRows(given));
    expect(largestError(values, [0.2733, -0.2809, 0.3263])).toBeLessThan(0.005);
  });
});
