import type { Steps } from '../core/steps.ts';
import { sequence } from '../data/features.ts';
import type { Arena } from '../engine/arena.ts';
import type { Team } from '../engine/team.ts';
import { program } from '../generated/matrix.ts';
import type { Rows } from './rows.ts';

const ROWS_IN_A_STEP = 200_000;

/** For each row, the first row that is equal to it. */
export function* findTwins(team: Team, arena: Arena, rows: Rows): Steps<Int32Array> {
  const { count, starts } = rows;
  if (rows.layout === 'custom' || rows.layout === 'precomputed') return arena.copy(Int32Array, sequence(count));
  const wasm = team.engine.load(program);
  const twins = arena.array(Int32Array, count);
  const scratch = team.engine.arena();
  try {
    const hashes = scratch.bytes(4 * count);
    const table = scratch.zeros(Int32Array, 2 ** Math.ceil(Math.log2(2 * count + 1)));
    team.run(wasm.hashRows, count, 1024, count * rows.average, starts, hashes);
    for (let from = 0; from < count; from += ROWS_IN_A_STEP) {
      if (from > 0) yield;
      wasm.findTwins(
        from,
        Math.min(count, from + ROWS_IN_A_STEP),
        starts,
        hashes,
        table.byteOffset,
        table.length - 1,
        twins.byteOffset,
      );
    }
    return twins;
  } finally {
    scratch.release();
  }
}

/** Texts from the shortest to the longest, since those side by side in a panel all cost as much as the longest. */
export function orderByLength(arena: Arena, rows: Rows): Uint32Array | undefined {
  if (rows.layout !== 'text') return undefined;
  const starts = arena.view(Uint32Array, rows.starts, rows.count + 1);
  return Uint32Array.from(sequence(rows.count)).sort(
    (a, b) => starts[a + 1] - starts[a] - (starts[b + 1] - starts[b]) || a - b,
  );
}
