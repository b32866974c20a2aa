import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readOutputs } from '../../src/analysis/metrics/outputs.ts';
import { Tally } from '../../src/analysis/metrics/tally.ts';
import { Reservoir } from '../../src/analysis/reservoir.ts';
import {
  Evaluator,
  evaluate,
  generateSamples,
  split,
  trainClassifier,
  trainOneClass,
  trainRegressor,
} from '../../src/index.ts';
// Random decision values, with what scikit-learn 1.9's metric functions give for them (macro averages past two classes).
import references from '../fixtures/scikit-learn-metrics.json' with { type: 'json' };
import { makeRows } from '../support/problems.ts';

const binary = { task: 'classify', classes: [0, 1], multiclass: 'ovo' };

function metricsOf(reading, values, y, weights?) {
  return new Tally(reading).add(readOutputs(reading, Float64Array.from(values)), { y, weights }).result(true);
}

describe('the metrics', () => {
  it.each(references)(
    "match scikit-learn's: $name",
    ({ reading, calibrated, values, y, weights, expected, confusion }) => {
      const each = (value) => Float64Array.from(reading.classes ?? [], () => value);
      const sigmoids = calibrated ? { slopes: each(1), offsets: each(0) } : undefined;
      const found = metricsOf({ ...reading, sigmoids }, values, y, weights);
      for (const [name, value] of Object.entries(expected)) expect(found[name], name).toBeCloseTo(value, 9);
      expect(found.confusion).toEqual(confusion);
    },
  );

  it('give as ROC AUC the share of pairs in the right order, with ties as half', () => {
    const row = fc.tuple(fc.integer({ min: -3, max: 3 }), fc.integer({ min: 0, max: 1 }));
    const property = fc.property(fc.array(row, { minLength: 1 }), (rows) => {
      const [negatives, positives] = [0, 1].map((label) => rows.filter(([, y]) => y === label).map(([value]) => value));
      const pairs = positives.flatMap((high) => negatives.map((low) => (Math.sign(high - low) + 1) / 2));
      const { rocAuc, curves } = metricsOf(
        binary,
        rows.map(([value]) => value),
        rows.map(([, y]) => y),
      );
      if (pairs.length === 0) return void expect(rocAuc).toBeUndefined();
      expect(rocAuc).toBeCloseTo(pairs.reduce((a, b) => a + b) / pairs.length, 12);
      expect(curves.roc[0].points.at(-1)).toMatchObject({ falsePositiveRate: 1, truePositiveRate: 1 });
    });
    fc.assert(property, { seed: 1 });
  });

  it('are 0, not NaN, where nothing is predicted positive or the target is constant', () => {
    expect(metricsOf(binary, [-1, -1], [0, 1])).toMatchObject({ precision: 0, recall: 0, f1: 0, mcc: 0 });
    expect(metricsOf({ task: 'regress' }, [1, 2], [3, 3]).r2).toBe(0);
    expect(metricsOf({ task: 'regress' }, [3, 3], [3, 3]).r2).toBe(1);
  });

  it('count an unknown label as an error, and a respelt one as itself', () => {
    const found = metricsOf(binary, [1, -1, 1], ['1.0', '0', 'other']);
    expect(found).toMatchObject({ accuracy: 2 / 3, classes: [0, 1, 'other'] });
    expect(found.confusion[2]).toEqual([0, 1, 0]);
  });

  it('keep an even sample of a stream that is past their limit', () => {
    const reservoir = new Reservoir(1, 1000);
    for (let row = 0; row < 20_000; row++) reservoir.add([row]);
    const kept = reservoir.field(0);
    expect(new Set(kept).size).toBe(1000);
    expect(Math.abs(kept.filter((row) => row < 10_000).length - 500)).toBeLessThan(60);
  });
});

describe('evaluate', () => {
  it("scores the model's own predictions and probabilities, whole or in batches", async () => {
    const { x, labels } = makeRows(1, 120, 3, 3);
    const model = await trainClassifier({ x, y: labels }, { probability: true });
    const whole = evaluate(model, { x, y: labels }, { curves: true });
    expect(whole.accuracy).toBe(model.predict(x).filter((label, row) => label === labels[row]).length / 120);
    const loss = model.probabilities(x).reduce((sum, shares, row) => sum - Math.log(shares[labels[row]]), 0);
    expect(whole.logLoss).toBeCloseTo(loss / 120, 12);
    expect(whole.curves.calibration.reduce((sum, { weight }) => sum + weight, 0)).toBe(120);

    const evaluator = new Evaluator(model);
    for (const at of [0, 50, 100]) await evaluator.addAsync({ x: x.slice(at, at + 50), y: labels.slice(at, at + 50) });
    expect(evaluator.result({ curves: true })).toEqual(whole);
  });

  it('scores a regression, and refuses a target that is a word', async () => {
    const { train, test } = split(generateSamples('sine', { rows: 300 }));
    const model = await trainRegressor(train);
    expect(evaluate(model, test).rmse).toBeLessThan(0.15);
    expect(() => evaluate(model, { x: [[1]], y: ['high'] })).toThrow(/Row 1 has the target "high"/);
  });

  it('gives a one-class model its share of inliers, and more when there are labels', async () => {
    const model = await trainOneClass({ x: makeRows(2, 100).x }, { nu: 0.1 });
    const x = [
      [0.7, 0.7, 0],
      [30, 30, 30],
    ];
    expect(evaluate(model, { x })).toEqual({ task: 'one-class', rows: 2, inliers: 0.5 });
    expect(evaluate(model, { x, y: [1, -1] })).toMatchObject({ inliers: 0.5, accuracy: 1, rocAuc: 1 });
  });
});
