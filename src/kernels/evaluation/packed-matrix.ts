import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { laneBytes, padded } from '../rows.ts';
import { CHUNK_NS, type Evaluator } from './evaluator.ts';

/** A piece of a row should take this long, to hide what beginning one costs. */
const PIECE_NS = 2000;

/** Points laid out once, so that one row against them costs no more for each value than a block: assembly/kernels/packed.ts. */
export class PackedMatrix {
  private readonly leaves: Pointer;
  private readonly norms: Pointer;
  private readonly lanes: number;

  /** The evaluator's points are the ones laid out. */
  constructor(arena: Arena, { wasm, setup, format }: Evaluator, points: Uint32Array) {
    const { words, lane } = format.rows;
    this.lanes = padded(points.length);
    const bytes = 128 * Math.ceil((this.lanes * laneBytes(lane)) / 128);
    this.leaves = arena.zeros(Uint8Array, bytes * words).byteOffset;
    this.norms = arena.zeros(Uint8Array, bytes).byteOffset;
    wasm.packMatrix(setup, points.byteOffset, points.length, this.leaves, words, this.norms);
  }

  static suits({ kernel, format }: Pick<Evaluator, 'kernel' | 'format'>, points: number, mostBytes: number): boolean {
    const { storage, lane, words } = format.rows;
    const hasTerms = (storage === 'sparse' || storage === 'dense') && kernel.type !== 'laplacian';
    return hasTerms && points * words * laneBytes(lane) <= mostBytes;
  }

  /** Writes the values of the evaluator's first `count` listed rows at their targets. */
  store(
    { pool, wasm, setup, format, nanoseconds }: Evaluator,
    rows: Uint32Array,
    targets: Uint32Array,
    count: number,
  ): void {
    const { leaves, norms, lanes } = this;
    // A chunk of leaves serves all the rows, and so stays in a core's cache.
    const leaf = format.rows.lane === 'binary' ? 128 : 32;
    const chunk = leaf * Math.ceil(Math.max(CHUNK_NS / count, PIECE_NS) / nanoseconds / leaf);
    pool.run(
      wasm.storeFromPacked,
      lanes,
      chunk,
      count * lanes * nanoseconds,
      setup,
      leaves,
      format.rows.words,
      norms,
      rows.byteOffset,
      count,
      targets.byteOffset,
    );
  }
}
