import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { finishSteps } from '../../src/core/steps.ts';
import { selectRows, sequence } from '../../src/data/features.ts';
import { Expansion } from '../../src/kernels/predict/expansion.ts';
import { kernelDiagonal, kernelMatrix } from '../../src/kernels/predict/values.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { expectClose, toDense, toSparse } from '../support/problems.ts';

const KERNELS = [
  { type: 'linear' },
  { type: 'polynomial', gamma: 0.05, coef0: 1, degree: 5 },
  { type: 'polynomial', gamma: 0.1, coef0: -0.5, degree: 2 },
  { type: 'rbf', gamma: 0.05 },
  { type: 'sigmoid', gamma: 0.05, coef0: -0.3 },
  { type: 'cosine' },
  { type: 'laplacian', gamma: 0.1 },
  ...[0.5, 1.5, 2.5].map((smoothness) => ({ type: 'matern', gamma: 0.05, smoothness })),
];

/** Every layout and lane: dense or sparse, floats, whole numbers or zeros and ones, off the origin or not, with zero rows among them. */
const shapes = fc.record({
  seed: fc.nat(),
  columns: fc.integer({ min: 1, max: 40 }),
  density: fc.constantFrom(0.1, 0.5, 1),
  kind: fc.constantFrom('float', 'whole', 'binary'),
  shift: fc.constantFrom(0, 2),
  sparse: fc.boolean(),
});

function draw(random, { columns, density, kind, shift }, rows) {
  const value = () =>
    kind === 'binary' ? 1 : (kind === 'whole' ? Math.round(random.normal()) : random.normal()) + shift;
  return Array.from({ length: rows }, () =>
    Array.from({ length: columns }, () => (random.uniform() < density ? value() : 0)),
  );
}

const plain = (kernel, x, z) => plainKernel(kernel, Float64Array.from(x), Float64Array.from(z));

function expansionOf(kernel, vectors, values) {
  const rows = sequence(values.length);
  const coefficients = {
    values: Float64Array.from(values),
    indices: rows,
    offsets: Int32Array.of(0, rows.length),
    rows: 1,
    columns: rows.length,
  };
  return new Expansion(kernel, { vectors, rows, coefficients });
}

describe.each(KERNELS)('the kernel %j', (kernel) => {
  it('matches a plain formula in float64', () => {
    const sizes = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 70 }));
    const property = fc.property(shapes, sizes, (shape, [height, width]) => {
      const random = new Random(shape.seed);
      const [a, b] = [draw(random, shape, height), draw(random, shape, width)];
      const form = shape.sparse ? toSparse : toDense;
      const within = kernel.smoothness === 0.5 ? 1e-7 : 1e-12;
      expectClose(
        [...kernelMatrix(kernel, form(a), form(b))],
        a.flatMap((x) => b.map((z) => plain(kernel, x, z))),
        within,
      );
      expectClose(
        [...kernelDiagonal(kernel, form(a))],
        a.map((x) => plain(kernel, x, x)),
        within,
      );
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('sums many values within the tolerance, with the same bits for a row alone', () => {
    const property = fc.property(shapes, (shape) => {
      const random = new Random(shape.seed);
      const vectors = draw(random, shape, 150);
      // Some rows fit no integer, and some lie far outside the support vectors.
      const rows = [...draw(random, shape, 35), ...draw(random, { ...shape, kind: 'float', shift: 9 }, 3)];
      const values = vectors.map(() => random.normal());
      const form = shape.sparse ? toSparse : toDense;
      const expansion = expansionOf(kernel, form(vectors), values);
      const found = [...finishSteps(expansion.evaluate(form(rows), 1))];
      for (const [at, z] of rows.entries()) {
        expectClose([found[at]], [vectors.reduce((sum, x, k) => sum + values[k] * plain(kernel, x, z), 0)], 1e-3);
        expect(finishSteps(expansion.evaluate(selectRows(form(rows), [at]), 1))[0]).toBe(found[at]);
      }
    });
    fc.assert(property, { seed: 2, numRuns: 24 });
  });

  it('counts the columns that no support vector has', () => {
    const vectors = [
      [1, 2],
      [0, -1],
    ];
    const row = [1, 1, 0, 3, -2];
    const wanted = vectors.reduce((sum, x) => sum + plain(kernel, [...x, 0, 0, 0], row), 0);
    expectClose(
      [...finishSteps(expansionOf(kernel, toSparse(vectors), [1, 1]).evaluate(toSparse([row]), 1))],
      [wanted],
      1e-12,
    );
  });
});

describe.each([
  { type: 'spectrum', length: 1 },
  { type: 'spectrum', length: 3 },
  { type: 'subsequence', length: 1, decay: 0.5 },
  { type: 'subsequence', length: 3, decay: 0.7 },
])('the string kernel %j', (kernel) => {
  it('matches a plain formula on text of any script', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '猫', '😀', '😁'), maxLength: 9 });
    const texts = fc.array(text, { minLength: 1, maxLength: 12 });
    const property = fc.property(texts, texts, (a, b) => {
      expectClose(
        [...kernelMatrix(kernel, a, b)],
        a.flatMap((x) => b.map((z) => plainKernel(kernel, x, z))),
        1e-12,
      );
    });
    fc.assert(property, { seed: 3, numRuns: 40 });
  });
});

it('keeps its digits for close points far from the origin and from each other', () => {
  const rows = [
    [1.7e9, 0.25],
    [1.7e9 + 0.5, 0],
    [-3e9, 1],
    [-3e9 + 1, 1.5],
  ];
  const kernel = { type: 'rbf', gamma: 0.5 };
  expectClose(
    [...kernelMatrix(kernel, toSparse(rows), toSparse(rows))],
    rows.flatMap((x) => rows.map((z) => plain(kernel, x, z))),
    1e-9,
  );
});
