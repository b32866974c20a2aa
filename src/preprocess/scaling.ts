import { MaxMarginError } from '../core/errors.ts';
import { isSparse, type Matrix } from '../data/features.ts';

/** `standard` gives mean 0 and variance 1; `range` maps the training values to [−1, 1]. */
export type Scale = 'none' | 'standard' | 'range';

/** For each column, scaled = (value − center) / spread. A column with spread 0 is constant and becomes 0. */
export interface Scaling {
  center: Float64Array;
  spread: Float64Array;
}

export interface ColumnStatistics {
  mean: Float64Array;
  deviation: Float64Array;
  least: Float64Array;
  most: Float64Array;
}

function forEachValue(
  x: Matrix,
  weights: ArrayLike<number> | undefined,
  visit: (column: number, value: number, weight: number) => void,
): void {
  const { values, columns } = x;
  const sparse = isSparse(x) ? x : undefined;
  for (let row = 0; row < x.rows; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    const start = sparse ? sparse.offsets[row] : row * columns;
    const end = sparse ? sparse.offsets[row + 1] : start + columns;
    for (let at = start; at < end; at++) visit(sparse ? sparse.indices[at] : at - start, values[at], weight);
  }
}

/** Weighted statistics of each column. An absent sparse entry counts as 0. */
export function columnStatistics(x: Matrix, weights?: Float64Array): ColumnStatistics {
  const zeros = (): Float64Array => new Float64Array(x.columns);
  const [mean, deviation, stored] = [zeros(), zeros(), zeros()];
  const [least, most] = [zeros().fill(Infinity), zeros().fill(-Infinity)];
  const total = weights ? weights.reduce((sum, weight) => sum + weight, 0) : x.rows;
  forEachValue(x, weights, (column, value, weight) => {
    stored[column] += weight;
    mean[column] += weight * value;
    if (value < least[column]) least[column] = value;
    if (value > most[column]) most[column] = value;
  });
  for (let column = 0; column < x.columns; column++) mean[column] /= total;
  forEachValue(x, weights, (column, value, weight) => {
    deviation[column] += weight * (value - mean[column]) ** 2;
  });
  for (let column = 0; column < x.columns; column++) {
    const absent = total - stored[column];
    if (absent > 0) [least[column], most[column]] = [Math.min(least[column], 0), Math.max(most[column], 0)];
    const squares = deviation[column] + absent * mean[column] ** 2;
    deviation[column] = least[column] === most[column] ? 0 : Math.sqrt(squares / total);
  }
  return { mean, deviation, least, most };
}

export function fitScaling(x: Matrix, scale: 'standard' | 'range', weights?: Float64Array): Scaling {
  const { mean, deviation, least, most } = columnStatistics(x, weights);
  if (scale === 'range') {
    return {
      center: least.map((low, at) => low / 2 + most[at] / 2),
      spread: least.map((low, at) => most[at] / 2 - low / 2),
    };
  }
  if (deviation.every(Number.isFinite)) return { center: mean, spread: deviation };
  throw new MaxMarginError('overflow', 'A column has values too large to standardise. Use the scale "range".');
}
