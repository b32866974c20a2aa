import type { Steps } from '../../core/steps.ts';
import { STEP_NS, STREAMED_ROWS } from '../../engine/costs.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { STRIP_BYTES } from '../../generated/layouts.ts';
import { type Exports, program } from '../../generated/matrix.ts';
import { Evaluator } from './evaluator.ts';

/**
 * Blocks of kernel values K(rows, points), stored or multiplied by a vector. `rows` and `points` are lists of row numbers.
 * All arrays lie in the engine's memory, and outputs have room for `padded(points.length)` values.
 */
export class Blocks extends Evaluator {
  override readonly wasm: Exports = this.pool.engine.load(program);
  /** Where a whole panel of texts outlasts a step, the points of one strip. They then meet one row at a time. */
  private readonly strip =
    this.format.rows.storage === 'text' && 32 * this.nanoseconds > STEP_NS ? STRIP_BYTES / this.valueBytes : undefined;
  private readonly mostRows = this.strip
    ? 1
    : 4 * Math.ceil(Math.min(STREAMED_ROWS, STEP_NS / 64 / this.nanoseconds) / 4);
  /** For binary rows, a wide panel for each thread: see assembly/matrix/binary.ts. */
  private readonly panels?: Pointer;

  constructor(...parameters: ConstructorParameters<typeof Evaluator>) {
    super(...parameters);
    const [, arena, , { rows }] = parameters;
    if (rows.lane === 'binary') this.panels = arena.zeros(Uint8Array, 128 * rows.words * this.pool.threads).byteOffset;
  }

  /** sums[p] += Σ amounts[r] K(rows[r], points[p]), in the order of the rows. */
  *addProduct(points: Uint32Array, rows: Uint32Array, amounts: Float64Array, sums: Float64Array): Steps<void> {
    const { setup, wasm, panels } = this;
    for (let top = 0; top < rows.length; top += this.mostRows) {
      if (top > 0) yield;
      const count = Math.min(this.mostRows, rows.length - top);
      const args = [setup, points.byteOffset, rows.byteOffset + 4 * top, count, amounts.byteOffset + 8 * top];
      args.push(sums.byteOffset);
      const work = count * this.nanoseconds;
      const steps = panels
        ? this.sweep(wasm.multiplyBinary, points.length, work, [...args, panels, this.format.rows.words], 128)
        : this.sweep(wasm.multiplyBlock, points.length, work, args, this.strip);
      yield* this.pool.traced(`product in ${this.format.rows.lane}`, count * points.length, steps);
    }
  }

  /** Writes K(rows[r], points[p]) as the p-th value, of `valueBytes`, at the address targets[r]. */
  *store(points: Uint32Array, rows: Uint32Array, targets: Uint32Array): Steps<void> {
    for (let top = 0; top < rows.length; top += this.mostRows) {
      if (top > 0) yield;
      const count = Math.min(this.mostRows, rows.length - top);
      const args = [this.setup, points.byteOffset, rows.byteOffset + 4 * top, count, targets.byteOffset + 4 * top];
      const grain = this.strip ?? (this.nanoseconds < 20 ? 128 : 32);
      yield* this.sweep(this.wasm.storeBlock, points.length, count * this.nanoseconds, args, grain);
    }
  }
}
