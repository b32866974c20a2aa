import type { Steps } from '../../core/steps.ts';
import { CHUNK_NS, STEP_NS } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { type Exports, program } from '../../generated/linear.ts';
import type { PackedRows, StoredRows } from './pack.ts';

/** What a task's solvers work with. Every array that they pass around lies in the engine's memory. */
export interface Workspace {
  pool: ThreadPool;
  wasm: Exports;
  arena: Arena;
}

/** Runs the work with memory of its own, which is freed at its end. */
export function* inWorkspace<Result>(pool: ThreadPool, work: (workspace: Workspace) => Steps<Result>): Steps<Result> {
  const arena = pool.engine.arena();
  try {
    return yield* work({ pool, wasm: pool.engine.load(program), arena });
  } finally {
    arena.release();
  }
}

export function dot({ wasm }: Workspace, a: Float64Array, b: Float64Array): number {
  return wasm.dot(a.byteOffset, b.byteOffset, a.length);
}

export function addScaled({ wasm }: Workspace, sum: Float64Array, factor: number, vector: Float64Array): void {
  wasm.addVector(sum.byteOffset, factor, vector.byteOffset, sum.length);
}

/** The matrix X of a model that is linear in its weights, with a last column of ones, and the regulariser ½ wᵀRw. */
export interface Design {
  readonly width: number;
  readonly biasAt: number;
  /** out[k] = x · vector, for x = row rows[k]. */
  multiply(rows: Int32Array, vector: Float64Array, out: Float64Array): Steps<void>;
  /** sum += Σ factors[k] x, or with a probe, Σ factors[k] (x · probe) x. */
  accumulate(rows: Int32Array, factors: Float64Array, sum: Float64Array, probe?: Float64Array): Steps<void>;
  /** gram += sign × Σ weights[k] x xᵀ, in the lower triangle. */
  addOuterProducts(rows: Int32Array, weights: Float64Array, sign: number, gram: Float64Array): Steps<void>;
  /** matrix += factor × R. */
  addRegulariser(matrix: Float64Array, factor: number): void;
  /** sum += factor × R vector. */
  regularise(sum: Float64Array, factor: number, vector: Float64Array): void;
  /** vectorᵀ R vector. */
  squaredNorm(vector: Float64Array): number;
}

const MOST_LANES = 16;
const MOST_LANE_VALUES = 2 ** 23;
/** Above this width, threads share one Gram matrix of dense rows, each taking some of its lines. */
const SHARED_GRAM_WIDTH = 96;
const PANEL_DEPTH = 64;
const SHARED_PANEL_DEPTH = 128;

/**
 * The rows themselves as the design. A sum over rows is cut into lanes by its size alone, and the lanes are added in
 * order, so that the number of threads changes nothing.
 */
export class RowDesign<X extends StoredRows = PackedRows> implements Design {
  readonly width: number;
  readonly biasAt: number;
  readonly x: X;
  private readonly workspace: Workspace;
  /** All zero between passes. */
  private lanes: Float64Array = new Float64Array(0);
  private panels: Pointer = 0;

  constructor(x: X, workspace: Workspace) {
    this.x = x;
    this.workspace = workspace;
    this.width = x.width;
    this.biasAt = x.columns;
  }

  *multiply(rows: Int32Array, vector: Float64Array, out: Float64Array): Steps<void> {
    const { pool, wasm } = this.workspace;
    const { pointer, dotNanoseconds: each } = this.x;
    for (let first = 0, slab = Math.ceil(STEP_NS / each); first < rows.length; first += slab) {
      const count = Math.min(slab, rows.length - first);
      const chunk = Math.ceil(Math.max(CHUNK_NS / each, count / 64));
      const list = rows.byteOffset + 4 * first;
      pool.run(wasm.multiply, count, chunk, count * each, pointer, list, vector.byteOffset, out.byteOffset + 8 * first);
      yield;
    }
  }

