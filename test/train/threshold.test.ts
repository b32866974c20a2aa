import { describe, expect, it } from 'vitest';
import { crossValidate, evaluate, loadModel, trainClassifier, tune } from '../../src/index.ts';
import { makeRecords } from '../support/tables.ts';

function payments(rows, seed, rare = 'fraud') {
  const make = (row, random) => ({
    x: [random.normal() + (row % 10 ? 0 : 2), random.normal()],
    y: row % 10 ? 'legit' : rare,
  });
  const records = makeRecords(rows, make, seed);
  return { x: records.map(({ x }) => x), y: records.map(({ y }) => y) };
}

function scoresOf(called, y, positive) {
  const hits = y.filter((label, row) => label === positive && called[row]).length;
  const [recall, precision] = [hits / y.filter((own) => own === positive).length, hits / called.filter(Boolean).length];
  return { recall, precision, f1: (2 * recall * precision) / (recall + precision) };
}

// The rare class sorts first, then last.
describe.each(['fraud', 'theft'])('a threshold for %s', (rare) => {
  const [data, fresh] = [payments(3000, 1, rare), payments(10_000, 2, rare)];
  const onFresh = async (options) => {
    const model = await loadModel((await trainClassifier(data, { kernel: 'linear', ...options })).toBytes());
    const called = model.predict(fresh.x).map((label) => label === rare);
    return scoresOf(called, fresh.y, rare);
  };

  it('gives new rows the recall or the precision that was asked', async () => {
    expect(Math.abs((await onFresh({ threshold: { recall: 0.9 } })).recall - 0.9)).toBeLessThan(0.04);
    expect(Math.abs((await onFresh({ threshold: { precision: 0.5 } })).precision - 0.5)).toBeLessThan(0.05);
    const withProbabilities = await onFresh({ threshold: { recall: 0.9 }, probability: true });
    expect(Math.abs(withProbabilities.recall - 0.9)).toBeLessThan(0.05);
  });

  it('comes near the best F1 of any cut of the telling feature', async () => {
    const cuts = Array.from({ length: 30 }, (_, k) => fresh.x.map(([a]) => a > k / 10));
    const best = Math.max(...cuts.map((called) => scoresOf(called, fresh.y, rare).f1));
    expect((await onFresh({ threshold: 'f1' })).f1).toBeGreaterThan(best - 0.02);
  });

  it('calls a row positive from the stated probability up', async () => {
    const model = await trainClassifier(data, { threshold: 0.2 });
    const own = model.probabilities(fresh.x).map((row) => row[model.classes.indexOf(rare)]);
    expect(model.predict(fresh.x)).toEqual(own.map((share) => (share >= 0.2 ? rare : 'legit')));
    expect(model.predictOne(fresh.x[0])).toBe(own[0] >= 0.2 ? rare : 'legit');
  });

  it("stands in each point of a curve, with that cut's recall and precision", async () => {
    const model = await trainClassifier(data, { kernel: 'linear', probability: true });
    const own = model.probabilities(data.x).map((row) => row[model.classes.indexOf(rare)]);
    const { points } = evaluate(model, data, { curves: true }).curves.roc.find(({ label }) => label === rare);
    expect(points.length).toBeGreaterThan(20);
    for (const { threshold, truePositiveRate, precision } of points.slice(1)) {
      const called = own.map((share) => share >= threshold);
      const wanted = scoresOf(called, data.y, rare);
      expect([truePositiveRate, precision]).toEqual([expect.closeTo(wanted.recall), expect.closeTo(wanted.precision)]);
    }
  });
});

describe('a threshold', () => {
  const data = payments(1500, 3);

  it('is chosen inside each fold, and kept by a search', async () => {
    const threshold = { recall: 0.9 };
    const { metrics } = await crossValidate('classify', data, { threshold, kernel: 'linear' });
    expect(Math.abs(metrics.recall - 0.9)).toBeLessThan(0.05);
    const { model, metric } = await tune('classify', data, { threshold, grid: { cost: [0.1, 1] } });
    expect([metric, model.data.threshold.rule]).toEqual(['averagePrecision', 'recall 0.9']);
  });

  it('is refused where it cannot be met', async () => {
    const alike = { x: data.y.map((_, row) => [row % 3]), y: data.y };
    await expect(trainClassifier(alike, { threshold: { precision: 0.9 } })).rejects.toThrow(/The most is/);
    await expect(trainClassifier(data, { threshold: { recall: 90 } })).rejects.toThrow(/above 0 and at most 1/);
    const three = { x: data.x, y: data.y.map((_, row) => row % 3) };
    await expect(trainClassifier(three, { threshold: 'f1' })).rejects.toThrow(/needs two classes/);
  });
});
