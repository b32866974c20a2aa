import type { Steps } from '../../core/steps.ts';
import { CHUNK_NS, STEP_NS, VALUE_NS } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { Pass } from '../../engine/threads/chunk-queue.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { type Exports, program } from '../../generated/kernels.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import { type Format, laneBytes, type Rows } from '../rows.ts';
import type { PairFunction } from './custom.ts';
import { writeSetup } from './setup.ts';

/** About what one kernel value costs on one thread. */
export function nanosecondsPerValue(kernel: Kernel, { rows, valueBytes }: Format): number {
  const { storage, lane, average, words } = rows;
  if (storage === 'custom') return VALUE_NS.custom;
  if (lane === 'binary') return VALUE_NS.binary + VALUE_NS.binaryFeature * average;
  const wide = laneBytes(lane) / 4;
  if (kernel.type === 'subsequence') return 2 + VALUE_NS.textCell * wide * kernel.length * average ** 2;
  const each = storage !== 'sparse' ? VALUE_NS.denseWord : words > 256 ? VALUE_NS.wideSparseWord : VALUE_NS.sparseWord;
  return (valueBytes === 4 ? VALUE_NS.float32 : VALUE_NS.float64) + wide * average * each;
}

/** One kernel, set up for two sets of packed rows: the one way to a kernel value, whose bits depend on its pair alone. */
export class Evaluator {
  readonly pool: ThreadPool;
  readonly kernel: Kernel;
  readonly format: Format;
  /** What the programs for training and for prediction both have. */
  readonly wasm: Pick<Exports, 'diagonalBlock' | 'packMatrix' | 'storeFromPacked'>;
  readonly setup: Pointer;
  readonly valueBytes: 4 | 8;
  /** For one value. */
  readonly nanoseconds: number;
  /** Whether K(x, x) is exactly 1. */
  readonly hasUnitDiagonal: boolean;
  /** Whether K(x, z) and K(z, x) have the same bits. */
  readonly isSymmetric: boolean;

  private readonly custom?: PairFunction;

  constructor(
    pool: ThreadPool,
    arena: Arena,
    kernel: Kernel,
    format: Format,
    points: Rows = format.rows,
    custom?: PairFunction,
  ) {
    // A function cannot be sent to another thread.
    this.pool = custom ? new ThreadPool(pool.engine, 1, pool.trace) : pool;
    this.kernel = kernel;
    this.format = format;
    this.wasm = pool.engine.load(program);
    this.setup = writeSetup(arena, this.pool.threads, kernel, format, points);
    if (format.rows.lane === 'binary') pool.engine.load(program).tabulate(this.setup);
    this.valueBytes = format.valueBytes;
    this.nanoseconds = nanosecondsPerValue(kernel, format);
    this.custom = custom;
    this.hasUnitDiagonal = isDistanceKernel(kernel);
    this.isSymmetric = points === format.rows && (points.storage === 'sparse' || points.storage === 'dense');
  }

  /** K(points[p], points[p]). */
  *diagonal(arena: Arena, points: Uint32Array): Steps<Float64Array> {
    const diagonal = arena.array(Float64Array, points.length);
    if (this.hasUnitDiagonal) return diagonal.fill(1);
    const args = [this.setup, points.byteOffset, diagonal.byteOffset];
    yield* this.sweep(this.wasm.diagonalBlock, points.length, 8 * this.nanoseconds, args, 1);
    return diagonal;
  }

  /** Runs `pass(thread, from, to, first, ...args)` over all points, in steps. Chunks are multiples of `grain`. */
  *sweep(pass: Pass<never>, points: number, nanosecondsEach: number, args: number[], grain = 32): Steps<void> {
    const { pool } = this;
    const chunk = grain * Math.ceil(CHUNK_NS / (grain * nanosecondsEach + 1));
    const step = chunk * pool.threads * Math.ceil(STEP_NS / (chunk * nanosecondsEach + 1));
    for (let first = 0; first < points; first += step) {
      if (first > 0) yield;
      if (this.custom) pool.engine.callback = this.custom;
      const count = Math.min(step, points - first);
      pool.run(pass as Pass, count, chunk, count * nanosecondsEach, first, ...args);
    }
  }
}
