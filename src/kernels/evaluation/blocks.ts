import type { Steps } from '../../core/steps.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { type Exports, program } from '../../generated/matrix.ts';
import { Evaluator, STEP_NS } from './evaluator.ts';

/** The rows that are streamed past a panel should stay in a core's cache. */
const MOST_ROWS = 512;

/**
 * Blocks of kernel values K(rows, points), stored or folded into sums. `rows` and `points` are lists of row numbers.
 * All arrays lie in the engine's memory, and outputs have room for `padded(points.length)` values.
 * Work ends early when time is up, and then returns false.
 */
export class Blocks extends Evaluator {
  override readonly wasm: Exports = this.pool.engine.load(program);
  private readonly mostRows = 4 * Math.ceil(Math.min(MOST_ROWS, STEP_NS / 64 / this.nanoseconds) / 4);

  /** For binary rows, a leaf for each thread: see assembly/matrix/binary.ts. */
  private readonly leaves?: Pointer;

  constructor(...parameters: ConstructorParameters<typeof Evaluator>) {
    super(...parameters);
    const [, arena, , { rows }] = parameters;
    if (rows.lane === 'binary') this.leaves = arena.zeros(Uint8Array, 128 * rows.words * this.pool.threads).byteOffset;
  }

  /** sums[p] += Σ coefficients[r] K(rows[r], points[p]), in the order of the rows. */
  *fold(points: Uint32Array, rows: Uint32Array, coefficients: Float64Array, sums: Float64Array): Steps<boolean> {
    for (let top = 0; top < rows.length; top += this.mostRows) {
      if (top > 0 && (yield)) return false;
      const count = Math.min(this.mostRows, rows.length - top);
      const args = [
        this.setup,
        points.byteOffset,
        rows.byteOffset + 4 * top,
        count,
        coefficients.byteOffset + 8 * top,
        sums.byteOffset,
      ];
      const work = count * this.nanoseconds;
      const steps = this.leaves
        ? this.sweep(this.wasm.multiplyBinary, points.length, work, [...args, this.leaves, this.format.rows.words], 128)
        : this.sweep(this.wasm.multiplyBlock, points.length, work, args);
      if (!(yield* steps)) return false;
    }
    return true;
  }

  /** Writes K(rows[r], points[p]) as the p-th value, of `valueBytes`, at the address targets[r]. */
  *store(points: Uint32Array, rows: Uint32Array, targets: Uint32Array): Steps<boolean> {
    for (let top = 0; top < rows.length; top += this.mostRows) {
      if (top > 0 && (yield)) return false;
      const count = Math.min(this.mostRows, rows.length - top);
      const args = [this.setup, points.byteOffset, rows.byteOffset + 4 * top, count, targets.byteOffset + 4 * top];
      const grain = this.nanoseconds < 20 ? 128 : 32;
      if (!(yield* this.sweep(this.wasm.storeBlock, points.length, count * this.nanoseconds, args, grain)))
        return false;
    }
    return true;
  }
}
