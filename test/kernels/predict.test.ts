import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { finishSteps, runSteps } from '../../src/core/steps.ts';
import { denseRow, sequence } from '../../src/data/features.ts';
import { Trace } from '../../src/engine/trace.ts';
import { generateSamples, trainClassifier } from '../../src/index.ts';
import { Expansion } from '../../src/kernels/predict/expansion.ts';
import { LinearFunctions } from '../../src/kernels/predict/linear.ts';
import { gainsByNearby, signsFromNearby } from '../../src/kernels/predict/nearby.ts';
import { dotOf } from '../support/jobs.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { expectClose, toDense, toSparse } from '../support/problems.ts';

const draw = (rows, columns, value) =>
  Array.from({ length: rows }, () => Float64Array.from({ length: columns }, value));
const dense = (rows) => toDense(rows.map((row) => [...row]));

function expansionOf(kernel, vectors, values) {
  const rows = sequence(values.length);
  const coefficients = { values, indices: rows, offsets: Int32Array.of(0, rows.length), rows: 1, columns: rows.length };
  const plain = (z) => vectors.reduce((sum, x, k) => sum + values[k] * plainKernel(kernel, x, z), 0);
  return { expansion: new Expansion(kernel, { vectors: dense(vectors), rows, coefficients }), plain };
}

describe.each([
  ['signs in int16', { type: 'rbf', gamma: 0.02 }, 40, 1],
  ['signs in int16', { type: 'polynomial', gamma: 0.02, coef0: 1, degree: 2 }, 30, 0.1],
  ['signs in int16', { type: 'cosine' }, 30, 1],
  ['signs in float32', { type: 'rbf', gamma: 0.3 }, 6, 1000],
])('%s with %j', (route, kernel, columns, size) => {
  const random = new Random(columns);
  const vectors = draw(200, columns, () => random.normal());
  const { expansion, plain } = expansionOf(
    kernel,
    vectors,
    Float64Array.from(vectors, () => size * random.normal()),
  );
  const [usual, far] = [draw(400, columns, () => random.normal()), draw(4, columns, () => 9 * random.normal())];
  const bias = -usual.map(plain).sort((a, b) => a - b)[200];

  /** Rows on the line between two of opposite signs, ever nearer to the boundary. */
  function* approaching(below, above) {
    for (let step = 0; step < 20; step++) {
      const middle = below.map((value, k) => (value + above[k]) / 2);
      if (plain(middle) + bias < 0) below = middle;
      else above = middle;
      yield middle;
    }
  }

  it('are those of the decision values, however near the boundary', () => {
    const [below, above] = [usual.filter((z) => plain(z) + bias < 0), usual.filter((z) => plain(z) + bias > 0)];
    const rows = [...usual, ...far, ...below.slice(0, 10).flatMap((z, k) => [...approaching(z, above[k])])];
    const trace = new Trace();
    const signs = (values) => Array.from(values, (value) => value + bias >= 0);
    const values = finishSteps(expansion.evaluate(dense(rows), 1));
    expect(signs(finishSteps(expansion.evaluate(dense(rows), 1, Float64Array.of(bias), trace)))).toEqual(signs(values));
    expectClose([...values], rows.map(plain), 1e-3);
    const [[first, rough], [, again]] = trace.entries;
    expect(first).toBe(route);
    expect(rough.items).toBeGreaterThanOrEqual(600);
    expect(again.items).toBeGreaterThan(50);
    expect(again.items).toBeLessThan(300);
  });
});

it('labels of a trained model follow from its decision values', async () => {
  const { x } = generateSamples('circles', { rows: 3000, features: 40, noise: 0.4 });
  const model = await trainClassifier(generateSamples('circles', { rows: 1000, features: 40, noise: 0.4, seed: 5 }), {
    cost: 10,
  });
  const labels = model.decide(x).map((value) => model.classes[Number(value >= 0)]);
  expect(await model.predictAsync(x)).toEqual(labels);
  expect(labels.map((_, row) => model.predictOne(denseRow(x, row)))).toEqual(labels);
});

it.each([
  ['floats', (random) => random.normal()],
  ['whole numbers', (random) => random.below(9)],
  ['zeros and ones', (random) => random.below(2)],
])('a single row is set up once against %s, and has the bits of a batch', (_, value) => {
  const random = new Random(3);
  const vectors = draw(150, 11, () => value(random));
  const { expansion } = expansionOf(
    { type: 'rbf', gamma: 0.05 },
    vectors,
    Float64Array.from(vectors, () => random.normal()),
  );
  const rows = [...draw(3, 11, () => value(random)), ...draw(3, 11, () => random.normal())];
  expect(rows.map((row) => expansion.evaluateRow(row)[0])).toEqual([
    ...finishSteps(expansion.evaluate(dense(rows), 1)),
  ]);
});

it('linear functions match plain sums, in a batch on two threads and alone', async () => {
  const shapes = fc.record({
    seed: fc.nat(),
    rows: fc.constantFrom(1, 7, 3000),
    features: fc.integer({ min: 1, max: 40 }),
    outputs: fc.constantFrom(1, 3, 8, 21),
    density: fc.constantFrom(0.2, 1),
    unseen: fc.constantFrom(0, 3),
  });
  const property = fc.asyncProperty(shapes, async ({ seed, rows, features, outputs, density, unseen }) => {
    const random = new Random(seed);
    const weights = draw(outputs, features, () => random.normal());
    const x = draw(rows, features + unseen, () => (random.uniform() < density ? random.normal() : 0));
    const functions = new LinearFunctions(dense(weights).values, outputs);
    const found = await runSteps(functions.evaluate(unseen || density < 1 ? toSparse(x) : dense(x), 2));
    expectClose(
      [...found],
      x.flatMap((row) => weights.map((w) => dotOf(w, row))),
      1e-13,
    );
    expectClose([...functions.evaluateRow(x[0].subarray(0, features))], [...found.subarray(0, outputs)], 1e-13);
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

it('labels rows under a narrow kernel by their neighbours, and settles those near the boundary', async () => {
  const random = new Random(9);
  const [vectors, rows] = [4200, 4300].map((count) => draw(count, 2, () => random.uniform()));
  const values = Float64Array.from(vectors, () => random.normal());
  const { expansion, plain } = expansionOf({ type: 'rbf', gamma: 2000 }, vectors, values);
  expect(gainsByNearby(expansion, dense(rows))).toBe(true);
  expect(gainsByNearby(expansionOf({ type: 'rbf', gamma: 20 }, vectors, values).expansion, dense(rows))).toBe(false);
  const wanted = rows.slice(0, 500).map(plain);
  const [trace, bias] = [new Trace(), 1e-4 - wanted[0]];
  const found = await runSteps(signsFromNearby(expansion, dense(rows), 2, Float64Array.of(bias), trace));
  expect(trace.entries.has('product over neighbours')).toBe(true);
  expect(wanted.filter((value, row) => value + bias > 0 !== found[row] + bias > 0)).toEqual([]);
  expectClose([...found.subarray(0, 500)], wanted, 0.005);
  expect(found[0]).toBe(finishSteps(expansion.evaluate(dense(rows.slice(0, 2))))[0]);
});
