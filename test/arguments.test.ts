// JavaScript callers get no help from the types, so every public function must refuse what it cannot use.
import { describe, expect, it } from 'vitest';
import * as mm from '../src/index.ts';
import { comparisonReport, modelReport } from '../src/report/index.ts';

const data = mm.generateSamples('moons', { rows: 40 });
const model = await mm.trainClassifier(data, { kernel: 'linear' });
const comparison = await mm.compareSolvers(data, { solvers: ['smo'] });

/** Each function, with arguments that it accepts. */
const CALLS = {
  train: [mm.train, 'classify', data, {}],
  trainOneClass: [mm.trainOneClass, data, {}],
  crossValidate: [mm.crossValidate, mm.trainClassifier, data, {}],
  tune: [mm.tune, mm.trainClassifier, data, {}],
  evaluate: [mm.evaluate, model, data, {}],
  addAsync: [(rows, options) => new mm.Evaluator(model).addAsync(rows, options), data, {}],
  explain: [mm.explain, model, data, {}],
  compareSolvers: [mm.compareSolvers, data, { solvers: ['smo'] }],
  checkKernel: [mm.checkKernel, 'rbf', data, {}],
  split: [mm.split, data, {}],
  generateSamples: [mm.generateSamples, 'moons', {}],
  exportModel: [mm.exportModel, model, 'libsvm'],
  loadModel: [mm.loadModel, model.toBytes(), {}],
  modelFromData: [mm.modelFromData, model.data],
  predictAsync: [model.predictAsync.bind(model), data.x, {}],
  decideEncoded: [model.decideEncoded.bind(model), data.x, {}],
  modelReport: [modelReport, { model }],
  comparisonReport: [comparisonReport, comparison, {}],
};

describe.each(Object.entries(CALLS))('%s', (_, [call, ...good]) => {
  it('takes the right arguments, and gives our error for any one that is wrong', async () => {
    await call(...good);
    for (const place of good.keys()) {
      for (const wrong of [null, 7, 'wrong', { wrong: 1 }, [null]]) {
        const attempt = async () => call(...good.with(place, wrong));
        await expect(attempt(), `argument ${place} = ${JSON.stringify(wrong)}`).rejects.toThrow(mm.MaxMarginError);
      }
    }
  });
});

it('points to a missing await', async () => {
  expect(() => mm.evaluate(mm.trainClassifier(data), data)).toThrow('await');
  await expect(modelReport({ model, importances: mm.explain(model, data) })).rejects.toThrow('await');
});

it('checks the width of rows that are said to be encoded', () => {
  expect(() => model.decideEncodedSync({ ...data.x, rows: 20, columns: 4 })).toThrow('was given rows of 4 numbers');
});
