// The one way from rows as they were given into the engine's memory, for kernels and linear models: assembly/kernels/pack.ts.
import type { Steps } from '../../core/steps.ts';
import { isSparse, type Matrix } from '../../data/features.ts';
import { PACK_NS } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import type { Exports } from '../../generated/kernels.ts';
import { LANE, PACKER } from '../../generated/layouts.ts';
import type { Layout } from './layout.ts';

/** Rows pass through the engine's memory in runs of about this many values, which stay in a core's cache. */
const RUN_VALUES = 2 ** 15;
const RUNS_IN_A_STEP = 32;
const CHUNKS_IN_A_RUN = 8;

/** Where packed rows go. */
export interface Destination {
  /** The first row's address. The packer writes those of the others. */
  starts: Uint32Array;
  /** It writes each row's norm, or Infinity for one that the layout's lane cannot hold. */
  norms: Float64Array;
  /** Of a dense row. */
  rowBytes: number;
  /** For a linear model's sparse rows, which have their entries in two arrays. `starts` then gives each row's first entry. */
  entries?: { places: Pointer; values: Pointer };
}

/** Where a row begins among the matrix's values. */
export function startOf(x: Matrix, row: number): number {
  return isSparse(x) ? x.offsets[row] : row * x.columns;
}

export function countNonZeros(values: Matrix['values'], from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) count += +(values[at] !== 0);
  return count;
}

export function longestStep(offsets: Int32Array | Uint32Array): number {
  let longest = 0;
  for (let k = 1; k < offsets.length; k++) longest = Math.max(longest, offsets[k] - offsets[k - 1]);
  return longest;
}

export function largest(values: Float64Array): number {
  let most = 0;
  for (let k = 0; k < values.length; k++) most = Math.max(most, values[k]);
  return most;
}

/** A packer for each thread, for rows of up to `longest` values. */
export function writePackers(arena: Arena, threads: number, layout: Layout, to: Destination, longest: number): Pointer {
  const { lane, sparse, width, packedColumn = 0, centred } = layout;
  const room = sparse ? longest + centred.length + 1 : width;
  const fields = { ...layout, lane: LANE[lane], packedColumn, centredCount: centred.length - 1, rowBytes: to.rowBytes };
  const packers = arena.array(Uint32Array, threads);
  for (let thread = 0; thread < threads; thread++) {
    const row = { columns: arena.bytes(4 * room), values: arena.bytes(8 * room), count: 0 };
    packers[thread] = writeStruct(arena, PACKER, {
      ...fields,
      ...row,
      places: to.entries?.places ?? 0,
      entryValues: to.entries?.values ?? 0,
    });
  }
  return packers.byteOffset;
}

/** Packs the rows from `first` on. While helpers pack one run, this thread copies in the next. */
export function* runPacker(
  pool: ThreadPool,
  pass: Exports['packRows'],
  layout: Layout,
  x: Matrix,
  first: number,
  to: Destination,
): Steps<void> {
  const { starts, norms } = to;
  const last = first + norms.length;
  const arena = pool.engine.arena();
  let finish: (() => void) | undefined;
  try {
    const offsets = isSparse(x) ? arena.copy(Int32Array, x.offsets.subarray(first, last + 1)) : undefined;
    const longest = offsets ? longestStep(offsets) : x.columns;
    const packers = writePackers(arena, pool.threads, layout, to, longest);
    const room = Math.min(startOf(x, last) - startOf(x, first), Math.max(RUN_VALUES, longest));
    const buffers: [values: Float64Array, columns: Int32Array][] = [];
    for (let row = first, run = 0, end = 0; row < last; row = end, run++) {
      end = endOfRun(x, row, last, room);
      const [from, upTo, count, k] = [startOf(x, row), startOf(x, end), end - row, row - first];
      buffers[run % 2] ??= [arena.array(Float64Array, room), arena.array(Int32Array, room)];
      const [values, columns] = buffers[run % 2];
      // Sparse rows that lack nothing are dense rows.
      const hasGaps = isSparse(x) && upTo - from < count * x.columns;
      values.set(x.values.subarray(from, upTo));
      if (hasGaps) columns.set(x.indices.subarray(from, upTo));
      finish?.();
      // A kernel's sparse row begins where the last one ended, so one thread takes them all.
      const chunk = layout.sparse && !to.entries ? count : Math.ceil(count / CHUNKS_IN_A_RUN);
      const given = [
        values.byteOffset,
        columns.byteOffset,
        hasGaps && offsets ? offsets.byteOffset + 4 * k : 0,
        x.columns,
      ] as const;
      const results = [starts.byteOffset + 4 * k, norms.byteOffset + 8 * k] as const;
      finish = pool.start(pass, count, chunk, PACK_NS * (upTo - from), packers, ...given, ...results);
      if ((run + 1) % RUNS_IN_A_STEP === 0) yield;
    }
  } finally {
    finish?.();
    arena.release();
  }
}

/** The row after the last, from `row` on, whose values fit into `room`. */
function endOfRun(x: Matrix, row: number, last: number, room: number): number {
  const limit = startOf(x, row) + room;
  let end = row + 1;
  for (let span = 2 ** 14; span >= 1; span /= 2) if (end + span <= last && startOf(x, end + span) <= limit) end += span;
  return end;
}
