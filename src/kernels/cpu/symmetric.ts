import type { Steps } from '../../core/steps.ts';
import { padded } from '../../engine/memory/arena.ts';
import { PANEL } from '../../generated/layouts.ts';
import type { Blocks } from '../evaluation/blocks.ts';

/** The rows of a strip of the matrix. A multiple of a panel, and few enough to stay in a core's cache. */
const STRIP = 256;

/** `blocks.addProduct(points, points, …)` for a symmetric kernel, from the values on one side of the diagonal. */
export function* addSymmetricProduct(
  blocks: Blocks,
  points: Uint32Array,
  coefficients: Float64Array,
  sums: Float64Array,
): Steps<void> {
  const { wasm, setup, nanoseconds, pool } = blocks;
  const arena = pool.engine.arena();
  try {
    const panels = Math.floor(points.length / PANEL);
    const start = arena.bytes(8 * STRIP * panels);
    const shares = Array.from({ length: panels }, (_, panel) => start + 8 * STRIP * panel);
    const addresses = arena.copy(Uint32Array, shares).byteOffset;
    const ones = arena.array(Float64Array, panels).fill(1).byteOffset;
    // Each strip meets itself, and then all the points before it.
    for (let top = 0; top < points.length; top += STRIP) {
      yield;
      const rows = points.subarray(top, top + STRIP);
      const [amounts, theirs] = [coefficients.subarray(top), sums.subarray(top)];
      const args = [setup, points.byteOffset, rows.byteOffset, rows.length, amounts.byteOffset, sums.byteOffset];
      args.push(coefficients.byteOffset, addresses);
      yield* blocks.addProduct(rows, rows, amounts, theirs);
      const steps = blocks.sweep(wasm.multiplySymmetric, top, rows.length * nanoseconds, args);
      yield* pool.traced('product by symmetry', top * rows.length, steps);
      wasm.multiplyStored(0, 0, padded(rows.length), 0, 8, addresses, top / PANEL, ones, theirs.byteOffset);
    }
  } finally {
    arena.release();
  }
}
