import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { eachRow } from '../data/each-row.ts';
import { type DenseMatrix, isSparse, type Matrix, type SparseMatrix } from '../data/features.ts';
import type { Scaling } from './types.ts';

/** Weighted moments and extremes of one column. */
export interface Statistics {
  mean: number;
  /** The sum of weight × (value − mean)². */
  squares: number;
  weight: number;
  least: number;
  most: number;
}

/** Of the values that are not NaN and have a weight above 0. */
export function statisticsOf(values: Float64Array, weights?: Float64Array): Statistics {
  let sum = 0;
  let total = 0;
  let squares = 0;
  let least = Infinity;
  let most = -Infinity;
  for (let at = 0; at < values.length; at++) {
    const weight = weights ? weights[at] : 1;
    if (weight === 0 || Number.isNaN(values[at])) continue;
    sum += weight * values[at];
    total += weight;
    if (values[at] < least) least = values[at];
    if (values[at] > most) most = values[at];
  }
  const mean = sum / total;
  for (let at = 0; at < values.length; at++) {
    const deviation = values[at] - mean;
    if (!Number.isNaN(deviation)) squares += (weights ? weights[at] : 1) * deviation * deviation;
  }
  return { mean, squares, weight: total, least, most };
}

export function deviationOf({ squares, weight }: Statistics): number {
  return Math.sqrt(squares / weight);
}

/** The centre and the spread of a column, which `subject` names in a message. */
export function scaleOf(
  { mean, squares, weight, least, most }: Statistics,
  scale: 'standard' | 'range',
  subject: string,
): [number, number] {
  if (!(least < most)) return [0, 0];
  const [center, spread] =
    scale === 'range' ? [least / 2 + most / 2, most / 2 - least / 2] : [mean, Math.sqrt(squares / weight)];
  if (Number.isFinite(mean) && Number.isFinite(spread) && spread > 0) return [center, spread];
  throw new MaxMarginError('overflow', `The numbers in ${subject} are too extreme to scale. Use another unit.`);
}

export function* fitScaling(x: Matrix, scale: 'standard' | 'range', weights?: Float64Array): Steps<Scaling> {
  const scaling = { center: new Float64Array(x.columns), spread: new Float64Array(x.columns) };
  const visit = (column: number, statistics: Statistics): void => {
    [scaling.center[column], scaling.spread[column]] = scaleOf(statistics, scale, `column ${column + 1}`);
  };
  yield* isSparse(x) ? visitSparse(x, weights, visit) : visitDense(x, weights, visit);
  return scaling;
}

type Visit = (column: number, statistics: Statistics) => void;

function visitDense(
  { values, rows, columns }: DenseMatrix,
  weights: Float64Array | undefined,
  visit: Visit,
): Steps<void> {
  const cells = new Float64Array(rows);
  return eachRow(columns, rows, (column) => {
    for (let row = 0; row < rows; row++) cells[row] = values[row * columns + column];
    visit(column, statisticsOf(cells, weights));
  });
}

/** Sorts the entries by column. Each column ends in one 0, which has the weight of all the rows that leave it out. */
function* visitSparse(x: SparseMatrix, rowWeights: Float64Array | undefined, visit: Visit): Steps<void> {
  const starts = new Int32Array(x.columns + 1);
  yield* eachRow(x.rows, x.values.length / x.rows, (row) => {
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) starts[x.indices[at] + 1]++;
  });
  for (let column = 0; column < x.columns; column++)
    starts[column + 1] += starts[column] + Math.sign(starts[column + 1]);
  const [values, weights] = [new Float64Array(starts[x.columns]), new Float64Array(starts[x.columns])];
  const next = starts.slice();
  let total = 0;
  yield* eachRow(x.rows, x.values.length / x.rows, (row) => {
    const weight = rowWeights ? rowWeights[row] : 1;
    total += weight;
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) {
      const to = next[x.indices[at]]++;
      values[to] = x.values[at];
      weights[to] = weight;
    }
  });
  yield* eachRow(x.columns, x.values.length / x.columns, (column) => {
    if (starts[column] === starts[column + 1]) return;
    const own = weights.subarray(starts[column], starts[column + 1]);
    own[own.length - 1] = total - own.reduce((sum, weight) => sum + weight);
    visit(column, statisticsOf(values.subarray(starts[column], starts[column + 1]), own));
  });
}
