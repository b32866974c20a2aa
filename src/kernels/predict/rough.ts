// For routes whose decision values may be too rough to tell the sign.
import type { Steps } from '../../core/steps.ts';
import { type Matrix, selectRows, sequence } from '../../data/features.ts';
import { type Expansion, listUnclear, putRows } from './expansion.ts';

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
  putRows(values, unclear, finer, biases.length);
  return values;
}
