import { finishSteps } from '../../core/steps.ts';
import { VALUE_NS } from '../../engine/costs.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Blocks } from '../evaluation/blocks.ts';

/**
 * Writes the rows of the `missing` points at their addresses. K is symmetric, so their values with the points whose own
 * rows are cached are copied from those, and only the others are computed.
 */
export function storeMirrored(blocks: Blocks, rows: Uint32Array, missing: number[], addresses: Uint32Array): void {
  const { pool, wasm, valueBytes } = blocks;
  const arena = pool.engine.arena();
  try {
    const lists = new Lists(pool.engine, arena);
    const [points, cached] = [arena.copy(Uint32Array, missing), arena.copy(Uint32Array, addresses)];
    for (const point of missing) cached[point] = 0;
    const list = arena.array(Uint32Array, rows.length);
    const columns = list.subarray(0, wasm.listZeros(cached.byteOffset, rows.length, list.byteOffset));
    const targets = lists.pickIds(addresses, points);
    finishSteps(blocks.store(lists.pickIds(rows, columns), lists.pickIds(rows, points), targets));
    const [count, to] = [missing.length, targets.byteOffset];
    pool.run(wasm.spreadRows, count, 8, count * columns.length, valueBytes, to, columns.byteOffset, columns.length);
    const work = VALUE_NS.gathered * count * (rows.length - columns.length);
    pool.run(wasm.mirrorColumns, rows.length, 128, work, valueBytes, cached.byteOffset, points.byteOffset, count, to);
  } finally {
    arena.release();
  }
}
