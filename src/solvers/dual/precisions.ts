import { MaxMarginError } from '../../core/errors.ts';
import { type Steps, untimed } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import { Lists } from '../../engine/memory/lists.ts';
import { largestValue, valueError } from '../../kernels/accuracy.ts';
import { type Budget, Gram, SMALL_GRAM } from '../../kernels/cpu/cpu-matrix.ts';
import type { Atlas } from '../../kernels/cpu/kd-tree.ts';
import { foldSome, Neighbourhood } from '../../kernels/cpu/neighbourhood.ts';
import { foldMutual } from '../../kernels/cpu/symmetric.ts';
import { Blocks } from '../../kernels/evaluation/blocks.ts';
import type { PairFunction } from '../../kernels/evaluation/custom.ts';
import { isPositive, type Kernel } from '../../kernels/kernel.ts';
import type { Formats } from '../../kernels/packing/data.ts';
import { type Format, padded, type Rows } from '../../kernels/rows.ts';
import type { Resources } from '../backend.ts';
import type { Task } from '../job.ts';

/** With this few points, or a tolerance this small, starting in float32 saves nothing. */
const FEW_POINTS = 128;
const FINE_TOLERANCE = 1e-5;
/** The share of the tolerance that one skipped term may be. Their sum is measured like any other error. */
const NEGLIGIBLE = 1e-3;

/** With fewer columns than these, the products are a smaller subproblem of a kernel value's cost, or too small a subproblem. */
const LONG_ROW = 130;
const SHORT_ROW = 20;
/** With fewer support vectors, symmetry saves too little. */
const FEW_VECTORS = 512;

/** How many large coefficients have their terms checked. One that stands for many equal rows can outweigh all others. */
const HEAVY = 16;

export interface Precisions extends Formats {
  rounded?: Format;
}

/** The formats worth using for the task, from the quickest that is likely to give its answer up to float64. */
function ladderOf(task: Task, { exact, fast, rounded }: Precisions, points: number): Format[] {
  const { kernel, tolerance } = task;
  if (!fast || points <= FEW_POINTS || tolerance < FINE_TOLERANCE) return [exact];
  const largest = largestValue(kernel, exact.rows.largestNorm);
  const ladder = valueError(kernel, fast) < 1e-3 * largest ? [fast, exact] : [exact];
  const isFineEnough = rounded && valueError(kernel, rounded) < 0.02 * tolerance * largest;
  return isFineEnough && gainsByRounding(task, exact.rows, points) ? [rounded, ...ladder] : ladder;
}

/** On short rows 16 bits save a little on each value, which must pay for recomputing the sums at the end of each fit. */
export function gainsByRounding({ fits }: Task, { storage, lane, words }: Rows, points: number): boolean {
  if (storage !== 'dense' || lane !== 'float64') return false;
  return words >= LONG_ROW || (words >= SHORT_ROW && points > 2 * SMALL_GRAM && fits.length === 1);
}

/** A task's kernel matrix, in the quickest format that serves, and in float64 to check it. */
export class Matrices {
  /** The one that the solver works on. */
  gram: Gram;
  /** The error of one of its values, and of a float64 value. */
  error = 0;
  readonly exactError: number;
  /** The largest |K|. */
  readonly largest: number;
  /** The greatest √K(x, x), or Infinity if the kernel may be indefinite. */
  readonly reach: number;
  readonly exact: Blocks;
  /** The solver's precision, and then each finer one. */
  private readonly ladder: Blocks[];
  private readonly rows: Uint32Array;
  private readonly memory: Budget;
  private neighbourhood?: Neighbourhood;
  private readonly hasMoreFits: boolean;
  private readonly gramArena: Arena;

  constructor(
    arena: Arena,
    resources: Resources,
    task: Task,
    formats: Precisions,
    rows: Uint32Array,
    atlas?: Atlas,
    custom?: PairFunction,
  ) {
    const { kernel, tolerance } = task;
    const { exact } = formats;
    const { pool } = resources;
    const memory: Budget = { actual: resources.memory, planned: resources.plannedMemory };
    this.largest = checkedLargest(kernel, exact.rows.largestNorm);
    this.reach = isPositive(kernel) ? Math.sqrt(this.largest) : Infinity;
    this.exactError = valueError(kernel, exact);
    this.exact = new Blocks(pool, arena, kernel, exact, exact.rows, custom);
    this.rows = arena.copy(Uint32Array, rows);
    this.memory = memory;
    if (atlas && kernel.type === 'rbf')
      this.neighbourhood = new Neighbourhood(atlas, kernel.gamma, NEGLIGIBLE * tolerance);
    this.ladder = ladderOf(task, formats, rows.length).map((format) =>
      format === exact ? this.exact : new Blocks(pool, arena, kernel, format),
    );
    this.hasMoreFits = task.fits.length > 1;
    this.gramArena = pool.engine.arena();
    this.gram = this.open();
  }

  get isExact(): boolean {
    return this.ladder.length === 1;
  }

  /** The next precision above the solver's. */
  get finer(): Blocks {
    return this.ladder[1] ?? this.exact;
  }

