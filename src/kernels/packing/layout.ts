import { isSparse, type Matrix } from '../../data/features.ts';
import { SPARSE_BELOW } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';

/** The lanes that hold rows without loss, from the quickest to the most general. */
export const EXACT_LANES = ['binary', 'int16', 'float64'] as const;
export type ExactLane = (typeof EXACT_LANES)[number];

/** How numeric rows are packed for one kernel. Two sets of rows can be compared when they share a layout. */
export interface Layout {
  lane: ExactLane;
  sparse: boolean;
  /** Whether rows are scaled to length 1. */
  unit: boolean;
  /** When present, rows are multiplied by this and rounded to whole numbers. */
  scale?: number;
  /** Whether a row's norm is Σ |x| rather than Σ x². */
  absolute: boolean;
  /** Packed columns. Where rows may come that are wider than the first, the last stands for all unknown columns. */
  width: number;
  knownColumns: number;
  /** Each known column's packed column, or −1 when it is left out. When absent, each keeps its place. */
  packedColumn?: Int32Array;
  /** Subtracted from each packed column, since ‖x‖² + ‖z‖² − 2 x·z loses its digits far from the origin. */
  centre: Float64Array;
  /** The packed columns whose centre is not 0, and then the width. */
  centred: Int32Array;
}

export interface LayoutOptions {
  /** Centres the linear kernel too, which changes only the bias when the coefficients sum to 0. */
  centreLinear?: boolean;
  /** Whether other rows will be packed in this layout. */
  open?: boolean;
  /** The quickest lane to consider. */
  lane?: ExactLane;
}

/** Up to this width, columns of zeros are not worth leaving out, and so a sample of the rows tells enough. */
const NARROW = 2048;
const SAMPLE_ROWS = 512;

class Survey {
  rows = 0;
  entries = 0;
  largest = 0;
  whole = true;
  binary = true;
  readonly counts: Int32Array;
  readonly sums: Float64Array;

  constructor(x: Matrix) {
    this.counts = new Int32Array(x.columns);
    this.sums = new Float64Array(x.columns);
    this.rows = x.columns > NARROW ? x.rows : Math.min(x.rows, SAMPLE_ROWS);
    for (let k = 0; k < this.rows; k++) {
      // The golden ratio avoids any period in the order of the rows.
      const row = this.rows === x.rows ? k : Math.floor(((k * 0.618034) % 1) * x.rows);
      if (isSparse(x)) this.add(x.values, x.indices, x.offsets[row], x.offsets[row + 1]);
      else this.add(x.values, undefined, row * x.columns, (row + 1) * x.columns);
    }
  }

  private add(values: Matrix['values'], indices: Int32Array | undefined, from: number, to: number): void {
    for (let at = from; at < to; at++) {
      const value = values[at];
      if (value === 0) continue;
      const column = indices ? indices[at] : at - from;
      this.counts[column]++;
      this.sums[column] += value;
      this.entries++;
      if (value !== 1) this.binary = false;
      if (Math.floor(value) !== value) this.whole = false;
      if (Math.abs(value) > this.largest) this.largest = Math.abs(value);
    }
  }
}

function chooseLane({ binary, whole, entries, rows }: Survey, columns: number, quickest: ExactLane): ExactLane {
  if (quickest === 'binary' && binary && columns <= NARROW && entries < 64 * rows) return 'binary';
  return quickest !== 'float64' && whole && columns <= 4 * NARROW ? 'int16' : 'float64';
}

/** Its arrays lie in the arena. Rows that the sample missed may not fit its lane. */
export function chooseLayout(arena: Arena, kernel: Kernel, x: Matrix, options: LayoutOptions = {}): Layout {
  const survey = new Survey(x);
  const { counts, sums, rows } = survey;
  const unit = kernel.type === 'cosine' || kernel.type === 'spectrum';
  const absolute = kernel.type === 'laplacian';
  const lane = chooseLane(survey, x.columns, unit || absolute ? 'float64' : (options.lane ?? 'binary'));
  // Distances between integers are exact anywhere, as long as the norms fit.
  const isExact =
    lane === 'binary' ||
    (lane === 'int16' && isDistanceKernel(kernel) && survey.largest ** 2 * survey.entries < 2 ** 26 * rows);
  const shifts = !isExact && (isDistanceKernel(kernel) || (kernel.type === 'linear' && options.centreLinear));
  const packedColumn = arena.array(Int32Array, x.columns);
  const centred: number[] = [];
  const centres: number[] = [];
  let width = 0;
  let { entries } = survey;
  for (let column = 0; column < x.columns; column++) {
    packedColumn[column] = counts[column] > 0 || x.columns <= NARROW ? width++ : -1;
    // A column that is mostly zeros has a mean below its spread already, and stays sparse.
    if (!shifts || 2 * counts[column] <= rows) continue;
    centred.push(width - 1);
    centres.push(survey.whole ? Math.round(sums[column] / rows) : sums[column] / rows);
    entries += rows - counts[column];
  }
  if (options.open || width === 0) width++;
  const centre = arena.zeros(Float64Array, width);
  for (let k = 0; k < centred.length; k++) centre[centred[k]] = centres[k];
  // Only dense rows can be subtracted directly, which values of this size may need.
  const needsDifferences = isDistanceKernel(kernel) && survey.largest > 1e6 && width <= NARROW;
  const sparse = lane === 'binary' || (!needsDifferences && entries < SPARSE_BELOW[lane] * rows * width);
  return {
    lane,
    sparse,
    unit,
    absolute,
    width,
    knownColumns: x.columns,
    packedColumn: x.columns > NARROW ? packedColumn : undefined,
    centre,
    centred: arena.copy(Int32Array, [...centred, width]),
  };
}

/** What is subtracted from each of the given columns. */
export function centreByColumn({ knownColumns, packedColumn, centre }: Layout): Float64Array {
  const byColumn = new Float64Array(knownColumns);
  for (let column = 0; column < knownColumns; column++) {
    const packed = packedColumn ? packedColumn[column] : column;
    // Zeros that are never written take no memory.
    if (packed >= 0 && centre[packed]) byColumn[column] = centre[packed];
  }
  return byColumn;
}
