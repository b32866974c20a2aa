import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/matrix.ts';
import type { Rows } from '../rows.ts';

const ROWS_IN_A_STEP = 200_000;

/** For each row, the first row that is equal to it. */
export function* findDuplicates(pool: ThreadPool, arena: Arena, rows: Rows): Steps<Int32Array> {
  const { count, starts } = rows;
  if (rows.storage === 'custom' || rows.storage === 'precomputed') return arena.copy(Int32Array, sequence(count));
  const wasm = pool.engine.load(program);
  const duplicates = arena.array(Int32Array, count);
  const scratch = pool.engine.arena();
  try {
    const hashes = scratch.bytes(4 * count);
    const table = scratch.zeros(Int32Array, 2 ** Math.ceil(Math.log2(2 * count + 1)));
    pool.run(wasm.hashRows, count, 1024, count * rows.average, starts, hashes);
    for (let from = 0; from < count; from += ROWS_IN_A_STEP) {
      if (from > 0) yield;
      wasm.findDuplicates(
        from,
        Math.min(count, from + ROWS_IN_A_STEP),
        starts,
        hashes,
        table.byteOffset,
        table.length - 1,
        duplicates.byteOffset,
      );
    }
    return duplicates;
  } finally {
    scratch.release();
  }
}

/** Texts from the shortest to the longest, since those side by side in a panel all cost as much as the longest. */
export function orderByLength(arena: Arena, rows: Rows): Uint32Array | undefined {
  if (rows.storage !== 'text') return undefined;
  const starts = arena.view(Uint32Array, rows.starts, rows.count + 1);
  return Uint32Array.from(sequence(rows.count)).sort(
    (a, b) => starts[a + 1] - starts[a] - (starts[b + 1] - starts[b]) || a - b,
  );
}
