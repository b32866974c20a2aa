import { MaxMarginError } from '../../core/errors.ts';
import { mean } from '../../core/statistics.ts';
import { finishSteps, type Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import { denseTimes, sparseTimes } from '../../engine/costs.ts';
import { padded } from '../../engine/memory/arena.ts';
import type { Blocks } from '../../kernels/evaluation/blocks.ts';
import { isDistanceKernel } from '../../kernels/kernel.ts';
import { addScaled, type Design, dot, RowDesign, type Workspace } from '../primal/design.ts';
import { denseRows, type StoredRows, vectorWidth } from '../primal/pack.ts';

/** How the kernel is evaluated: on the rows, and among the landmarks, where it must be exact. */
export interface Kernels {
  blocks: Blocks;
  exact: Blocks;
  /** The rounding error of a value from `blocks`. */
  error: number;
}

/** Rows whose kernel values are held at a time. */
const SLAB = 128;
/** The Hessian may leave out the values of a distance kernel that are below this. */
const NEGLIGIBLE = 1e-5;
const MULTIPLIED_AT_A_TIME = 1 << 15;

function asIds(rows: Int32Array): Uint32Array {
  return new Uint32Array(rows.buffer, rows.byteOffset, rows.length);
}

/**
 * The design of f(x) = Σ wⱼ K(landmarkⱼ, x) + bias. Its rows are kernel values, computed again for every pass, and its
 * regulariser R is the kernel among the landmarks.
 */
export class LandmarkDesign implements Design {
  readonly width: number;
  readonly biasAt: number;
  readonly landmarks: Int32Array;
  /** About what a row's kernel values cost. */
  readonly rowNanoseconds: number;
  /** About what a row's outer product costs. */
  outerNanoseconds: number;
  /** Present when most kernel values are negligible: for each row of a slab, the columns of the others. */
  private columns?: Int32Array;
  /** R, `width` × `width`. */
  private readonly regulariser: Float64Array;
  private readonly kernels: Kernels;
  private readonly workspace: Workspace;
  private readonly regulariserRows: RowDesign<StoredRows>;
  private readonly slab: RowDesign<StoredRows>;
  private readonly slabValues: Float64Array;
  /** Where the kernel writes each row of a slab. */
  private readonly targets: Uint32Array;
  /** 0, 1, 2 … */
  private readonly numbers: Int32Array;
  private readonly sums: Float64Array;

  constructor(kernels: Kernels, landmarks: Int32Array, workspace: Workspace) {
    const { arena } = workspace;
    const count = landmarks.length;
    this.kernels = kernels;
    this.workspace = workspace;
    this.biasAt = count;
    this.rowNanoseconds = count * (kernels.blocks.nanoseconds + 1);
    this.width = vectorWidth(count);
    this.outerNanoseconds = denseTimes(this.width).outerNanoseconds;
    this.landmarks = arena.copy(Int32Array, landmarks);
    this.regulariser = arena.zeros(Float64Array, this.width ** 2);
    this.regulariserRows = new RowDesign(denseRows(this.regulariser, count, arena), workspace);
    this.slabValues = arena.zeros(Float64Array, SLAB * this.width);
    this.slab = new RowDesign(denseRows(this.slabValues, count, arena), workspace);
    this.targets = arena.array(Uint32Array, SLAB).fill(0);
    for (let k = 0; k < SLAB; k++) this.targets[k] = arena.bytes(8 * padded(count));
    this.numbers = arena.copy(Int32Array, sequence(Math.max(SLAB, this.width)));
    this.sums = arena.array(Float64Array, Math.max(MULTIPLIED_AT_A_TIME, padded(this.width)));
  }

  get isSparse(): boolean {
    return this.columns !== undefined;
  }

  /** Computes R. A ridge the size of the kernel's rounding keeps landmarks that are nearly equal from cancelling. */
  *prepare(): Steps<void> {
    const { landmarks, regulariser, width, kernels } = this;
    for (let first = 0; first < landmarks.length; first += SLAB) {
      yield* this.evaluate(kernels.exact, landmarks.subarray(first, first + SLAB), regulariser.subarray(first * width));
    }
    for (let k = 0; k < landmarks.length; k++) {
      regulariser[k * (width + 1)] += kernels.error + 1e-11 * Math.abs(regulariser[k * (width + 1)]);
    }
    if (!isDistanceKernel(kernels.exact.kernel)) return;
    const pairs = pairsAbove(regulariser, landmarks.length, width, NEGLIGIBLE);
    const sparse = width + sparseTimes(0, pairs).outerNanoseconds;
    if (2 * sparse > this.outerNanoseconds) return;
    this.outerNanoseconds = sparse;
    this.columns = this.workspace.arena.array(Int32Array, SLAB * (width + 1));
  }

  *multiply(rows: Int32Array, vector: Float64Array, out: Float64Array): Steps<void> {
    for (let first = 0; first < rows.length; first += MULTIPLIED_AT_A_TIME) {
      const points = asIds(rows.subarray(first, first + MULTIPLIED_AT_A_TIME));
      const sums = this.sums.subarray(0, points.length).fill(vector[this.biasAt]);
      yield* this.kernels.blocks.addProduct(points, asIds(this.landmarks), vector, sums);
      out.set(sums, first);
      yield;
    }
  }

  *accumulate(rows: Int32Array, factors: Float64Array, sum: Float64Array, probe?: Float64Array): Steps<void> {
    if (probe) return yield* this.bySlabs(rows, factors, (list, part) => this.slab.accumulate(list, part, sum, probe));
    const sums = this.sums.subarray(0, this.biasAt);
    sums.set(sum.subarray(0, this.biasAt));
    yield* this.kernels.blocks.addProduct(asIds(this.landmarks), asIds(rows), factors, sums);
    sum.set(sums);
    for (let k = 0; k < rows.length; k++) sum[this.biasAt] += factors[k];
  }

  addOuterProducts(rows: Int32Array, weights: Float64Array, sign: number, gram: Float64Array): Steps<void> {
    const { columns, width, slabValues, outerNanoseconds } = this;
    const { pool, wasm } = this.workspace;
    if (!columns)
      return this.bySlabs(rows, weights, (list, part) => this.slab.addOuterProducts(list, part, sign, gram));
    const steps = this.bySlabs(rows, weights, function* ({ length }, part) {
      pool.run(wasm.dropSmall, length, 8, length * width, slabValues.byteOffset, width, NEGLIGIBLE, columns.byteOffset);
      const args = [
        slabValues.byteOffset,
        width,
        columns.byteOffset,
        length,
        part.byteOffset,
        sign,
        gram.byteOffset,
      ] as const;
      pool.run(wasm.addSparseProducts, pool.threads, 1, length * outerNanoseconds, pool.threads, ...args);
      yield;
    });
    return pool.traced('sparse Hessian', rows.length, steps);
  }

  addRegulariser(matrix: Float64Array, factor: number): void {
    addScaled(this.workspace, matrix, factor, this.regulariser);
  }

  regularise(sum: Float64Array, factor: number, vector: Float64Array): void {
    const image = this.imageOf(vector);
    for (let k = 0; k < this.width; k++) sum[k] += factor * image[k];
  }

  squaredNorm(vector: Float64Array): number {
    const square = dot(this.workspace, vector, this.imageOf(vector));
    if (square >= 0) return square;
    const cure = 'Choose another kernel, or leave landmarks out.';
    throw new MaxMarginError('unsupported', `Landmarks need a positive definite kernel, and this one is not. ${cure}`);
  }

  /** R vector, in scratch memory. */
  private imageOf(vector: Float64Array): Float64Array {
    finishSteps(this.regulariserRows.multiply(this.numbers.subarray(0, this.width), vector, this.sums));
    return this.sums;
  }

  private *bySlabs(
    rows: Int32Array,
    factors: Float64Array,
    use: (list: Int32Array, factors: Float64Array) => Steps<void>,
  ): Steps<void> {
    for (let first = 0; first < rows.length; first += SLAB) {
      const some = rows.subarray(first, first + SLAB);
      yield* this.evaluate(this.kernels.blocks, some, this.slabValues);
      for (let start = 0; start < some.length * this.width; start += this.width) {
        this.slabValues.fill(0, start + this.biasAt, start + this.width);
        this.slabValues[start + this.biasAt] = 1;
      }
      yield* use(this.numbers.subarray(0, some.length), factors.subarray(first));
    }
  }

  /** Writes the kernel values of a slab's rows as rows of `out`. */
  private *evaluate(blocks: Blocks, rows: Int32Array, out: Float64Array): Steps<void> {
    const { pool, wasm } = this.workspace;
    const { targets, biasAt, width } = this;
    yield* blocks.store(asIds(this.landmarks), asIds(rows), targets);
    const source = [targets.byteOffset, blocks.valueBytes, biasAt] as const;
    pool.run(wasm.widenRows, rows.length, 8, (rows.length * width) / 2, ...source, out.byteOffset, width);
  }
}

/** How many products of two values above `least` a row of the matrix has, going by a sample of the rows. */
function pairsAbove(matrix: Float64Array, rows: number, width: number, least: number): number {
  const sample = Array.from({ length: 32 }, (_, k) => Math.floor((k * rows) / 32) * width);
  return mean(sample.map((at) => matrix.subarray(at, at + width).filter((value) => value > least).length ** 2)) / 2;
}
