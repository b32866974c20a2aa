// For routes whose decision values may be too rough to tell the sign.
import type { Steps } from '../../core/steps.ts';
import { type Matrix, type SparseMatrix, selectRows, sequence } from '../../data/features.ts';
import { type Expansion, listUnclear } from './expansion.ts';

/** √Σ c² of the function where that is largest, by which the errors of the kernel values are multiplied. */
export function gainOf({ values, offsets, rows }: SparseMatrix): number {
  let most = 0;
  for (let f = 0; f < rows; f++) {
    let squares = 0;
    for (let at = offsets[f]; at < offsets[f + 1]; at++) squares += values[at] ** 2;
    most = Math.max(most, squares);
  }
  return Math.sqrt(most);
}

/** Computes again, in the usual way, the rows that have a value within `band` of changing its sign. */
export function* settleSigns(
  values: Float64Array,
  band: number,
  expansion: Expansion,
  x: Matrix,
  threads: number | undefined,
  biases: Float64Array,
): Steps<Float64Array> {
  const unclear: number[] = [];
  listUnclear(values, [...sequence(x.rows)], biases, band, unclear);
  if (unclear.length === 0) return values;
  const finer = yield* expansion.evaluate(selectRows(x, unclear), threads);
  const outputs = biases.length;
  for (const [k, row] of unclear.entries()) values.set(finer.subarray(k * outputs, (k + 1) * outputs), row * outputs);
  return values;
}
