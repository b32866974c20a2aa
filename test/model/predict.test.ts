import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { modelFromData, trainClassifier } from '../../src/index.ts';
import { chooseClasses, classProbabilities, contestsOf } from '../../src/model/voting.ts';
import { dotOf } from '../support/jobs.ts';
import { expectClose, makeRows, toDense, toSparse } from '../support/problems.ts';

const { x, labels: y } = makeRows(1, 60, 3, 3);

describe('maxmargin/predict', () => {
  it('is at most 45 kB gzipped with all that it needs, and holds no solver', async () => {
    const options = { bundle: true, minify: true, format: 'esm', write: false, metafile: true, logLevel: 'error' };
    const { metafile } = await build({ entryPoints: ['src/predict.ts'], ...options });
    const inputs = Object.keys(metafile.inputs);
    expect(inputs).toContain('src/generated/kernels.ts');
    expect(inputs.filter((file) => /^src\/(solvers|train|generated\/(dual|linear))/.test(file))).toEqual([]);
    const { outputFiles } = await build({ entryPoints: ['dist/predict.js'], ...options });
    expect(gzipSync(outputFiles[0].contents).length).toBeLessThanOrEqual(45_000);
  });
});

describe.each(['rbf', 'linear'])('predicting with the %s kernel', (kernel) => {
  it('takes every form of rows, and none', async () => {
    const model = await trainClassifier({ x, y }, { kernel });
    const labels = model.predict(x);
    for (const rows of [toDense(x), toSparse(x), x.map((row) => Float32Array.from(row))]) {
      expect(model.predict(rows)).toEqual(labels);
    }
    expect(model.predictOne(Float64Array.from(x[5]))).toBe(labels[5]);
    expect(model.predictOne(toSparse([x[5]]))).toBe(labels[5]);
    expect([model.predict([]), model.decide([]), await model.predictAsync([])]).toEqual([[], [], []]);
    expect(modelFromData(structuredClone(model.data)).decide(x)).toEqual(model.decide(x));
  });

  it('names what is wrong with the rows', async () => {
    const model = await trainClassifier({ x, y }, { kernel });
    expect(() => model.predict([[1, 2]])).toThrow('trained on rows of 3 numbers, but was given rows of 2 numbers');
    expect(() => model.predictOne('text')).toThrow('was given texts');
    expect(() => model.predictOne([1, Number.NaN, 2])).toThrow(/column 2.*not a finite number/);
    expect(() => model.predictOne(toDense(x))).toThrow(/one row.*60/);
    expect(() => model.predictOne([1.7e308, -1.7e308, 1.7e308])).toThrow(/large/);
    await expect(model.predictAsync(x, { threads: 0 })).rejects.toThrow('threads must be a whole number');
    expect(() => model.probabilities(x)).toThrow('probability: true');
    await expect(model.predictAsync(x, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'aborted' });
  });
});

it.each([2, 3, 4, 5, 9])(
  'gives w · x + b for %d classes, and ignores columns that training never saw',
  async (classes) => {
    const { x: rows, labels } = makeRows(3, 90, 5, classes);
    const model = await trainClassifier({ x: rows, y: labels }, { kernel: 'linear' });
    const [weights, biases] = classes === 2 ? [[model.weights], [model.bias]] : [model.weights, model.bias];
    const wanted = rows.flatMap((row) => weights.map((w, f) => dotOf(w, row) + biases[f]));
    expectClose(model.decide(rows).flat(), wanted, 1e-12);
    expectClose(model.decide(toSparse(rows.map((row) => [...row, 0, 7]))).flat(), wanted, 1e-12);
  },
);

it('predicts many rows of many classes in batches, with the same result', async () => {
  const many = makeRows(2, 1200, 3, 60);
  const model = await trainClassifier({ x: many.x.slice(0, 180), y: many.labels.slice(0, 180) });
  const fractions = [];
  const labels = await model.predictAsync(many.x, { onProgress: ({ fraction }) => fractions.push(fraction) });
  expect(labels).toEqual(model.fromDecisions(model.decideEncodedSync(toDense(many.x))));
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
});

describe('reading decision values', () => {
  const classes = ['a', 'b', 'c'];

  it('gives a pair at 0 to its later class, and a tie to the earliest', () => {
    const choose = (multiclass, values) => [...chooseClasses({ classes, multiclass }, Float64Array.from(values))];
    expect(choose('ovo', [1, -1, 1, 0, 0, 0, 0, -1, -1])).toEqual([0, 2, 1]);
    expect(choose('ovr', [-3, -1, -1, 0, 0, 0])).toEqual([1, 0]);
  });

  it('recovers class probabilities from their pairwise odds', () => {
    const shares = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 2, maxLength: 8 });
    const property = fc.property(shares, (sizes) => {
      const odds = Float64Array.from(contestsOf(sizes.length, 'ovo'), ({ negative, positive }) =>
        Math.log(sizes[positive] / sizes[negative]),
      );
      const sigmoids = { slopes: odds.map(() => 1), offsets: odds.map(() => 0) };
      const total = sizes.reduce((sum, size) => sum + size);
      const found = classProbabilities({ classes: sizes, multiclass: 'ovo', sigmoids }, odds);
      expectClose(
        [...found],
        sizes.map((size) => size / total),
        0.01,
      );
    });
    fc.assert(property, { seed: 1 });
  });
});
