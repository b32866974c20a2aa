// A narrow kernel is nearly 0 between distant points. In the order of a k-d tree's leaves, a run of rows is compact.
import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import { KD_TREE } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/matrix.ts';
import { Blocks } from '../evaluation/blocks.ts';
import type { Formats } from '../packing/data.ts';
import { laneBytes, type Rows } from '../rows.ts';

export interface KdTree {
  /** Each row's place in the tree's order. */
  places: Uint32Array;
  /** By place, `bytes` of float32 for each row. */
  coordinates: Pointer;
  bytes: number;
}

function columnsOf({ words, lane }: Rows): number {
  return lane === 'int16' ? 2 * words : words;
}

export function areMostlyNegligible(values: Float64Array): boolean {
  return values.filter((value) => value < 1e-7).length > 0.6 * values.length;
}

/** Whether most values of the RBF kernel are negligible, going by a sample. */
export function* isNarrow(pool: ThreadPool, gamma: number, { fast, exact }: Formats): Steps<boolean> {
  if (!fast || fast.rows.count < KD_TREE.fewestRows || columnsOf(fast.rows) > KD_TREE.mostColumns) return false;
  // A box around zeros and ones is soon the whole cube. And float32 must resolve a small part of the kernel's width.
  if (fast.rows.lane === 'binary' || gamma * fast.rows.largestNorm > 1e10) return false;
  const arena = pool.engine.arena();
  try {
    const sample = arena.array(Uint32Array, 64);
    for (let k = 0; k < 64; k++) sample[k] = (((k * 27) % 64) * exact.rows.count) / 64;
    const values = arena.array(Float64Array, 32 * 32);
    const targets = arena.array(Uint32Array, 32);
    for (let k = 0; k < 32; k++) targets[k] = values.byteOffset + 256 * k;
    const blocks = new Blocks(pool, arena, { type: 'rbf', gamma }, exact);
    yield* blocks.store(sample.subarray(32), sample.subarray(0, 32), targets);
    return areMostlyNegligible(values);
  } finally {
    arena.release();
  }
}

/** Copies of the rows in the tree's order. Neighbours are read together, and then lie together too. */
export function* sortIntoTree(
  pool: ThreadPool,
  arena: Arena,
  { exact, fast = exact }: Formats,
): Steps<Formats & { order: Uint32Array; tree: KdTree }> {
  const order = arena.copy(Uint32Array, sequence(exact.rows.count));
  yield* pool.traced('k-d tree', order.length, sortByPlace(pool, fast.rows, order));
  const places = arena.array(Uint32Array, order.length);
  for (let place = 0; place < order.length; place++) places[order[place]] = place;
  const exactRows = reorder(pool, arena, exact.rows, order);
  const rows = fast.rows === exact.rows ? exactRows : reorder(pool, arena, fast.rows, order);
  const tree = { places, ...coordinatesOf(pool, arena, rows) };
  return { exact: { ...exact, rows: exactRows }, fast: { ...fast, rows }, order, tree };
}

function coordinatesOf(pool: ThreadPool, arena: Arena, rows: Rows): Omit<KdTree, 'places'> {
  const { count, starts } = rows;
  const bytes = 16 * Math.ceil(columnsOf(rows) / 4);
  const coordinates = arena.bytes(count * bytes);
  const args = [starts, +(rows.storage === 'sparse'), +(rows.lane === 'int16'), coordinates, bytes] as const;
  pool.run(pool.engine.load(program).toCoordinates, count, 1024, (count * bytes) / 4, ...args);
  return { coordinates, bytes };
}

/** Halves each box along its longest side. */
function* sortByPlace(pool: ThreadPool, rows: Rows, order: Uint32Array): Steps<void> {
  const arena = pool.engine.arena();
  try {
    const { splitBox } = pool.engine.load(program);
    const { coordinates, bytes } = coordinatesOf(pool, arena, rows);
    const box = arena.bytes(2 * bytes);
    const ends = [rows.count];
    for (let from = 0, work = 0; ends.length > 0; ) {
      const to = ends[ends.length - 1];
      const count = to - from;
      const cut =
        count > KD_TREE.leaf ? from + splitBox(coordinates, bytes, order.byteOffset + 4 * from, count, box) : to;
      if (cut < to) ends.push(cut);
      else from = ends.pop() as number;
      work += count;
      if (work < 200_000) continue;
      work = 0;
      // When time is up, any order is right, if slower.
      if (yield) return;
    }
  } finally {
    arena.release();
  }
}

function reorder({ engine }: ThreadPool, arena: Arena, rows: Rows, order: Uint32Array): Rows {
  const { count } = rows;
  const given = arena.view(Uint32Array, rows.starts, count + 1);
  const normBytes = laneBytes(rows.lane);
  const starts = arena.array(Uint32Array, count + 1);
  const norms = arena.bytes(normBytes * count);
  starts[0] = arena.bytes(given[count] - given[0]);
  engine.load(program).copyRows(rows.starts, rows.norms, normBytes, order.byteOffset, count, starts.byteOffset, norms);
  return { ...rows, starts: starts.byteOffset, norms };
}
