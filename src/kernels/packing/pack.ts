import { MaxMarginError } from '../../core/errors.ts';
import type { Steps } from '../../core/steps.ts';
import { isSparse, type Matrix } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { program } from '../../generated/kernels.ts';
import { LANE, PACKER } from '../../generated/layouts.ts';
import type { Rows } from '../rows.ts';
import type { Layout } from './layout.ts';

/** Rows pass through the engine's memory in runs of about this many values, which stay in a core's cache. */
const RUN_VALUES = 2 ** 15;
const RUNS_IN_A_STEP = 32;
/** Threads share a run of dense rows in chunks of about this many. Sparse rows are all packed by this one. */
const CHUNK_VALUES = 2 ** 12;
const WORD_BYTES = { binary: 0, int16: 4, float64: 8 };

export interface Packing {
  rows: Rows;
  /** Each row's norm, or Infinity for a row that the layout's lane cannot hold. */
  norms: Float64Array;
}

/** Where a row begins among the matrix's values. */
function startOf(x: Matrix, row: number): number {
  return isSparse(x) ? x.offsets[row] : row * x.columns;
}

function countNonZeros(values: Matrix['values'], from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) count += +(values[at] !== 0);
  return count;
}

function longestStep(offsets: Int32Array | Uint32Array): number {
  let longest = 0;
  for (let k = 1; k < offsets.length; k++) longest = Math.max(longest, offsets[k] - offsets[k - 1]);
  return longest;
}

function largest(values: Float64Array): number {
  let most = 0;
  for (let k = 0; k < values.length; k++) most = Math.max(most, values[k]);
  return most;
}

function writePacker(arena: Arena, layout: Layout, rowBytes: number, longest: number): Pointer {
  const { lane, sparse, width, packedColumn, centred } = layout;
  const entries = sparse ? longest + centred.length + 1 : width;
  return writeStruct(arena, PACKER, {
    ...layout,
    lane: LANE[lane],
    knownColumns: packedColumn.length,
    centredCount: centred.length - 1,
    rowBytes,
    columns: arena.bytes(4 * entries),
    values: arena.bytes(8 * entries),
    count: 0,
  });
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
  const { engine } = pool;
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
  const scratch = engine.arena();
  try {
    const longest = isSparse(x) ? longestStep(x.offsets.subarray(from, to + 1)) : x.columns;
    const packers = scratch.array(Uint32Array, sparse ? 1 : pool.threads);
    for (let k = 0; k < packers.length; k++) packers[k] = writePacker(scratch, layout, words * wordBytes, longest);
    const room = Math.min(last - first, Math.max(RUN_VALUES, longest));
    const values = scratch.array(Float64Array, room);
    const columns = scratch.array(Int32Array, room);
    const offsets = isSparse(x) ? scratch.copy(Int32Array, x.offsets.subarray(from, to + 1)).byteOffset : 0;
    for (let row = from, runs = 1; row < to; runs++) {
      const end = endOfRun(x, row, to, room);
      values.set(x.values.subarray(startOf(x, row), startOf(x, end)));
      if (isSparse(x)) columns.set(x.indices.subarray(x.offsets[row], x.offsets[end]));
      const k = row - from;
      pool.run(
        engine.load(program).packRows,
        end - row,
        sparse ? count : Math.ceil(CHUNK_VALUES / width),
        3 * room,
        packers.byteOffset,
        values.byteOffset,
        columns.byteOffset,
        offsets && offsets + 4 * k,
        x.columns,
        starts.byteOffset + 4 * k,
        norms.byteOffset + 8 * k,
      );
      row = end;
      if (runs % RUNS_IN_A_STEP === 0) yield;
    }
  } finally {
    scratch.release();
  }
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

/** The row after the last, from `row` on, whose values fit into `room`. */
function endOfRun(x: Matrix, row: number, to: number, room: number): number {
  const limit = startOf(x, row) + room;
  let end = row + 1;
  for (let span = 2 ** 14; span >= 1; span /= 2) if (end + span <= to && startOf(x, end + span) <= limit) end += span;
  return end;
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
