import { MaxMarginError } from '../../core/errors.ts';
import type { Steps } from '../../core/steps.ts';
import { isSparse, type Matrix } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/kernels.ts';
import type { Rows } from '../rows.ts';
import type { Layout } from './layout.ts';
import { countNonZeros, largest, longestStep, runPacker, startOf } from './packer.ts';

const WORD_BYTES = { binary: 0, int16: 4, float64: 8 };

export interface Packing {
  rows: Rows;
  /** Each row's norm, or Infinity for a row that the layout's lane cannot hold. */
  norms: Float64Array;
}

/** Packs the rows from `from` up to `to` without loss. */
export function* packRows(
  pool: ThreadPool,
  arena: Arena,
  layout: Layout,
  x: Matrix,
  from: number,
  to: number,
): Steps<Packing> {
  const { sparse, lane, width } = layout;
  const count = to - from;
  const words = lane === 'int16' ? 2 * Math.ceil(width / 4) : 2 * Math.ceil(width / 2) + (lane === 'binary' ? 1 : 0);
  // Centring adds entries, and so does padding a binary row.
  const added = lane === 'binary' ? 3 : layout.centred.length;
  const wordBytes = WORD_BYTES[lane] + (sparse ? 4 : 0);
  const [first, last] = [startOf(x, from), startOf(x, to)];
  const given = !sparse || isSparse(x) ? last - first : countNonZeros(x.values, first, last);
  const starts = arena.array(Uint32Array, count + 1);
  const norms = arena.array(Float64Array, count);
  starts[0] = arena.bytes(wordBytes * (sparse ? given + count * added : count * words));
  yield* runPacker(pool, pool.engine.load(program).packRows, layout, x, from, {
    starts,
    norms,
    rowBytes: words * wordBytes,
  });
  const largestNorm = largest(norms);
  if (lane === 'float64' && !(largestNorm < 1e300)) {
    const row = from + norms.findIndex((norm) => !(norm < 1e300));
    throw new MaxMarginError('overflow', `Row ${row + 1} has values too large to square. Scale the data.`);
  }
  const rows: Rows = {
    storage: sparse ? 'sparse' : 'dense',
    lane,
    count,
    starts: starts.byteOffset,
    norms: (lane === 'float64' ? norms : arena.copy(Int32Array, norms)).byteOffset,
    words,
    longest: longestStep(starts) / wordBytes,
    average: (starts[count] - starts[0]) / wordBytes / Math.max(1, count),
    largestNorm,
  };
  return { rows, norms };
}

/** A float32 copy of float64 rows. */
export function narrowRows(pool: ThreadPool, arena: Arena, exact: Rows, absolute: boolean): Rows {
  const { count } = exact;
  const sparse = exact.storage === 'sparse';
  const words = Math.round(exact.average * count);
  const start = arena.bytes(words * (sparse ? 8 : 4));
  const starts = arena.bytes(4 * (count + 1));
  const norms = arena.bytes(4 * count);
  const pass = pool.engine.load(program).narrowRows;
  pool.run(pass, count, 1024, 2 * words, exact.starts, start, starts, norms, +sparse, +absolute);
  return { ...exact, lane: 'float32', starts, norms };
}
