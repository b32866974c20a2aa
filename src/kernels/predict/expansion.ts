import { finishSteps, type Steps } from '../../core/steps.ts';
import {
  type Features,
  isSparse,
  isTexts,
  rowCount,
  type SparseMatrix,
  selectRows,
  sequence,
} from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { padded } from '../../engine/memory/arena.ts';
import { Kept } from '../../engine/memory/keep.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import type { Trace } from '../../engine/trace.ts';
import { pairFunction } from '../evaluation/custom.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import { PackedMatrix } from '../evaluation/packed-matrix.ts';
import type { Kernel } from '../kernel.ts';
import { packLike } from '../packing/data.ts';
import { countSubstrings } from '../packing/spectrum.ts';
import { Projection } from './projection.ts';
import { type SingleRow, singleRow } from './single-row.ts';
import { type Context, type Stage, signStage, valueStages } from './stages.ts';

export interface Support {
  /** Each once, as the kernel saw it in training. With a precomputed kernel they have no columns. */
  vectors: Features;
  /** Their row numbers in the training data, from 0. */
  rows: Int32Array;
  /** A row for each function and a column for each support vector. */
  coefficients: SparseMatrix;
}

/** The most memory to spend on making single rows quick. */
const PACKED_BYTES = 2 ** 26;
const VALUES_IN_A_BATCH = 2 ** 20;
/** Fewer rows than this do not pay for a rough copy of the support vectors. */
const FEW_ROWS = 64;
/** A whole tile of subsequence values among longer texts would put off a pause for too long. */
const LONG_TEXT = 250;

interface Packed extends Omit<Context, 'pool'> {
  /** As suits the support vectors, and, once a row has needed it, as floats for the rows that are not whole numbers. */
  stages: (Stage & { single?: SingleRow })[];
  /** Null once it is known that there is none. */
  signs?: Stage | null;
}

/** Functions of the form Σ coefficient × K(support vector, ·). A row's result never depends on the rows beside it. */
export class Expansion {
  readonly kernel: Kernel;
  readonly support: Support;
  private readonly outputs: number;
  /** Whether to use float64 even where float32 is within the tolerance. */
  private readonly exact: boolean;
  private readonly kept: Kept<Packed>;

  constructor(kernel: Kernel, support: Support, exact = false) {
    const { vectors, rows, coefficients } = support;
    this.kernel = kernel;
    this.support = support;
    this.exact = exact;
    this.outputs = coefficients.rows;
    this.kept = new Kept((arena) => {
      const ids = kernel.type === 'precomputed' ? rows : sequence(rows.length);
      const isSlow = kernel.type === 'subsequence' && (vectors as string[]).some(({ length }) => length > LONG_TEXT);
      const projection = new Projection(arena, ids, coefficients, isSlow ? 1 : undefined);
      return { arena, kernel, vectors, projection, stages: [] };
    });
  }

  /**
   * The value of every function for each row in turn. With `biases`, a value may be rough, but plus its bias has the
   * right sign.
   */
  *evaluate(x: Features, threads?: number, biases?: Float64Array, trace?: Trace): Steps<Float64Array> {
    const { outputs } = this;
    const count = rowCount(x);
    const results = new Float64Array(count * outputs);
    const pool = new ThreadPool(currentEngine(), threads, trace);
    const packed = this.kept.enter();
    try {
      if (packed.projection.rows.length === 0) return results;
      const { vocabulary } = (yield* this.stage(pool, packed, 0)).basis;
      const { kernel } = packed;
      if (count === 1) {
        const row =
          kernel.type === 'spectrum' && vocabulary
            ? countSubstrings(x as string[], kernel.length, vocabulary, false)
            : x;
        const sums = !isTexts(row) && this.evaluateRow(row.values, isSparse(row) ? row.indices : undefined);
        if (sums) return sums.slice();
      }
      const usesSigns = biases && count >= FEW_ROWS;
      if (usesSigns && packed.signs === undefined)
        packed.signs = (yield* signStage({ ...packed, pool }, packed.stages)) ?? null;
      const valuesInRow = isTexts(x) ? 256 : isSparse(x) ? x.values.length / count : x.columns;
      const batch = padded(Math.max(64 * pool.threads, VALUES_IN_A_BATCH / (valuesInRow + outputs + 8)));
      for (let from = 0; from < count; from += batch) {
        const to = Math.min(count, from + batch);
        yield* this.evaluateBatch(
          pool,
          packed,
          x,
          from,
          to,
          results.subarray(from * outputs),
          0,
          usesSigns ? biases : undefined,
        );
        if (to < count) yield { fraction: to / count };
      }
    } finally {
      this.kept.leave();
    }
    return results;
  }

