import type { Steps } from '../core/steps.ts';
import { isSparse, type Matrix, type NumberArray } from '../data/features.ts';

const VALUES_A_STEP = 1 << 21;
/** Spreads need only be right to a factor, so they come from a sample of this many values. */
const SAMPLE_VALUES = 50_000;
const LEAST_SAMPLE_ROWS = 200;

/** The variance of all of x's values together, absent zeros included. A row of weight k counts k times. */
export function* varianceOfValues(x: Matrix, weights: Float64Array | undefined): Steps<number> {
  const offsets = isSparse(x) ? x.offsets : undefined;
  // Measuring from one of the values keeps the squares small when all share an offset.
  const origin = x.values.length === x.rows * x.columns ? x.values[0] : 0;
  const sums = new Float64Array(2);
  const rowsAStep = weights ? 1 : Math.ceil((VALUES_A_STEP * x.rows) / (x.values.length + 1));
  let total = 0;
  for (let row = 0, pause = VALUES_A_STEP; row < x.rows; row += rowsAStep) {
    const end = Math.min(x.rows, row + rowsAStep);
    const [from, to] = offsets ? [offsets[row], offsets[end]] : [row * x.columns, end * x.columns];
    const weight = weights ? weights[row] : 1;
    if (weight > 0) addMoments(x.values, from, to, origin, weight, sums);
    total += weight * (end - row) * x.columns;
    if (to < pause) continue;
    pause = to + VALUES_A_STEP;
    yield;
  }
  return sums[1] / total - (sums[0] / total) ** 2;
}

function addMoments(values: NumberArray, from: number, to: number, origin: number, weight: number, sums: Float64Array) {
  let sum = 0;
  let squares = 0;
  for (let at = from; at < to; at++) {
    const value = values[at] - origin;
    sum += value;
    squares += value * value;
  }
  sums[0] += weight * sum;
  sums[1] += weight * squares;
}

/**
 * Each column's standard deviation on evenly spaced rows, divided by the root of the share of them in which it is not
 * zero, so that a rare flag spreads as widely as a common one. 0 for a column that is too rare to tell.
 */
export function sampleSpreads(x: Matrix): Float64Array {
  const { values, rows, columns } = x;
  const sparse = isSparse(x) ? x : undefined;
  const count = Math.min(rows, Math.max(LEAST_SAMPLE_ROWS, Math.ceil((SAMPLE_VALUES * rows) / (values.length + 1))));
  // For each column: how many values are not zero, their mean, and their summed squared deviations (Welford).
  const moments = new Float64Array(3 * columns);
  for (let k = 0; k < count; k++) {
    const row = Math.floor((k * rows) / count);
    const from = sparse ? sparse.offsets[row] : row * columns;
    const to = sparse ? sparse.offsets[row + 1] : from + columns;
    for (let at = from; at < to; at++) {
      const value = values[at];
      if (value === 0) continue;
      const slot = 3 * (sparse ? sparse.indices[at] : at - from);
      const step = value - moments[slot + 1];
      moments[slot + 1] += step / ++moments[slot];
      moments[slot + 2] += step * (value - moments[slot + 1]);
    }
  }
  return new Float64Array(columns).map((_, column) => {
    const present = moments[3 * column];
    if (present < 0.05 * count) return 0;
    return Math.sqrt(moments[3 * column + 2] / present + moments[3 * column + 1] ** 2 * (1 - present / count));
  });
}

/** Each feature's variance over the rows, absent zeros included. */
export function featureVariances(x: Matrix): Float64Array {
  const [sums, squares] = [new Float64Array(x.columns), new Float64Array(x.columns)];
  const indices = isSparse(x) ? x.indices : undefined;
  for (let at = 0; at < x.values.length; at++) {
    const feature = indices ? indices[at] : at % x.columns;
    sums[feature] += x.values[at];
    squares[feature] += x.values[at] ** 2;
  }
  return squares.map((square, feature) => Math.max(0, square / x.rows - (sums[feature] / x.rows) ** 2));
}
