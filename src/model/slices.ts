import { type Features, rowCount, selectRows, sequence } from '../data/features.ts';
import type { ModelData } from './model-data.ts';

/** Many classes have very many decision values a row, so rows are predicted in slices of this many values. */
const VALUES_A_SLICE = 2 ** 21;

/** The rows from `start` up to `end`. */
export interface Slice {
  x: Features;
  start: number;
  end: number;
  /** Where it starts and ends as shares of all the rows. */
  part: [start: number, end: number];
}

export function* slicesOf(x: Features, { functions }: ModelData): Generator<Slice> {
  const count = rowCount(x);
  const size = Math.ceil(VALUES_A_SLICE / functions.bias.length);
  for (let start = 0; start < count; start += size) {
    const end = Math.min(count, start + size);
    const rows = count > size ? selectRows(x, rowsFrom(start, end)) : x;
    yield { x: rows, start, end, part: [start / count, end / count] };
  }
}

export function rowsFrom(start: number, end: number): Int32Array {
  return sequence(end - start).map((row) => start + row);
}
