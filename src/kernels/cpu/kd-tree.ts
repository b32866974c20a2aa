import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/matrix.ts';
import { Blocks } from '../evaluation/blocks.ts';
import type { Kernel } from '../kernel.ts';
import type { Formats } from '../packing/data.ts';
import { laneBytes, type Rows } from '../rows.ts';

/** Where each row lies, for skipping the pairs on which a narrow kernel is nearly 0: see assembly/matrix/nearby.ts. */
export interface Atlas {
  coordinates: Pointer;
  /** For each row. */
  bytes: number;
}

const FEWEST_ROWS = 4096;
/** Boxes tell little apart in many dimensions. */
const MOST_COLUMNS = 128;
const LEAF = 24;

function columnsOf({ words, lane }: Rows): number {
  return lane === 'int16' ? 2 * words : words;
}

/** Whether most values of the kernel are negligible, going by a sample. */
export function* isNarrow(pool: ThreadPool, kernel: Kernel, { fast, exact }: Formats): Steps<boolean> {
  if (kernel.type !== 'rbf' || !fast || fast.rows.count < FEWEST_ROWS || columnsOf(fast.rows) > MOST_COLUMNS)
    return false;
  // A box around zeros and ones is soon the whole cube.
  if (fast.rows.lane === 'binary') return false;
  // Coordinates are float32, and must be good to a small part of the kernel's width.
  if (kernel.gamma * fast.rows.largestNorm > 1e10) return false;
  const arena = pool.engine.arena();
  try {
    const sample = arena.array(Uint32Array, 64);
    for (let k = 0; k < 64; k++) sample[k] = (((k * 27) % 64) * exact.rows.count) / 64;
    const values = arena.array(Float64Array, 32 * 32);
    const targets = arena.array(Uint32Array, 32);
    for (let k = 0; k < 32; k++) targets[k] = values.byteOffset + 256 * k;
    yield* new Blocks(pool, arena, kernel, exact).store(sample.subarray(32), sample.subarray(0, 32), targets);
    return values.filter((value) => value < 1e-7).length > 0.6 * values.length;
  } finally {
    arena.release();
  }
}

export function buildAtlas(pool: ThreadPool, arena: Arena, rows: Rows): Atlas {
  const wasm = pool.engine.load(program);
  const width = 4 * Math.ceil(columnsOf(rows) / 4);
  const bytes = 4 * width;
  const start = arena.bytes(rows.count * bytes);
  const sparse = +(rows.storage === 'sparse');
  pool.run(
    wasm.toCoordinates,
    rows.count,
    1024,
    rows.count * width,
    rows.starts,
    sparse,
    +(rows.lane === 'int16'),
    start,
    bytes,
  );
  return { coordinates: start, bytes };
}

/** The rows in the order of a tree's leaves, so that a run of them is compact. Each box is halved along its longest side. */
export function* orderByPlace(pool: ThreadPool, arena: Arena, rows: Rows): Steps<Uint32Array> {
  const order = arena.copy(Uint32Array, sequence(rows.count));
  const scratch = pool.engine.arena();
  try {
    const wasm = pool.engine.load(program);
    const { coordinates: start, bytes } = buildAtlas(pool, scratch, rows);
    const width = bytes / 4;
    const coordinates = scratch.view(Float32Array, start, rows.count * width);
    const box = scratch.array(Float32Array, 2 * width);

    function split(from: number, to: number): number {
      wasm.enclose(start, bytes, order.byteOffset + 4 * from, to - from, box.byteOffset);
      let axis = 0;
      for (let k = 1; k < width; k++) if (box[width + k] - box[k] > box[width + axis] - box[axis]) axis = k;
      const middle = (box[axis] + box[width + axis]) / 2;
      let cut = from;
      for (let at = from; at < to; at++) {
        const row = order[at];
        if (coordinates[row * width + axis] > middle) continue;
        order[at] = order[cut];
        order[cut++] = row;
      }
      return cut;
    }

    const ends = [rows.count];
    for (let from = 0, work = 0; ends.length > 0; ) {
      const to = ends[ends.length - 1];
      const cut = to - from > LEAF ? split(from, to) : to;
      work += to - from;
      if (cut < to) ends.push(cut);
      else from = ends.pop() as number;
      if (work < 200_000) continue;
      work = 0;
      // Any order is right, if slower.
      if (yield) break;
    }
    return order;
  } finally {
    scratch.release();
  }
}

/** A copy of the rows in another order. Neighbours are read together, and then lie together too. */
export function reorder({ engine }: ThreadPool, arena: Arena, rows: Rows, order: Uint32Array): Rows {
  const { count } = rows;
  const given = arena.view(Uint32Array, rows.starts, count + 1);
  const normBytes = laneBytes(rows.lane);
  const starts = arena.array(Uint32Array, count + 1);
  const norms = arena.bytes(normBytes * count);
  starts[0] = arena.bytes(given[count] - given[0]);
  engine.load(program).copyRows(rows.starts, rows.norms, normBytes, order.byteOffset, count, starts.byteOffset, norms);
  return { ...rows, starts: starts.byteOffset, norms };
}