  /** Goes over to the next precision, for this fit and all that follow. */
  raise(): void {
    this.release();
    this.ladder.shift();
    if (this.isExact) this.neighbourhood = this.neighbourhood?.withNegligible(this.neighbourhood.negligible / 1000);
    this.gram = this.open();
  }

  private open(): Gram {
    const [blocks] = this.ladder;
    this.error = valueError(blocks.kernel, blocks.format);
    return new Gram(blocks, this.gramArena, this.rows, this.memory, this.neighbourhood).offerRows(this.hasMoreFits);
  }

  /** Sets the sums of some points to K × coefficients, from nothing, leaving out no more than `allowed`. False if time ran out. */
  *recompute(
    points: Uint32Array,
    coefficients: Float64Array,
    sums: Float64Array,
    allowed: number,
    blocks: Blocks,
  ): Steps<boolean> {
    const arena = this.exact.pool.engine.arena();
    try {
      const lists = new Lists(blocks.pool, arena);
      const support = listWhere(arena, sequence(coefficients.length), coefficients, true);
      const [rows, amounts] = [lists.pickIds(this.rows, support), lists.pick(coefficients, support)];
      const neighbourhood = this.neighbourhood?.withNegligible(allowed / (support.length + 1));
      lists.put(sums, points, arena.zeros(Float64Array, points.length));
      const others = listWhere(arena, points, coefficients, false);
      const hasSupport = support.length > FEW_VECTORS && points.length - others.length === support.length;
      if (!hasSupport || neighbourhood || !blocks.isSymmetric)
        return yield* foldSome(blocks, neighbourhood, this.rows, points, rows, amounts, sums);
      const theirs = lists.pick(sums, support);
      if (!(yield* foldMutual(blocks, rows, amounts, theirs))) return false;
      lists.put(sums, support, theirs);
      return yield* foldSome(blocks, undefined, this.rows, others, rows, amounts, sums);
    } finally {
      arena.release();
    }
  }

  /**
   * About `size` of the points, among which the largest error of a sum is likely to be: those with the largest norms,
   * and those where the terms of the largest coefficients are furthest off. Undefined if time ran out.
   */
  *suspects(
    arena: Arena,
    points: Uint32Array,
    coefficients: Float64Array,
    size: number,
  ): Steps<Uint32Array | undefined> {
    if (points.length <= size) return points;
    const blocks = this.ladder[0];
    const lists = new Lists(blocks.pool, arena);
    const rows = lists.pickIds(this.rows, points);
    const { norms, count, lane } = this.exact.format.rows;
    const sizes = arena.view<Float64Array | Int32Array>(lane === 'float64' ? Float64Array : Int32Array, norms, count);
    const heavy = peaks(coefficients, HEAVY);
    const theirRows = arena.copy(
      Uint32Array,
      heavy.map((point) => this.rows[point]),
    );
    const amounts = arena.copy(
      Float64Array,
      Array.from(heavy, (point) => coefficients[point]),
    );
    const errors = arena.zeros(Float64Array, padded(points.length)).subarray(0, points.length);
    if (!(yield* blocks.fold(rows, theirRows, amounts, errors))) return undefined;
    amounts.set(amounts.map((amount) => -amount));
    if (!(yield* this.exact.fold(rows, theirRows, amounts, errors))) return undefined;
    const places = [
      ...peaks(
        new Float64Array(rows).map((row) => sizes[row]),
        size / 2,
      ),
      ...peaks(errors, size / 2),
    ];
    return lists.pickIds(points, arena.copy(Uint32Array, [...new Set(places)]));
  }

  /** K(x, x) for each point. */
  diagonal(arena: Arena): Steps<Float64Array> {
    return untimed(this.exact.diagonal(arena, this.rows));
  }

  release(): void {
    this.gramArena.release();
  }
}

/** The place of the largest size in each of `runs` interleaved runs of the values. */
function peaks(values: Float64Array, runs: number): Uint32Array {
  const places = new Uint32Array(Math.min(runs, values.length)).map((_, run) => run);
  for (let k = runs; k < values.length; k++) {
    if (Math.abs(values[k]) > Math.abs(values[places[k % runs]])) places[k % runs] = k;
  }
  return places;
}

/** Those of the points that have a coefficient, or those that have none. */
function listWhere(arena: Arena, points: ArrayLike<number>, coefficients: Float64Array, has: boolean): Uint32Array {
  const list = arena.array(Uint32Array, points.length);
  let count = 0;
  for (let k = 0; k < points.length; k++) if ((coefficients[points[k]] !== 0) === has) list[count++] = points[k];
  return list.subarray(0, count);
}

function checkedLargest(kernel: Kernel, norm: number): number {
  const largest = largestValue(kernel, norm);
  if (largest < 1e140) return largest;
  const cure = kernel.type === 'polynomial' ? 'Scale the data, or lower the degree or gamma.' : 'Scale the data.';
  throw new MaxMarginError(
    'overflow',
    `The ${kernel.type} kernel overflows on this data: its values are too large for double precision. ${cure}`,
  );
}
