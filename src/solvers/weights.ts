import { isSparse, type Matrix } from '../data/features.ts';
import type { FitResult } from './job.ts';

/** w = Σ coefficient × row, and the bias for rows that are not centred. */
export function addWeights(x: Matrix, centre: Float64Array, result: FitResult): void {
  if (!result.coefficients) return;
  const { rows, values } = result.coefficients;
  const weights = new Float64Array(x.columns);
  for (const [k, row] of rows.entries()) {
    const [from, to] = isSparse(x) ? [x.offsets[row], x.offsets[row + 1]] : [row * x.columns, (row + 1) * x.columns];
    for (let at = from; at < to; at++) weights[isSparse(x) ? x.indices[at] : at - from] += values[k] * x.values[at];
  }
  result.weights = weights;
  result.bias -= weights.reduce((sum, weight, column) => sum + weight * centre[column], 0);
}