  /** The same for one row of numbers, or undefined if it needs a batch. The values last until the next call. */
  evaluateRow(values: ArrayLike<number>, indices?: Int32Array): Float64Array | undefined {
    const packed = this.kept.enter();
    try {
      for (let at = 0; ; at++) {
        let stage = packed.stages[at];
        if (!stage?.single) {
          const pool = new ThreadPool(currentEngine(), 1);
          stage = finishSteps(this.stage(pool, packed, at));
          if (!PackedMatrix.suits({ ...packed, ...stage }, stage.format.rows.count, PACKED_BYTES)) return undefined;
          stage.single = singleRow({ ...packed, pool }, stage);
        }
        const sums = stage.single(values, indices);
        if (sums || stage.format.rows.lane === 'float64') return sums;
      }
    } finally {
      this.kept.leave();
    }
  }

  private *stage(pool: ThreadPool, packed: Packed, at: number): Steps<Stage> {
    const { stages } = packed;
    const made = stages[at] ? [] : yield* valueStages({ ...packed, pool }, at ? 'float64' : 'binary', this.exact);
    // Another call may have made them meanwhile.
    if (!stages[at]) stages.push(...made);
    return stages[at];
  }

  /** Does the rows that one stage can, and hands the others to the next. */
  private *evaluateBatch(
    pool: ThreadPool,
    packed: Packed,
    x: Features,
    from: number,
    to: number,
    results: Float64Array,
    at: number,
    biases?: Float64Array,
  ): Steps<void> {
    const { kernel, projection } = packed;
    const { outputs } = this;
    const { basis, format, norm, band } = (biases && packed.signs) || (yield* this.stage(pool, packed, at++));
    const place = (values: Float64Array, rows: number[]): void => {
      if (rows.length === to - from) results.set(values);
      else putRows(results, rows, values, outputs);
    };
    const [taken, left]: number[][] = [[], []];
    const arena = pool.engine.arena();
    try {
      const { fast, exact, norms } = yield* packLike(pool, arena, kernel, basis, x, from, to);
      const points = format.valueBytes === 4 ? fast : exact;
      sortRows(to - from, norms, points ? norm : -1, taken, left);
      if (points && taken.length > 0) {
        const evaluator = new Evaluator(
          pool,
          arena,
          kernel,
          format,
          points.rows,
          pairFunction(kernel, packed.vectors, x, from),
        );
        const name = `${band ? 'signs' : 'values'} in ${format.rows.lane}`;
        place(yield* pool.traced(name, taken.length, projection.apply(arena, evaluator, taken)), taken);
      }
    } finally {
      arena.release();
    }
    if (band && biases) listUnclear(results, taken, biases, band, left);
    if (left.length === 0) return;
    const theirs = new Float64Array(left.length * outputs);
    const rows = selectRows(
      x,
      left.sort((a, b) => a - b).map((k) => from + k),
    );
    yield* this.evaluateBatch(pool, packed, rows, 0, left.length, theirs, at);
    place(theirs, left);
  }
}

function sortRows(
  count: number,
  norms: Float64Array | undefined,
  most: number,
  within: number[],
  beyond: number[],
): void {
  for (let row = 0; row < count; row++) ((norms ? norms[row] : 1) <= most ? within : beyond).push(row);
}

/** Writes the k-th row of `values`, which has `width` of them, as row rows[k] of the results. */
export function putRows(results: Float64Array, rows: number[], values: Float64Array, width: number): void {
  for (const [k, row] of rows.entries()) results.set(values.subarray(k * width, (k + 1) * width), row * width);
}

/** Lists those of the rows that have a value, with its bias, within `band` of 0. */
export function listUnclear(
  values: Float64Array,
  rows: number[],
  biases: Float64Array,
  band: number,
  list: number[],
): void {
  for (const row of rows) {
    let f = 0;
    while (f < biases.length && Math.abs(values[row * biases.length + f] + biases[f]) > band) f++;
    if (f < biases.length) list.push(row);
  }
}
