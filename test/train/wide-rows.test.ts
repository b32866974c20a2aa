// Rows whose few features have very high numbers, as hashed ones do.
import { expect, it } from 'vitest';
import { currentEngine } from '../../src/engine/engine.ts';
import { watchPeak } from '../../src/engine/memory/heap.ts';
import { crossValidate, exportModel, loadModel, selectedFeatures, trainClassifier } from '../../src/index.ts';
import { expectClose, makeRows, toSparse } from '../support/problems.ts';

const { x, labels: y } = makeRows(1, 90, 4, 3);
const narrow = toSparse(x);
/** The same rows, with their four features spread over that many columns. */
const spread = (columns) => {
  const places = [0, 7, columns >> 1, columns - 1];
  return { places, wide: { ...narrow, columns, indices: narrow.indices.map((index) => places[index]) } };
};

it.each([{}, { solver: 'gradient-descent' }, { penalty: 'l1' }, { probability: true }])(
  'a linear model with %j takes memory for the features that occur, and decides as on narrow rows',
  async (options) => {
    const { wide } = spread(2 ** 25);
    const peak = watchPeak(currentEngine().heap);
    const bytes = (await trainClassifier({ x: wide, y }, { kernel: 'linear', ...options })).toBytes();
    const decisions = (await loadModel(bytes)).decide(wide);
    expect(peak()).toBeLessThan(2 ** 23);
    expect(bytes.length).toBeLessThan(5000);
    const wanted = await trainClassifier({ x: narrow, y }, { kernel: 'linear', ...options });
    expectClose(decisions, wanted.decide(narrow), 1e-6);
  },
);

it('weights, selection, folds and exports go by the columns as they were given', async () => {
  const { places, wide } = spread(2 ** 20 + 1);
  const both = (train) => Promise.all([wide, narrow].map((x) => train({ x, y })));
  const [model, wanted] = await both((data) => trainClassifier(data, { kernel: 'linear' }));
  const { weights } = await loadModel(model.toBytes());
  expect(weights[0]).toHaveLength(wide.columns);
  expectClose(
    weights.map((row) => places.map((place) => row[place])),
    wanted.weights,
    1e-6,
  );

  const unseen = {
    values: Float64Array.of(2, 5),
    indices: Int32Array.of(0, 3),
    offsets: Int32Array.of(0, 2),
    rows: 1,
    columns: 4,
  };
  expectClose(model.decide(unseen), wanted.decide([[2, 0, 0, 0]]), 1e-6);
  const exported = await loadModel((await exportModel(model, 'libsvm')).bytes);
  expect(exported.predict(wide)).toEqual(model.predict(wide));

  const [chosen, numbers] = await both(async (data) =>
    selectedFeatures(await trainClassifier(data, { kernel: 'linear', select: 2 })),
  );
  expect(chosen).toEqual(numbers.map((number) => String(places[number - 1] + 1)));
  const [folds, narrowFolds] = await both((data) => crossValidate(trainClassifier, data, { kernel: 'linear' }));
  expect(folds.predictions).toEqual(narrowFolds.predictions);
});
