import { isSparse, type Matrix } from '../data/features.ts';
import { isDistanceKernel, type Kernel } from './kernel.ts';

/** How numeric rows are packed for one kernel. Two sets of rows can be compared when they share a space. */
export interface Space {
  sparse: boolean;
  /** Whole numbers, packed two to a lane. Their products are exact, and twice as fast. */
  integer: boolean;
  /** Packed columns. Where rows may come that are wider than the first, the last stands for all unknown columns. */
  width: number;
  /** Each column's packed column, or −1 when it is unknown. */
  packedColumn: Int32Array;
  /** Subtracted from each packed column, since ‖x‖² + ‖z‖² − 2 x·z loses its digits far from the origin. */
  centre: Float64Array;
  /** The packed columns whose centre is not 0. */
  centred: Int32Array;
  /** Whether rows are scaled to length 1. */
  unit: boolean;
  /** Whether a row's norm is Σ |x| rather than Σ x². */
  absolute: boolean;
  /** At least the non-zeros of the first rows, once centred. */
  entries: number;
}

export interface SpaceOptions {
  /** Centres the linear kernel too, which changes only the bias when the coefficients sum to 0. */
  centreLinear?: boolean;
  /** Whether other rows will be packed in this space. */
  open?: boolean;
  integer?: boolean;
}

/** Streaming a sparse row costs more for each value. Integers lose their pairing too. */
const SPARSE_BELOW = { float: 0.6, integer: 0.35 };
/** Up to this width, columns of zeros are not worth leaving out. */
const NARROW = 2048;

interface Columns {
  counts: Int32Array;
  sums: Float64Array;
  whole: boolean;
  largest: number;
}

function surveyColumns(x: Matrix): Columns {
  const { values, columns } = x;
  const indices = isSparse(x) ? x.indices : undefined;
  const [start, end] = isSparse(x) ? [x.offsets[0], x.offsets[x.rows]] : [0, x.rows * columns];
  const counts = new Int32Array(columns);
  const sums = new Float64Array(columns);
  let whole = true;
  let largest = 0;
  for (let at = start, next = 0; at < end; at++) {
    const column = indices ? indices[at] : next;
    if (++next === columns) next = 0;
    const value = values[at];
    if (value === 0) continue;
    counts[column]++;
    sums[column] += value;
    if (whole && Math.floor(value) !== value) whole = false;
    if (Math.abs(value) > largest) largest = Math.abs(value);
  }
  return { counts, sums, whole, largest };
}

export function fitSpace(kernel: Kernel, x: Matrix, options: SpaceOptions = {}): Space {
  const { counts, sums, whole, largest } = surveyColumns(x);
  const unit = kernel.type === 'cosine' || kernel.type === 'spectrum';
  const absolute = kernel.type === 'laplacian';
  const integer = whole && !unit && !absolute && options.integer !== false;
  const shifts = isDistanceKernel(kernel) || (kernel.type === 'linear' && options.centreLinear);
  const packedColumn = new Int32Array(x.columns);
  const centres: [column: number, centre: number][] = [];
  let width = 0;
  let entries = 0;
  for (let column = 0; column < x.columns; column++) {
    const count = counts[column];
    packedColumn[column] = count > 0 || x.columns <= NARROW ? width++ : -1;
    // A column that is mostly zeros has a mean below its spread already, and stays sparse.
    const mean = shifts && 2 * count > x.rows ? sums[column] / x.rows : 0;
    const centre = whole ? Math.round(mean) : mean;
    if (centre !== 0) centres.push([width - 1, centre]);
    entries += centre !== 0 ? x.rows : count;
  }
  if (options.open || width === 0) width++;
  const centre = new Float64Array(width);
  for (const [column, value] of centres) centre[column] = value;
  // Only dense rows can be subtracted directly, which values of this size may need.
  const needsDifferences = isDistanceKernel(kernel) && largest > 1e6 && width <= NARROW;
  const sparse = !needsDifferences && entries < SPARSE_BELOW[integer ? 'integer' : 'float'] * x.rows * width;
  const centred = Int32Array.from(centres, ([column]) => column);
  return { sparse, integer, width, packedColumn, centre, centred, unit, absolute, entries };
}
