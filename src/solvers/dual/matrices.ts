import { MaxMarginError } from '../../core/errors.ts';
import { type Steps, untimed } from '../../core/steps.ts';
import type { Arena } from '../../engine/arena.ts';
import { largestValue, valueError } from '../../kernels/accuracy.ts';
import type { Atlas } from '../../kernels/atlas.ts';
import { Blocks } from '../../kernels/blocks.ts';
import type { PairFunction } from '../../kernels/custom.ts';
import { type Budget, Gram } from '../../kernels/gram.ts';
import { isPositive, type Kernel } from '../../kernels/kernel.ts';
import { Lists } from '../../kernels/lists.ts';
import { foldSome, Neighbourhood } from '../../kernels/neighbourhood.ts';
import type { Format } from '../../kernels/rows.ts';
import type { Formats } from '../../kernels/store.ts';
import type { Resources } from '../backend.ts';
import type { Task } from '../job.ts';

/** With this few points, or a tolerance this small, starting in float32 saves nothing. */
const FEW_POINTS = 128;
const FINE_TOLERANCE = 1e-5;
/** The share of the tolerance that one skipped term may be. Their sum is measured like any other error. */
const NEGLIGIBLE = 1e-3;

export interface Precisions extends Formats {
  rounded?: Format;
}

/** The quickest format that is likely to give the task its answer. */
function firstFormat({ kernel, tolerance }: Task, { exact, fast, rounded }: Precisions, points: number): Format {
  if (!fast || points <= FEW_POINTS || tolerance < FINE_TOLERANCE) return exact;
  const largest = largestValue(kernel, exact.rows.largestNorm);
  if (rounded && valueError(kernel, rounded) < 0.01 * tolerance * largest) return rounded;
  return valueError(kernel, fast) < 1e-3 * largest ? fast : exact;
}

/** A task's kernel matrix, in float32 for as long as that serves, and in float64 to check it. */
export class Matrices {
  /** The one that the solver works on. */
  gram: Gram;
  /** The error of one of its values, and of a float64 value. */
  error: number;
  readonly exactError: number;
  /** The largest |K|. */
  readonly largest: number;
  /** The greatest √K(x, x), or Infinity if the kernel may be indefinite. */
  readonly reach: number;
  readonly exact: Blocks;
  /** The next precision above the first. */
  readonly finer: Blocks;
  private readonly rows: Uint32Array;
  private readonly memory: Budget;
  private readonly neighbourhood?: Neighbourhood;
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
    const { exact, fast, rounded } = formats;
    const { team } = resources;
    const memory: Budget = { actual: resources.memory, planned: resources.plannedMemory };
    this.largest = checkedLargest(kernel, exact.rows.largestNorm);
    this.reach = isPositive(kernel) ? Math.sqrt(this.largest) : Infinity;
    this.exactError = valueError(kernel, exact);
    this.exact = new Blocks(team, arena, kernel, exact, exact.rows, custom);
    this.rows = arena.copy(Uint32Array, rows);
    this.memory = memory;
    if (atlas && kernel.type === 'rbf')
      this.neighbourhood = new Neighbourhood(atlas, kernel.gamma, NEGLIGIBLE * tolerance);
    const first = firstFormat(task, formats, rows.length);
    this.error = valueError(kernel, first);
    this.finer = first === rounded && fast ? new Blocks(team, arena, kernel, fast) : this.exact;
    this.hasMoreFits = task.fits.length > 1;
    this.gramArena = team.engine.arena();
    this.gram = new Gram(
      first === exact ? this.exact : new Blocks(team, arena, kernel, first),
      this.gramArena,
      this.rows,
      memory,
      this.neighbourhood,
    ).offerRows(this.hasMoreFits);
  }

  get isExact(): boolean {
    return this.gram.blocks === this.exact;
  }

  /** Goes over to float64, for this fit and all that follow. */
  raise(): void {
    this.release();
    const neighbourhood = this.neighbourhood?.withNegligible(this.neighbourhood.negligible / 1000);

    this.gram = new Gram(this.exact, this.gramArena, this.rows, this.memory, neighbourhood).offerRows(this.hasMoreFits);
    this.error = this.exactError;
  }

  /** Sets the sums of some points to K × coefficients, from nothing, leaving out no more than `allowed`. False if time ran out. */
  *recompute(
    points: Uint32Array,
    coefficients: Float64Array,
    sums: Float64Array,
    allowed: number,
    blocks: Blocks,
  ): Steps<boolean> {
    const arena = this.exact.team.engine.arena();
    try {
      const rows = arena.array(Uint32Array, coefficients.length);
      const amounts = arena.array(Float64Array, coefficients.length);
      const count = listNonZeros(coefficients, this.rows, rows, amounts);
      new Lists(blocks.team, arena).put(sums, points, arena.zeros(Float64Array, points.length));
      const neighbourhood = this.neighbourhood?.withNegligible(allowed / (count + 1));
      return yield* foldSome(blocks, neighbourhood, this.rows, points, rows.subarray(0, count), amounts, sums);
    } finally {
      arena.release();
    }
  }

  /** The point with the largest norm, whose sum has the largest error, from each of `size` runs of the variables. */
  sampleLargest(arena: Arena, variables: Uint32Array, pointOf: Uint32Array, size: number): Uint32Array {
    const { norms, count, lane } = this.exact.format.rows;
    const sizes = arena.view<Float64Array | Int32Array>(lane === 'float64' ? Float64Array : Int32Array, norms, count);
    const sample = arena.array(Uint32Array, size);
    for (let k = 0, last = -1; k < variables.length; k++) {
      const run = Math.floor((k * size) / variables.length);
      const point = pointOf[variables[k]];
      if (run > last || sizes[this.rows[point]] > sizes[this.rows[sample[run]]]) sample[run] = point;
      last = run;
    }
    return sample;
  }

  /** K(x, x) for each point. */
  diagonal(arena: Arena): Steps<Float64Array> {
    return untimed(this.exact.diagonal(arena, this.rows));
  }

  release(): void {
    this.gramArena.release();
  }
}

function listNonZeros(
  coefficients: Float64Array,
  rowOf: Uint32Array,
  rows: Uint32Array,
  amounts: Float64Array,
): number {
  let count = 0;
  for (let point = 0; point < coefficients.length; point++) {
    if (coefficients[point] === 0) continue;
    rows[count] = rowOf[point];
    amounts[count++] = coefficients[point];
  }
  return count;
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