  accumulate(rows: Int32Array, factors: Float64Array, sum: Float64Array, probe?: Float64Array): Steps<void> {
    const each = this.x.dotNanoseconds * (probe ? 2 : 1);
    return this.sumInLanes(this.workspace.wasm.accumulate, rows, factors, sum, each, probe?.byteOffset ?? 0);
  }

  /** sum += Σ factors[k] x², entry by entry. */
  accumulateSquares(rows: Int32Array, factors: Float64Array, sum: Float64Array): Steps<void> {
    return this.sumInLanes(this.workspace.wasm.accumulateSquares, rows, factors, sum, 2 * this.x.dotNanoseconds);
  }

  *addOuterProducts(rows: Int32Array, weights: Float64Array, sign: number, gram: Float64Array): Steps<void> {
    const { pool, wasm, arena } = this.workspace;
    const { pointer, dense, width, outerNanoseconds: each } = this.x;
    const shared = dense && width > SHARED_GRAM_WIDTH;
    if (dense) this.panels ||= arena.bytes(8 * width * (shared ? SHARED_PANEL_DEPTH : PANEL_DEPTH * pool.threads));
    if (!shared) return yield* this.sumInLanes(wasm.addOuterProducts, rows, weights, gram, each, sign, this.panels);
    for (let first = 0; first < rows.length; first += SHARED_PANEL_DEPTH) {
      const depth = Math.min(SHARED_PANEL_DEPTH, rows.length - first);
      const source = [pointer, rows.byteOffset + 4 * first, weights.byteOffset + 8 * first] as const;
      pool.run(wasm.fillPanel, depth, 16, depth * width, ...source, this.panels, depth);
      pool.run(wasm.addPanel, width / 4, 2, depth * each, gram.byteOffset, width, this.panels, depth, sign);
      yield;
    }
  }

  addRegulariser(matrix: Float64Array, factor: number): void {
    for (let k = 0; k < this.biasAt; k++) matrix[k * (this.width + 1)] += factor;
  }

  regularise(sum: Float64Array, factor: number, vector: Float64Array): void {
    const bias = sum[this.biasAt];
    addScaled(this.workspace, sum, factor, vector);
    sum[this.biasAt] = bias;
  }

  squaredNorm(vector: Float64Array): number {
    const bias = vector[this.biasAt];
    vector[this.biasAt] = 0;
    const square = dot(this.workspace, vector, vector);
    vector[this.biasAt] = bias;
    return square;
  }

  private *sumInLanes<Rest extends number[]>(
    pass: (...args: [number, number, number, Pointer, Pointer, Pointer, Pointer, number, ...Rest]) => void,
    rows: Int32Array,
    factors: Float64Array,
    sum: Float64Array,
    each: number,
    ...rest: Rest
  ): Steps<void> {
    const { pool, wasm, arena } = this.workspace;
    // Each lane costs a sweep over its own copy of the sum, and its memory.
    const affordable = (rows.length * each) / Math.max(CHUNK_NS, 20 * sum.length);
    const laneCount =
      2 ** Math.floor(Math.log2(Math.max(1, Math.min(MOST_LANES, MOST_LANE_VALUES / sum.length, affordable))));
    if (laneCount > 1 && this.lanes.length < laneCount * sum.length) {
      this.lanes = arena.zeros(Float64Array, laneCount * sum.length);
    }
    const lanes = (laneCount > 1 ? this.lanes : sum).byteOffset;
    for (let first = 0, slab = Math.ceil(STEP_NS / each); first < rows.length; first += slab) {
      const count = Math.min(slab, rows.length - first);
      const chunk = Math.ceil(count / laneCount);
      const source = [this.x.pointer, rows.byteOffset + 4 * first, factors.byteOffset + 8 * first] as const;
      pool.run(pass, count, chunk, count * each, ...source, lanes, chunk, ...rest);
      yield;
    }
    if (laneCount === 1) return;
    pool.run(wasm.mergeLanes, sum.length, 4096, laneCount * sum.length, sum.byteOffset, lanes, laneCount, sum.length);
  }
}
