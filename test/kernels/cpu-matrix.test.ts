import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { finishSteps } from '../../src/core/steps.ts';
import { sequence } from '../../src/data/features.ts';
import { currentEngine } from '../../src/engine/engine.ts';
import { padded } from '../../src/engine/memory/arena.ts';
import { ThreadPool } from '../../src/engine/threads/thread-pool.ts';
import { Trace } from '../../src/engine/trace.ts';
import { cpu } from '../../src/kernels/cpu/device.ts';
import { plainKernel } from '../support/plain-kernels.ts';
import { expectClose, toSparse } from '../support/problems.ts';

const kernel = { type: 'rbf', gamma: 0.02 };

/** The quickest matrix of some drawn rows, and the same values by the plain formula. */
function setUp(count, columns, value, memory = 2 ** 28) {
  const random = new Random(1);
  const x = Array.from({ length: count }, () => Float64Array.from({ length: columns }, (_, k) => value(random, k)));
  const trace = new Trace();
  const pool = new ThreadPool(currentEngine(), 1, trace);
  const arena = pool.engine.arena();
  const use = { kernel, tolerance: 0.01, rows: count, fits: 1 };
  const packed = finishSteps(cpu.pack(pool, arena, toSparse(x), [use], false));
  const [matrix] = cpu.open(pool, packed, use, Uint32Array.from(sequence(count)), memory);
  const product = (points, amounts, { likely, targets } = {}) => {
    const sums = arena.zeros(Float64Array, padded(count));
    const changes = { points: arena.copy(Uint32Array, points), amounts: arena.copy(Float64Array, amounts), likely };
    finishSteps(matrix.addProduct(changes, sums, { targets: targets && arena.copy(Uint32Array, targets) }));
    return [...sums.subarray(0, count)];
  };
  return { arena, matrix, product, routes: trace.entries, K: (i, j) => plainKernel(kernel, x[i], x[j]) };
}

const PACKED = 'rows from a packed matrix';
const INDEX = 'rows from an inverted index';

describe.each([
  [PACKED, 'float32', 9, (random) => random.normal()],
  [PACKED, 'int16', 60, (random) => (random.below(6) ? 0 : random.below(5))],
  [PACKED, 'binary', 50, (random) => Number(random.below(4) === 0)],
  [PACKED, 'rounded', 140, (random) => random.normal() / 2],
  [INDEX, 'float32', 1500, (random, k) => (random.below(k % 50 ? 40 : 4) ? 0 : random.normal())],
  [INDEX, 'float32', 9000, (random) => (random.below(200) ? 0 : random.normal())],
  [INDEX, 'float32', 2000, (random, k) => (k % 99 && random.below(80) ? 0 : 1 + random.normal())],
  ['rows from blocks', 'float32', 100, (random) => random.normal() / 2, 2 ** 18],
  ['rows from blocks', 'rounded', 333, (random) => random.normal() / 3, 2 ** 18],
])('%s in %s, of %i columns', (source, lane, columns, value, memory = undefined) => {
  it('are right, and have the bits of a computed product', () => {
    const { arena, matrix, product, routes, K } = setUp(133, columns, value, memory);
    const block = finishSteps(matrix.block());
    for (let point = 0; point < matrix.size; point++) {
      block.load([point]);
      const row = [...arena.view(Float32Array, block.addresses[point], matrix.size)];
      expect(row).toEqual(product([point], [1]).map(Math.fround));
      expect(row[point]).toBe(1);
      expectClose(
        row,
        row.map((_, other) => K(point, other)),
        lane === 'rounded' ? 2e-5 : 2e-6,
      );
    }
    const mirrored = columns === 333 ? ['rows from blocks, mirrored'] : [];
    expect([...routes.keys()]).toEqual([source, `product in ${lane}`, ...mirrored]);
  });
});

it.each([
  ['floats', (random) => random.normal()],
  ['zeros and ones', (random) => Number(random.below(3) === 0)],
])('sums %s from one side of the diagonal as from both', (_, value) => {
  const { product, routes } = setUp(700, 12, value);
  const points = [...sequence(613)];
  const plain = product(points, points.map(Math.sin));
  expect(routes.has('product by symmetry')).toBe(false);
  expectClose(product(points, points.map(Math.sin), { targets: [699, 699, ...sequence(699)] }), plain, 1e-6);
  expect(routes.has('product by symmetry')).toBe(true);
});

it.each([
  ['product from cached rows', Uint8Array.of(1, 0)],
  ['product in float32', undefined],
])('updates only the targets in a %s', (route, likely) => {
  const { product, routes, K } = setUp(300, 3, (random) => random.normal());
  const sums = product([1, 2], [1, -1], { likely, targets: [7, 299] });
  expect(routes.has(route)).toBe(true);
  expectClose(
    sums,
    sums.map((_, p) => (p === 7 || p === 299 ? K(1, p) - K(2, p) : 0)),
    1e-6,
  );
});

it('keeps hitting a cache that is too small for rows that come round in turn', () => {
  const { product, routes } = setUp(4200, 280, (random) => random.normal() / 3, 2 ** 23);
  const points = [...sequence(600)];
  const [amounts, likely] = [points.map(Math.cos), new Uint8Array(600).fill(1)];
  const computed = product(points, amounts);
  for (let round = 0; round < 2; round++) expect(product(points, amounts, { likely })).toEqual(computed);
  // About 400 rows fit, of which a quarter make room for the others in turn.
  const rows = routes.get('rows from blocks').items / 4200;
  expect(rows).toBeGreaterThan(800);
  expect(rows).toBeLessThan(920);
});
