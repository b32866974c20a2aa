// An inverted index of sparse f32 rows: for each rare feature, the points that have it. A row of their kernel matrix then
// costs only the features that it shares with each point. Common features are quicker from a packed matrix, so they are
// moved to the front of each row, and the sums go on from theirs in a block's order, to the same bits.
// A feature's record is the start and end of its list of (4 × point, value). `rare` is 4 × the first rare feature.

import { shapeInto } from '../kernels/packed';
import { Setup, TILE_BYTES, VALUES } from '../kernels/setup';
import { toArguments } from '../kernels/shape';
import { Bytes, Ids, idAt, Pointers, pointerAt, setId } from '../lanes';

/** Adds up how many of the rows have each feature. */
export function countFeatures(starts: Pointers, count: i32, counts: Ids): void {
  for (let entry = pointerAt(starts, 0), end = pointerAt(starts, count); entry < end; entry += 8) {
    const counter = counts + load<usize>(entry);
    store<u32>(counter, load<u32>(counter) + 1);
  }
}

/** Copies a row's common entries, or its rare ones, under their new numbers. Returns the end of the copy. */
function copyKind(entry: Bytes, end: Bytes, numbers: Ids, rare: u32, isRare: bool, to: Bytes): Bytes {
  for (; entry < end; entry += 8) {
    const feature = load<u32>(numbers + load<usize>(entry)) << 2;
    store<u32>(to, feature);
    store<f32>(to, load<f32>(entry, 4), 4);
    to += (<usize>(feature >= rare == isRare)) << 3;
  }
  return to;
}

/**
 * Copies the rows, renumbered and common features first, from `wholes[0]` on, and those features alone from `heads[0]`
 * on.
 */
export function putCommonFirst(
  _thread: i32,
  from: i32,
  to: i32,
  starts: Pointers,
  numbers: Ids,
  rare: u32,
  wholes: Pointers,
  heads: Pointers,
  norms: Bytes,
): void {
  for (let row = from; row < to; row++) {
    const start = pointerAt(starts, row);
    const end = pointerAt(starts, row + 1);
    const whole = pointerAt(wholes, row);
    const last = copyKind(start, end, numbers, rare, true, copyKind(start, end, numbers, rare, false, whole));
    setId(wholes, row + 1, last);
    setId(heads, row + 1, copyKind(start, end, numbers, rare, false, pointerAt(heads, row)));
    let norm: f32 = 0;
    for (let entry = whole; entry < last; entry += 8) norm += load<f32>(entry, 4) * load<f32>(entry, 4);
    store<f32>(norms + (row << 2), norm);
  }
}

/** Where the rare entries of a row begin. */
function tailOf(starts: Pointers, heads: Pointers, row: i32): Bytes {
  return pointerAt(starts, row) + pointerAt(heads, row + 1) - pointerAt(heads, row);
}

/** Sets the zeroed records to each list's offset, and returns the bytes of all. */
export function planIndex(setup: Setup, heads: Pointers, points: Ids, count: i32, records: Bytes, features: i32): f64 {
  for (let p = 0; p < count; p++) {
    const end = pointerAt(setup.pointStarts, idAt(points, p) + 1);
    for (let entry = tailOf(setup.pointStarts, heads, idAt(points, p)); entry < end; entry += 8) {
      const record = records + 2 * load<usize>(entry);
      store<usize>(record, load<usize>(record, 4) + 8, 4);
    }
  }
  let total: usize = 0;
  for (let record = records; record < records + (features << 3); record += 8) {
    const bytes = load<usize>(record, 4);
    store<usize>(record, total);
    store<usize>(record, total, 4);
    total += bytes;
  }
  return <f64>total;
}

/** Writes the planned lists, and the points' norms. */
export function fillIndex(
  setup: Setup,
  heads: Pointers,
  points: Ids,
  count: i32,
  records: Bytes,
  lists: Bytes,
  norms: Bytes,
): void {
  for (let p = 0; p < count; p++) {
    const point = idAt(points, p);
    const end = pointerAt(setup.pointStarts, point + 1);
    store<f32>(norms + (p << 2), load<f32>(setup.pointNorms + (point << 2)));
    for (let entry = tailOf(setup.pointStarts, heads, point); entry < end; entry += 8) {
      const record = records + 2 * load<usize>(entry);
      const next = load<usize>(record, 4);
      store<u32>(lists + next, p << 2);
      store<f32>(lists + next, load<f32>(entry, 4), 4);
      store<usize>(record, next + 8, 4);
    }
  }
}

function addFeature(sums: Bytes, list: Bytes, end: Bytes, x: f32): void {
  for (; list < end; list += 8) {
    const sum = sums + load<usize>(list);
    store<f32>(sum, load<f32>(sum) + x * load<f32>(list, 4));
  }
}

/** Turns targets[r][p] from the common features' products into K(rows[r], point p of the index). */
export function finishFromIndex(
  thread: i32,
  from: i32,
  to: i32,
  setup: Setup,
  heads: Pointers,
  records: Bytes,
  lists: Bytes,
  norms: Bytes,
  lanes: usize,
  rows: Ids,
  targets: Pointers,
): void {
  const scratch = pointerAt(setup.scratches, thread) + VALUES;
  for (let r = from; r < to; r++) {
    const sums = pointerAt(targets, r);
    const end = pointerAt(setup.rowStarts, idAt(rows, r) + 1);
    for (let entry = tailOf(setup.rowStarts, heads, idAt(rows, r)); entry < end; entry += 8) {
      const record = records + 2 * load<usize>(entry);
      addFeature(sums, lists + load<usize>(record), lists + load<usize>(record, 4), load<f32>(entry, 4));
    }
    for (let at: usize = 0; at < 4 * lanes; at += TILE_BYTES / 2) {
      const bytes = min(TILE_BYTES / 2, 4 * lanes - at);
      toArguments<f32, f32>(setup, sums + at, rows + (r << 2), 1, bytes, norms + at, scratch);
      shapeInto<f32>(setup, scratch, bytes, sums + at);
    }
  }
}
