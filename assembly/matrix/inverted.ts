// An inverted index of sparse f32 rows: for each feature, the points that have it. A row of their kernel matrix then
// costs only the features that it shares with each point, added in the same order as in a panel, and so to the same bits.
// A feature's record is the start and end of its list of (4 × point, value). A common feature has a value for every
// point instead, and its record ends at 0.
import { Setup, TILE_BYTES, VALUES } from '../kernels/setup';
import { toArguments } from '../kernels/shape';
import { shapeInto } from '../kernels/sheet';
import { Bytes, Ids, idAt, multiplyAdd, Pointers, pointerAt } from '../lanes';

/** Sets the zeroed records to each list's offset and size, and returns the bytes of all. `lanes` is the padded count. */
export function planIndex(setup: Setup, points: Ids, count: i32, lanes: usize, records: Bytes, features: i32): f64 {
  for (let p = 0; p < count; p++) {
    const end = pointerAt(setup.pointStarts, idAt(points, p) + 1);
    for (let entry = pointerAt(setup.pointStarts, idAt(points, p)); entry < end; entry += 8) {
      const record = records + 2 * load<usize>(entry);
      store<usize>(record, load<usize>(record, 4) + 8, 4);
    }
  }
  let total: u64 = 0;
  for (let record = records; record < records + (features << 3); record += 8) {
    const bytes = load<usize>(record, 4);
    const isCommon = bytes > lanes;
    store<usize>(record, <usize>total);
    store<usize>(record, <usize>!isCommon, 4);
    total += isCommon ? lanes << 2 : bytes;
  }
  return <f64>total;
}

/** Writes the planned lists at `lists`, which must be zeros, and the points' norms. */
export function fillIndex(
  setup: Setup,
  points: Ids,
  count: i32,
  records: Bytes,
  features: i32,
  lists: Bytes,
  norms: Bytes,
): void {
  for (let record = records; record < records + (features << 3); record += 8) {
    const start = lists + load<usize>(record);
    store<usize>(record, start);
    if (load<usize>(record, 4)) store<usize>(record, start, 4);
  }
  for (let p = 0; p < count; p++) {
    const point = idAt(points, p);
    store<f32>(norms + (p << 2), load<f32>(setup.pointNorms + (point << 2)));
    for (let entry = pointerAt(setup.pointStarts, point); entry < pointerAt(setup.pointStarts, point + 1); entry += 8) {
      const record = records + 2 * load<usize>(entry);
      const end = load<usize>(record, 4);
      if (end) {
        store<u32>(end, p << 2);
        store<usize>(record, end + 8, 4);
      }
      store<f32>(end ? end + 4 : load<usize>(record) + (p << 2), load<f32>(entry, 4));
    }
  }
}

function addCommon(sums: Bytes, end: Bytes, values: Bytes, entry: Bytes): void {
  const x = v128.load32_splat(entry, 4);
  do {
    v128.store(sums, multiplyAdd<f32>(x, v128.load(values), v128.load(sums)));
    v128.store(sums, multiplyAdd<f32>(x, v128.load(values, 16), v128.load(sums, 16)), 16);
    sums += 32;
    values += 32;
  } while (sums < end);
}

function addRare(sums: Bytes, list: Bytes, end: Bytes, x: f32): void {
  for (; list < end; list += 8) {
    const sum = sums + load<usize>(list);
    store<f32>(sum, load<f32>(sum) + x * load<f32>(list, 4));
  }
}

/** targets[r][p] = K(rows[r], point p of the index), for the rows from `from` up to `to`. */
export function storeFromIndex(
  thread: i32,
  from: i32,
  to: i32,
  setup: Setup,
  records: Bytes,
  norms: Bytes,
  lanes: usize,
  rows: Ids,
  targets: Pointers,
): void {
  const scratch = pointerAt(setup.scratches, thread) + VALUES;
  for (let r = from; r < to; r++) {
    const sums = pointerAt(targets, r);
    for (let at = sums; at < sums + 4 * lanes; at += 16) v128.store(at, i32x4.splat(0));
    const end = pointerAt(setup.rowStarts, idAt(rows, r) + 1);
    for (let entry = pointerAt(setup.rowStarts, idAt(rows, r)); entry < end; entry += 8) {
      const record = records + 2 * load<usize>(entry);
      if (load<usize>(record, 4)) addRare(sums, load<usize>(record), load<usize>(record, 4), load<f32>(entry, 4));
      else addCommon(sums, sums + 4 * lanes, load<usize>(record), entry);
    }
    for (let at: usize = 0; at < 4 * lanes; at += TILE_BYTES / 2) {
      const bytes = min(TILE_BYTES / 2, 4 * lanes - at);
      toArguments<f32, f32>(setup, sums + at, rows + (r << 2), 1, bytes, norms + at, scratch);
      shapeInto<f32>(setup, scratch, bytes, sums + at);
    }
  }
}
