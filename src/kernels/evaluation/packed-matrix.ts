import { CHUNK_NS } from '../../engine/costs.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { laneBytes } from '../rows.ts';
import type { Evaluator } from './evaluator.ts';

/**
 * Points laid out once, so that one row against them costs no more for each value than a block:
 * assembly/kernels/packed.ts.
 */
export class PackedMatrix {
  private readonly panels: Pointer;
  private readonly norms: Pointer;
  private readonly lanes: number;

  /** The evaluator's points are the ones laid out. */
  constructor(arena: Arena, { wasm, setup, format }: Evaluator, points: Uint32Array) {
    const { words, lane } = format.rows;
    this.lanes = padded(points.length);
    const bytes = 128 * Math.ceil((this.lanes * laneBytes(lane)) / 128);
    this.panels = arena.zeros(Uint8Array, bytes * words).byteOffset;
    this.norms = arena.zeros(Uint8Array, bytes).byteOffset;
    wasm.packMatrix(setup, points.byteOffset, points.length, this.panels, words, this.norms);
  }

  static suits({ kernel, format }: Pick<Evaluator, 'kernel' | 'format'>, points: number, mostBytes: number): boolean {
    const { storage, lane, words } = format.rows;
    const hasTerms = (storage === 'sparse' || storage === 'dense') && kernel.type !== 'laplacian';
    return hasTerms && points * words * laneBytes(lane) <= mostBytes;
  }

  /** Writes the values of the evaluator's first `count` listed rows at their targets. */
  store(evaluator: Evaluator, rows: Uint32Array, targets: Uint32Array, count: number): void {
    const { pool, wasm, setup, format, nanoseconds } = evaluator;
    const { panels, norms, lanes } = this;
    const { lane, words } = format.rows;
    // A chunk of panels serves all the rows, and so stays in a core's cache. Each row's piece must hide its start.
    const grain = lane === 'binary' ? 128 : 32;
    const chunk = grain * Math.ceil(CHUNK_NS / Math.min(count, 10) / nanoseconds / grain);
    const [work, from, to] = [count * lanes * nanoseconds, rows.byteOffset, targets.byteOffset];
    pool.run(wasm.storeFromPacked, lanes, chunk, work, setup, panels, words, norms, from, count, to);
  }
}
