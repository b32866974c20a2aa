import { type Steps, untilTimeIsUp } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import type { Kernel } from '../kernel.ts';
import type { Rows } from '../rows.ts';

/** Packs texts as code points for the subsequence kernel, each with the norm 1 / √K(s, s), or 0 if it is too short. */
export function* packTexts(
  pool: ThreadPool,
  arena: Arena,
  kernel: Kernel & { length: number },
  texts: readonly string[],
  lane: 'float32' | 'float64',
): Steps<Rows> {
  const Values = lane === 'float32' ? Float32Array : Float64Array;
  const count = texts.length;
  const symbols = arena.array<Float32Array | Float64Array>(
    Values,
    texts.reduce((sum, text) => sum + text.length, 0),
  );
  const starts = arena.array(Uint32Array, count + 1);
  const lengths = new Int32Array(count);
  let at = 0;
  starts[0] = symbols.byteOffset;
  texts.forEach((text, row) => {
    const first = at;
    for (const symbol of text) symbols[at++] = symbol.codePointAt(0) as number;
    lengths[row] = at - first;
    starts[row + 1] = symbols.byteOffset + at * Values.BYTES_PER_ELEMENT;
  });
  const norms = arena.array<Float32Array | Float64Array>(Values, count).fill(1);
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
  const rows: Rows = {
    storage: 'text',
    lane,
    count,
    starts: starts.byteOffset,
    norms: norms.byteOffset,
    words: longest,
    longest,
    average: at / Math.max(1, count),
    largestNorm: 1,
  };
  const evaluator = new Evaluator(pool, arena, kernel, { rows, valueBytes: lane === 'float32' ? 4 : 8 });
  // Once time is up, no fit will ask for a kernel value.
  if (yield) return rows;
  const own = yield* untilTimeIsUp(evaluator.diagonal(arena, arena.copy(Uint32Array, sequence(count))));
  for (let row = 0; own && row < count; row++) norms[row] = lengths[row] < kernel.length ? 0 : 1 / Math.sqrt(own[row]);
  return rows;
}
