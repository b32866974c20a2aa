import { describe, expect, it } from 'vitest';
import { loadModel, train, trainClassifier, update } from '../../src/index.ts';
import { expectClose, makeRows } from '../support/problems.ts';
import { makeRecords } from '../support/tables.ts';

const TARGETS = {
  classify: ([a, b, c]) => (a + 0.3 * c > 0.4 ? 'east' : b > 0 ? 'north' : 'south'),
  'multi-label': ([a, b]) => [a > 0 && 'east', b > 0 && 'north'].filter(Boolean),
  regress: ([a, b, c]) => Math.sin(2 * a) + b + 0.3 * c,
  'one-class': () => 0,
};
const problem = (task, seed, rows) => {
  const { x } = makeRows(seed, rows, 3);
  return { x: x.map(([a, b]) => [a, b]), y: x.map(TARGETS[task]) };
};
const part = ({ x, y }, from, to) => ({ x: x.slice(from, to), y: y.slice(from, to) });

describe('update', () => {
  it.each([
    ['classify', {}],
    ['classify', { multiclass: 'ovr' }],
    ['classify', { classWeights: { east: 3 } }],
    ['classify', { nu: 0.1 }],
    ['classify', { kernel: 'linear', solver: 'smo' }],
    ['multi-label', {}],
    ['regress', {}],
    ['one-class', { nu: 0.1 }],
    ['one-class', { nu: 0.1, svdd: true }],
  ])('ends near a fit on all rows, for %s with %j', async (task, given) => {
    const options = { kernel: { type: 'rbf', gamma: 0.5 }, ...given };
    const [data, { x }] = [problem(task, 1, 1200), problem(task, 2, 1000)];
    const first = await train(task, part(data, 0, 100), options);
    let model = first;
    for (const [from, to] of [
      [100, 400],
      [400, 800],
      [800, 1200],
    ]) {
      model = await update(await loadModel(model.toBytes()), part(data, from, to));
    }
    const wanted = (await train(task, data, options)).predict(x);
    const differs = (found, row) =>
      task === 'regress' ? Math.abs(found - wanted[row]) : Number(String(found) !== String(wanted[row]));
    const distance = (own) => own.predict(x).reduce((sum, found, row) => sum + differs(found, row), 0) / x.length;
    expect(distance(model)).toBeLessThan(Math.min(0.05, 0.6 * distance(first)));
    expect(model.training.rows).toBe(1200);
  });

  it('changes nothing for rows beyond the margin', async () => {
    const { x, y } = problem('classify', 3, 400);
    const model = await trainClassifier({ x, y: y.map((label) => label === 'east') }, { tolerance: 1e-7 });
    const clear = problem('classify', 4, 200).x.filter((row) => Math.abs(model.decide([row])[0]) > 1.01);
    const later = await update(model, { x: clear, y: model.predict(clear) }, { tolerance: 1e-7 });
    expectClose(later.decide(x), model.decide(x), 1e-3);
  });

  it("learns a new class, with the first table's preprocessing", async () => {
    const birds = (kinds, seed) =>
      makeRecords(
        150,
        (row, random) => ({
          mass: 500 * (5 * (row % kinds) + random.normal()),
          kind: ['tern', 'gull', 'heron'][row % kinds],
        }),
        seed,
      );
    const model = await trainClassifier({ rows: birds(2, 1), target: 'kind' }, { probability: true });
    const later = await update(model, { rows: birds(3, 2), target: 'kind' });
    const typical = [{ mass: 0 }, { mass: 2500 }, { mass: 5000 }];
    expect(later.predict(typical)).toEqual(['tern', 'gull', 'heron']);
    expect(later.probabilities(typical)[2][later.classes.indexOf('heron')]).toBeGreaterThan(0.7);
    expect(later.data.encoder).toEqual(model.data.encoder);
    expect(later.training.notes.join()).toMatch(/1 new label: "heron"/);
  });

  it("keeps a table's target in its units", async () => {
    const houses = (seed) =>
      makeRecords(300, (row, random) => ({ area: row, price: 1e5 * Math.exp(row / 100 + random.normal() / 20) }), seed);
    for (const targetTransform of [undefined, 'log']) {
      const model = await train('regress', { rows: houses(1), target: 'price' }, { targetTransform });
      const later = await update(model, { rows: houses(2), target: 'price' });
      expect(later.predictOne({ area: 200 }) / (1e5 * Math.exp(2))).toBeCloseTo(1, 1);
    }
  });

  it('says why a model without support vectors cannot learn', async () => {
    const data = problem('classify', 5, 100);
    const model = await trainClassifier(data, { kernel: 'linear' });
    await expect(update(model, data)).rejects.toThrow(/kept no support vectors\. Train the first model with/);
  });
});
