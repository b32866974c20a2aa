// All that the dual solver knows of kernels. Packing, caches, threads and devices stay behind these interfaces.
// Every array that is passed in lies in the engine's memory.
import type { Steps } from '../core/steps.ts';
import type { Features } from '../data/features.ts';
import type { Arena } from '../engine/memory/arena.ts';
import type { ThreadPool } from '../engine/threads/thread-pool.ts';
import type { Program } from '../engine/wasm/program.ts';
import type { Kernel } from './kernel.ts';

/** The kernel's values among a list of points, which are named by their place in the list. */
export interface KernelMatrix {
  readonly size: number;
  readonly traits: Traits;
  /** K(x, x) for each point. */
  diagonal(): Steps<Float64Array>;
  /** The norms of some points. A value's rounding error grows with them. */
  norms(points: Uint32Array): Float64Array;
  /** The matrix of some of the points, which may repeat. It must be released before this one. */
  subset(points: Uint32Array): KernelMatrix;
  /** The rows themselves, for SMO. A device that has to be waited for computes them all here. */
  block(): Steps<Block>;
  /** sums += K × changes. `sums` has room for `padded(size)` values. */
  addProduct(changes: Changes, sums: Float64Array, options?: ProductOptions): Steps<void>;
  release(): void;
}

/** What the choice of working sets and the control of errors need to know. */
export interface Traits {
  /** The cost of one value. */
  nanoseconds: number;
  /** The largest |K|, and the rounding error of one value. */
  largest: number;
  error: number;
  /** Whether that error comes from rounding the points themselves, which moves the function as a whole. */
  isRounded: boolean;
  /** Whether most values are nearly 0, and points that are close in the list are close in space. */
  isNarrow: boolean;
}

/** Rows of a kernel matrix in the engine's memory. */
export interface Block {
  readonly valueBytes: 4 | 8;
  /** Each row's address, or 0 until it is loaded. The 32 bytes after a row are the reader's to use. */
  readonly addresses: Uint32Array;
  /** How many rows can be loaded at once: at least `ROWS_AT_HAND`, in a matrix that SMO can take. */
  readonly capacity: number;
  /** How many rows are worth loading together when one is missing. */
  readonly readAhead: number;
  /** Gives these rows an address. Others may lose theirs. */
  load(rows: ArrayLike<number>): void;
}

export const ROWS_AT_HAND = 768;

/** A change to the coefficients of some points. */
export interface Changes {
  /** Each once, rising. */
  points: Uint32Array;
  amounts: Float64Array;
  /** Whether each is likely to change again. When absent, no row is worth caching. */
  likely?: Uint8Array;
}

export interface ProductOptions {
  /** The points whose sums are wanted. The others stay as they are. */
  targets?: Uint32Array;
  /** A term below this size may be left out. */
  negligible?: number;
}

/** How a task will use its kernel matrix. */
export interface Use {
  kernel: Kernel;
  tolerance: number;
  rows: number;
  fits: number;
}

/** What packing found out about the rows. A device adds what it needs, as plain data that can be posted to a thread. */
export interface PackedPoints {
  /** For each row, the first that is equal to it. */
  duplicates?: Int32Array;
  /** The order in which a matrix is best given the rows. */
  order?: Uint32Array;
  /** With the linear kernel, what was subtracted from each column. */
  centre?: Float64Array;
}

/** Where kernel values are computed. */
export interface Device<Packed extends PackedPoints> {
  programs: Program<unknown>[];
  /** Takes in a job's rows, once for all its tasks. With `mayCentre`, the linear kernel's origin may be moved. */
  pack(pool: ThreadPool, arena: Arena, x: Features, uses: Use[], mayCentre: boolean): Steps<Packed>;
  /** A rough cost of one value. */
  nanoseconds(packed: Packed, kernel: Kernel): number;
  /**
   * The matrix of the rows in each precision that is worth using, from the quickest to float64. Caches get `memory`
   * bytes.
   */
  open(pool: ThreadPool, packed: Packed, use: Use, rows: Uint32Array, memory: number): KernelMatrix[];
}
