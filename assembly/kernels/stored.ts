// Passes over rows of kernel values that are in memory already. A value is 4 or 8 bytes.
import { Bytes, Doubles, Ids, idAt, Pointers, pointerAt } from '../lanes';
import { foldStored } from './fold';

/** sums[p] += Σ coefficients[r] stored[r][p]. */
export function foldRows(
  _thread: i32,
  from: i32,
  to: i32,
  first: i32,
  valueBytes: i32,
  stored: Pointers,
  count: i32,
  coefficients: Doubles,
  sums: Doubles,
): void {
  if (valueBytes == 4) foldStored<f32>(first + from, first + to, stored, coefficients, count, sums);
  else foldStored<f64>(first + from, first + to, stored, coefficients, count, sums);
}

function gather<T>(source: Bytes, columns: Ids, count: i32, target: Bytes): void {
  for (const end = columns + (count << 2); columns < end; columns += 4, target += sizeof<T>()) {
    store<T>(target, load<T>(source + load<u32>(columns) * sizeof<T>()));
  }
}

/** targets[r][c] = sources[r][columns[c]], for the rows r from `from` up to `to`. */
export function gatherRows(
  _thread: i32,
  from: i32,
  to: i32,
  valueBytes: i32,
  sources: Pointers,
  columns: Ids,
  count: i32,
  targets: Pointers,
): void {
  for (let row = from; row < to; row++) {
    if (valueBytes == 4) gather<u32>(pointerAt(sources, row), columns, count, pointerAt(targets, row));
    else gather<u64>(pointerAt(sources, row), columns, count, pointerAt(targets, row));
  }
}

function copyValue(valueBytes: i32, target: Bytes, to: i32, source: Bytes, from: i32): void {
  if (valueBytes == 4) store<u32>(target + (to << 2), load<u32>(source + (from << 2)));
  else store<u64>(target + (to << 3), load<u64>(source + (from << 3)));
}

/** In each of the rows from `from` up to `to`, moves the c-th value to the rising places[c]. */
export function spreadRows(
  _thread: i32,
  from: i32,
  to: i32,
  valueBytes: i32,
  rows: Pointers,
  places: Ids,
  count: i32,
): void {
  for (let r = from; r < to; r++) {
    const row = pointerAt(rows, r);
    for (let c = count - 1; c >= 0; c--) inline.always(copyValue(valueBytes, row, idAt(places, c), row, c));
  }
}

/** targets[r][p] = known[p][points[r]], for each point p from `from` up to `to` whose row is known. */
export function mirrorColumns(
  _thread: i32,
  from: i32,
  to: i32,
  valueBytes: i32,
  known: Pointers,
  points: Ids,
  count: i32,
  targets: Pointers,
): void {
  for (let p = from; p < to; p++) {
    const source = pointerAt(known, p);
    if (source)
      for (let r = 0; r < count; r++)
        inline.always(copyValue(valueBytes, pointerAt(targets, r), p, source, idAt(points, r)));
  }
}
