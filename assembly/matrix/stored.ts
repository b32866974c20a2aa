// Passes over rows of kernel values that are in memory already. A value is 4 or 8 bytes.
import { addPair, Bytes, Doubles, Ids, idAt, Pointers, pointerAt, storeStrip } from '../lanes';

/** Adds up stored rows, four at a time. The last is repeated with a coefficient of 0. */
function multiplyRows<T>(from: i32, to: i32, rows: Pointers, coefficients: Doubles, count: i32, sums: Doubles): void {
  const zero = i32x4.splat(0);
  const end: usize = to * sizeof<T>();
  for (let row = 0; row < count; row += 4, coefficients += 32) {
    const k0 = pointerAt(rows, row);
    const k1 = pointerAt(rows, min(row + 1, count - 1));
    const k2 = pointerAt(rows, min(row + 2, count - 1));
    const k3 = pointerAt(rows, min(row + 3, count - 1));
    const c0 = v128.load64_splat(coefficients);
    const c1 = row + 1 < count ? v128.load64_splat(coefficients, 8) : zero;
    const c2 = row + 2 < count ? v128.load64_splat(coefficients, 16) : zero;
    const c3 = row + 3 < count ? v128.load64_splat(coefficients, 24) : zero;
    let sum = sums + (from << 3);
    for (let at: usize = from * sizeof<T>(); at < end; at += 4 * sizeof<T>(), sum += 32) {
      const s0 = addPair<T>(addPair<T>(v128.load(sum), c0, k0 + at, 0), c1, k1 + at, 0);
      const s1 = addPair<T>(addPair<T>(v128.load(sum, 16), c0, k0 + at, 1), c1, k1 + at, 1);
      storeStrip(
        sum,
        addPair<T>(addPair<T>(s0, c2, k2 + at, 0), c3, k3 + at, 0),
        addPair<T>(addPair<T>(s1, c2, k2 + at, 1), c3, k3 + at, 1),
      );
    }
  }
}

/** sums[p] += Σ coefficients[r] stored[r][p]. */
export function multiplyStored(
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
  if (valueBytes == 4) multiplyRows<f32>(first + from, first + to, stored, coefficients, count, sums);
  else multiplyRows<f64>(first + from, first + to, stored, coefficients, count, sums);
}

/** Four rows at a time, whose cache misses then overlap. The last is repeated. */
function gather<T>(from: i32, to: i32, sources: Pointers, columns: Ids, count: i32, targets: Pointers): void {
  for (let row = from; row < to; row += 4) {
    const s0 = pointerAt(sources, row);
    const s1 = pointerAt(sources, min(row + 1, to - 1));
    const s2 = pointerAt(sources, min(row + 2, to - 1));
    const s3 = pointerAt(sources, min(row + 3, to - 1));
    const t0 = pointerAt(targets, row);
    const t1 = pointerAt(targets, min(row + 1, to - 1));
    const t2 = pointerAt(targets, min(row + 2, to - 1));
    const t3 = pointerAt(targets, min(row + 3, to - 1));
    for (let c = 0; c < count; c++) {
      const column = idAt(columns, c) * sizeof<T>();
      const at = c * sizeof<T>();
      store<T>(t0 + at, load<T>(s0 + column));
      store<T>(t1 + at, load<T>(s1 + column));
      store<T>(t2 + at, load<T>(s2 + column));
      store<T>(t3 + at, load<T>(s3 + column));
    }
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
  if (valueBytes == 4) gather<u32>(from, to, sources, columns, count, targets);
  else gather<u64>(from, to, sources, columns, count, targets);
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
