import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { finishSteps } from '../../src/core/steps.ts';
import { sequence } from '../../src/data/features.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { Gram } from '../../src/kernels/cpu/cpu-matrix.ts';
import { withIndexOrder } from '../../src/kernels/cpu/inverted-index.ts';
import { foldMutual } from '../../src/kernels/cpu/symmetric.ts';
import { Blocks } from '../../src/kernels/evaluation/blocks.ts';
import { packData } from '../../src/kernels/packing/data.ts';
import { roundRows } from '../../src/kernels/packing/rounding.ts';
import { padded } from '../../src/kernels/rows.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { expectClose, toSparse } from '../support/problems.ts';

const kernel = { type: 'rbf', gamma: 0.02 };

function setUp(count, columns, value, { rounds = false, memory = 2 ** 28 } = {}) {
  const random = new Random(1);
  const x = Array.from({ length: count }, () => Array.from({ length: columns }, (_, k) => value(random, k)));
  const pool = new ThreadPool(currentEngine(), 1);
  const arena = pool.engine.arena();
  const { fast, exact } = finishSteps(packData(pool, arena, kernel, toSparse(x)));
  const format = rounds ? roundRows(pool, arena, exact.rows) : withIndexOrder(pool, arena, kernel, fast);
  const blocks = new Blocks(pool, arena, kernel, format);
  const gram = new Gram(blocks, arena, arena.copy(Uint32Array, sequence(count)), { actual: memory, planned: 2 ** 28 });
  return { x, arena, blocks, gram };
}

describe.each([
  ['a sheet of floats', 9, (random) => random.normal()],
  ['a sheet of sparse integers', 60, (random) => (random.below(6) ? 0 : random.below(5))],
  ['a sheet of zeros and ones', 50, (random) => Number(random.below(4) === 0)],
  ['an inverted index', 1500, (random, k) => (random.below(k % 50 ? 40 : 4) ? 0 : random.normal()), { common: true }],
  ['an index of rare features alone', 9000, (random) => (random.below(200) ? 0 : random.normal()), { common: false }],
  [
    'an index with full features',
    2000,
    (random, k) => (k % 99 && random.below(80) ? 0 : 1 + random.normal()),
    { common: true },
  ],
  ['the other side of the diagonal', 170, (random) => random.normal() / 2, { memory: 2 ** 18 }],
  ['a sheet of rounded rows', 100, (random) => random.normal() / 2, { rounds: true }],
  ['rounded rows', 333, (random) => random.normal() / 3, { rounds: true, memory: 2 ** 18 }],
])('rows from %s', (_, columns, value, options = {}) => {
  it('are right, and have the bits of a plain block', () => {
    const { x, arena, blocks, gram } = setUp(101, columns, value, options);
    const { common } = blocks.format.rows;
    expect(common && common.words > 0).toBe(options.common);
    const plain = arena.array(Float32Array, padded(x.length));
    const target = arena.copy(Uint32Array, [plain.byteOffset]);
    for (const point of x.keys()) {
      const row = [...arena.view(Float32Array, finishSteps(gram.row(point)), x.length)];
      finishSteps(blocks.store(gram.rows, gram.rows.subarray(point, point + 1), target));
      expect(row).toEqual([...plain.subarray(0, x.length)]);
      expect(row[point]).toBe(1);
      expectClose(
        row,
        x.map((z) => plainKernel(kernel, Float64Array.from(x[point]), Float64Array.from(z))),
        options.rounds ? 2e-5 : 2e-6,
      );
    }
    arena.release();
  });
});

it.each([
  ['floats', (random) => random.normal()],
  ['zeros and ones', (random) => Number(random.below(3) === 0)],
])('sums %s from one side of the diagonal as from both', (_, value) => {
  const { x, arena, blocks, gram } = setUp(613, 12, value);
  const coefficients = arena.copy(
    Float64Array,
    x.map((_, k) => Math.sin(k)),
  );
  const [mutual, plain] = [0, 1].map(() => arena.zeros(Float64Array, padded(x.length)));
  finishSteps(foldMutual(blocks, gram.rows, coefficients, mutual));
  finishSteps(blocks.fold(gram.rows, gram.rows, coefficients, plain));
  expectClose([...mutual.subarray(0, x.length)], [...plain.subarray(0, x.length)], 1e-6);
  arena.release();
});

it('updates only the listed sums, whether the rows are stored or not', () => {
  const { x, arena, gram } = setUp(4200, 3, (random) => random.normal());
  const sums = arena.zeros(Float64Array, padded(x.length));
  const only = arena.copy(Uint32Array, [7, 4199]);
  const changes = {
    points: arena.copy(Uint32Array, [1, 2]),
    amounts: arena.copy(Float64Array, [1, -1]),
    likely: Uint8Array.of(1, 0),
  };
  for (let use = 0; use < 6; use++) finishSteps(gram.accumulate(changes, sums, only));
  expect(gram.cache.count).toBe(1);
  const K = (i, j) => plainKernel(kernel, Float64Array.from(x[i]), Float64Array.from(x[j]));
  expectClose(
    [...sums.subarray(0, x.length)],
    x.map((_, p) => (only.includes(p) ? 6 * (K(1, p) - K(2, p)) : 0)),
    1e-5,
  );
  arena.release();
});
