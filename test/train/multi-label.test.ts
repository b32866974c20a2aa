import { describe, expect, it } from 'vitest';
import {
  crossValidate,
  evaluate,
  explain,
  loadModel,
  trainClassifier,
  trainMultiLabel,
  tune,
} from '../../src/index.ts';
import { expectClose, makeRows } from '../support/problems.ts';

const LABELS = ['east', 'far', 'north'];
const listOf = ([a, b]) => LABELS.filter((_, k) => [a > 0, Math.hypot(a, b) > 1.2, b > 0.3][k]);
const problem = (seed, rows) => {
  const { x } = makeRows(seed, rows, 3);
  return { x, y: x.map(listOf) };
};
const [data, fresh] = [problem(1, 300), problem(2, 200)];

describe('a multi-label model', () => {
  it.each([{}, { kernel: 'linear' }, { classWeights: 'balanced' }, { solver: 'platt-smo' }])(
    'has the functions of one classifier for each label, with %j',
    async (given) => {
      const options = { ...given, tolerance: 1e-6 };
      const model = await loadModel((await trainMultiLabel(data, options)).toBytes());
      const values = model.decide(fresh.x);
      expect(model.labels).toEqual(LABELS);
      for (const [k, label] of LABELS.entries()) {
        const alone = await trainClassifier({ x: data.x, y: data.y.map((list) => list.includes(label)) }, options);
        const own = values.map((row) => row[k]);
        expectClose(own, alone.decide(fresh.x), 0.01);
      }
      expect(model.predict(fresh.x)).toEqual(values.map((row) => LABELS.filter((_, k) => row[k] >= 0)));
    },
  );

  it('reads lists, texts and columns of 0 and 1 alike', async () => {
    const answers = async (cells, target) => {
      const rows = data.x.map(([a, b], row) => ({ a, b, ...cells(data.y[row], row) }));
      return (await trainMultiLabel({ rows, target })).predict(rows);
    };
    const wanted = await answers((tags) => ({ tags }), 'tags');
    expect(wanted.some((list) => list.length === 0) && wanted.some((list) => list.length === 3)).toBe(true);
    expect(await answers((list) => ({ tags: list.join('|') }), 'tags')).toEqual(wanted);
    const shouted = (list, row) => ({ tags: row % 9 ? JSON.stringify(list) : list.join(', ').toUpperCase() });
    expect(await answers(shouted, 'tags')).toEqual(wanted);
    const marks = (list) => Object.fromEntries(LABELS.map((label) => [label, Number(list.includes(label))]));
    expect(await answers(marks, LABELS)).toEqual(wanted);
  });

  it('is scored by counting pairs of a row and a label', async () => {
    const model = await trainMultiLabel(data, { kernel: 'linear' });
    const predicted = model.predict(fresh.x);
    const f1Of = (labels) => {
      const pairs = (lists) => lists.flatMap((list, row) => list.filter((l) => labels.includes(l)).map((l) => l + row));
      const [said, real] = [pairs(predicted), pairs(fresh.y)];
      return (2 * said.filter((pair) => real.includes(pair)).length) / (said.length + real.length);
    };
    const each = LABELS.map((label) => f1Of([label]));
    expect(evaluate(model, fresh)).toMatchObject({
      f1: expect.closeTo(f1Of(LABELS), 9),
      macroF1: expect.closeTo((each[0] + each[1] + each[2]) / 3, 9),
      accuracy: predicted.filter((list, row) => list.join() === fresh.y[row].join()).length / 200,
      perLabel: LABELS.map((label, k) => ({ label, f1: expect.closeTo(each[k], 9) })),
    });
  });

  it('has probabilities and a threshold for each label', async () => {
    const noisy = (seed) => {
      const { x, y } = problem(seed, 2000);
      return { x: x.map(([a, b, c]) => [a + c, b + c]), y };
    };
    const [seen, unseen] = [noisy(3), noisy(4)];
    const model = await trainMultiLabel(seen, { probability: true, threshold: { recall: 0.95 } });
    const shares = model.probabilities(unseen.x);
    for (const [k, { recall, support }] of evaluate(model, unseen).perLabel.entries()) {
      expect(Math.abs(recall - 0.95)).toBeLessThan(0.04);
      expect(Math.abs(shares.reduce((sum, row) => sum + row[k], 0) - support)).toBeLessThan(80);
    }
  });

  it('is cross-validated and tuned by its F1', async () => {
    expect((await crossValidate('multi-label', data)).metrics.f1).toBeGreaterThan(0.9);
    const { model } = await tune('multi-label', data, { grid: { cost: [1e-4, 10] } });
    expect([model.data.formulation.cost, model.labels]).toEqual([10, LABELS]);
  });

  it('selects the features that some label needs', async () => {
    const model = await trainMultiLabel(data, { select: 2 });
    expect(model.data.encoder.selected).toEqual([0, 1]);
  });

  it('explains the label that a row leans to most', async () => {
    const x = [[3, -0.5, 0], ...data.x];
    const model = await trainMultiLabel(data, { kernel: 'linear' });
    const { prediction, labels, value, columns } = await explain(model, { x, y: x.map(listOf) }, { row: 0 });
    expect([prediction, labels]).toEqual(['east', model.predictOne(x[0])]);
    expect(value).toBeCloseTo(model.decide([x[0]])[0][0], 6);
    expect(columns[0].contribution).toBeGreaterThan(5 * Math.abs(columns[1].contribution));
  });

  it('always gives a label that all rows have, and needs one label at least', async () => {
    for (const kernel of ['rbf', 'linear']) {
      const model = await trainMultiLabel({ x: data.x, y: data.y.map((list) => ['any', ...list]) }, { kernel });
      expect(model.predict(fresh.x).every((list) => list[0] === 'any')).toBe(true);
    }
    await expect(trainMultiLabel({ x: data.x, y: data.y.map(() => []) })).rejects.toThrow(/No row has a label/);
  });
});
