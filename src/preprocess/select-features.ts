import type { Steps } from '../core/steps.ts';
import { eachRow } from '../data/each-row.ts';
import { isSparse, type Matrix } from '../data/features.ts';

const knownPlaces = new WeakMap<readonly number[], Int32Array>();

/** Each column's place among the selected, counted from 1. It is kept, since a model may be asked for one row at a time. */
function placesOf(selected: readonly number[]): Int32Array {
  let places = knownPlaces.get(selected);
  if (!places) {
    places = new Int32Array((selected.at(-1) ?? 0) + 1);
    for (const [at, feature] of selected.entries()) places[feature] = at + 1;
    knownPlaces.set(selected, places);
  }
  return places;
}

/** A matrix of these columns alone, which must rise. Without a list, all are kept. */
export function* selectFeatures(x: Matrix, selected: readonly number[] | undefined): Steps<Matrix> {
  if (!selected) return x;
  const places = placesOf(selected);
  const values = new Float64Array(Math.min(x.values.length, x.rows * selected.length));
  const indices = new Int32Array(values.length);
  const offsets = new Int32Array(x.rows + 1);
  const sparse = isSparse(x) ? x : undefined;
  let count = 0;
  yield* eachRow(x.rows, x.values.length / x.rows, (row) => {
    const start = sparse ? sparse.offsets[row] : row * x.columns;
    const end = sparse ? sparse.offsets[row + 1] : start + x.columns;
    for (let at = start; at < end; at++) {
      const place = places[sparse ? sparse.indices[at] : at - start];
      if (!place) continue;
      indices[count] = place - 1;
      values[count++] = x.values[at];
    }
    offsets[row + 1] = count;
  });
  return {
    values: values.subarray(0, count),
    indices: indices.subarray(0, count),
    offsets,
    rows: x.rows,
    columns: selected.length,
  };
}

/** Rows of weights for the selected features, as rows for all `width` of them with 0 for the others. */
export function withAllColumns(weights: Float64Array, selected: readonly number[], width: number): Float64Array {
  const all = new Float64Array((weights.length / selected.length) * width);
  for (const [at, weight] of weights.entries())
    all[Math.floor(at / selected.length) * width + selected[at % selected.length]] = weight;
  return all;
}
