// The one way from rows as they were given into the engine's memory, for kernels and linear models.
// The loops are in assembly/kernels/pack.ts.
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
  /**
   * For a linear model's sparse rows, which have their entries in two arrays. `starts` then gives each row's first
   * entry.
   */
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
  const { scale = 0, sparse, unit, absolute, width, knownColumns, packedColumn = 0, centre, centred } = layout;
  const room = sparse ? longest + centred.length + 1 : width;
  const packers = arena.array(Uint32Array, threads);
  for (let thread = 0; thread < threads; thread++) {
    packers[thread] = writeStruct(arena, PACKER, {
      lane: LANE[layout.lane],
      scale,
      sparse,
      unit,
      absolute,
      width,
      knownColumns,
      packedColumn,
      centre,
      centred,
      centredCount: centred.length - 1,
      rowBytes: to.rowBytes,
      places: to.entries?.places ?? 0,
      entryValues: to.entries?.values ?? 0,
      columns: arena.bytes(4 * room),
      values: arena.bytes(8 * room),
      count: 0,
    });
  }
  return packers.byteOffset;
}

function longestRow(x: Matrix, first: number, last: number): number {
  return isSparse(x) ? longestStep(x.offsets.subarray(first, last + 1)) : x.columns;
}

/** Packs the rows from `first` on. */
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
  try {
    const longest = x.columns > RUN_VALUES ? longestRow(x, first, last) : x.columns;
    const packers = writePackers(arena, pool.threads, layout, to, longest);
    yield* streamRows(pool, x, first, last, (k, count, size, given) => {
      // A kernel's sparse row begins where the last one ended, so one thread takes them all.
      const chunk = layout.sparse && !to.entries ? count : Math.ceil(count / CHUNKS_IN_A_RUN);
      return pool.start(
        pass,
        count,
        chunk,
        PACK_NS * size,
        packers,
        ...given,
        starts.byteOffset + 4 * k,
        norms.byteOffset + 8 * k,
      );
    });
  } finally {
    arena.release();
  }
}

/** A run of rows in the engine's memory. Dense rows have no offsets, and `length` values each. */
type Given = [values: Pointer, columns: Pointer, offsets: Pointer, length: number];

/**
 * Brings the rows from `first` up to `last` into the engine's memory a run at a time, and starts a pass on each: `count`
 * rows from the k-th on, with `size` values. While helpers work on one run, this thread copies in the next.
 */
export function* streamRows(
  pool: ThreadPool,
  x: Matrix,
  first: number,
  last: number,
  start: (k: number, count: number, size: number, given: Given) => () => void,
): Steps<void> {
  const arena = pool.engine.arena();
  let finish: (() => void) | undefined;
  try {
    const offsets = isSparse(x) ? arena.copy(Int32Array, x.offsets.subarray(first, last + 1)).byteOffset : 0;
    const buffers: [values: Float64Array, columns: Int32Array][] = [];
    for (let row = first, run = 0, end = 0; row < last; row = end, run++) {
      end = endOfRun(x, row, last);
      const [from, size, count, k] = [startOf(x, row), startOf(x, end) - startOf(x, row), end - row, row - first];
      // A row that is longer than a run needs more room.
      const room = end === last ? size : Math.max(RUN_VALUES, 2 * size - RUN_VALUES);
      if (!(buffers[run % 2]?.[0].length >= size))
        buffers[run % 2] = [arena.array(Float64Array, room), arena.array(Int32Array, room + 1)];
      const [values, roomForColumns] = buffers[run % 2];
      // V8 copies into shared memory a byte at a time unless both sides are aligned alike.
      const columns = roomForColumns.subarray(from % 2);
      // Sparse rows that lack nothing are dense rows.
      const hasGaps = isSparse(x) && size < count * x.columns;
      values.set(x.values.subarray(from, from + size));
      if (hasGaps) columns.set(x.indices.subarray(from, from + size));
      finish?.();
      finish = start(k, count, size, [values.byteOffset, columns.byteOffset, hasGaps ? offsets + 4 * k : 0, x.columns]);
      if ((run + 1) % RUNS_IN_A_STEP === 0) yield;
    }
  } finally {
    finish?.();
    arena.release();
  }
}

/** The row after the last, from `row` on, whose values fit into a run. */
function endOfRun(x: Matrix, row: number, last: number): number {
  const limit = startOf(x, row) + RUN_VALUES;
  let end = row + 1;
  for (let span = 2 ** 14; span >= 1; span /= 2) if (end + span <= last && startOf(x, end + span) <= limit) end += span;
  return end;
}
