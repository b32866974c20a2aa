// Small seeded problems for tests of training.
import { expect } from 'vitest';
import { Random } from '../../src/core/random.ts';

/** Overlapping classes 0, 1 … in turn, and a smooth target. Values are multiples of 1/64, so that shifts are exact. */
export function makeRows(seed: number, rows = 40, columns = 3, classes = 2) {
  const random = new Random(seed);
  const labels = Array.from({ length: rows }, (_, row) => row % classes);
  const x = labels.map((label) =>
    Array.from({ length: columns }, (_, column) => {
      const value = random.normal() + (column === label % columns ? 1.5 + Math.floor(label / columns) * 2 : 0);
      return column > 1 && random.below(3) === 0 ? 0 : Math.round(64 * value) / 64;
    }),
  );
  const targets = x.map(([a, b = 0]) => Math.sin(a) + b / 2 + random.normal() / 4);
  return { x, labels, targets, random };
}

export function toDense(x: number[][]) {
  return { values: Float64Array.from(x.flat()), rows: x.length, columns: x[0].length };
}

export function toSparse(x: number[][], keepZeros = false) {
  const entries = x.map((row) => [...row.entries()].filter(([, value]) => keepZeros || value !== 0));
  const offsets = [0];
  for (const row of entries) offsets.push(offsets[offsets.length - 1] + row.length);
  return {
    values: Float64Array.from(entries.flat(), ([, value]) => value),
    indices: Int32Array.from(entries.flat(), ([column]) => column),
    offsets: Int32Array.from(offsets),
    rows: x.length,
    columns: x[0].length,
  };
}

/** Equal within `within`, relative to the largest wanted value where that is above 1. */
export function expectClose(found: number[] | number[][], wanted: number[] | number[][], within: number): void {
  const [a, b] = [found.flat(), wanted.flat()];
  expect(a).toHaveLength(b.length);
  const size = Math.max(1, ...b.map(Math.abs));
  expect(Math.max(...b.map((value, at) => Math.abs(a[at] - value))) / size).toBeLessThanOrEqual(within);
}
