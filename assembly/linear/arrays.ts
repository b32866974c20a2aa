import { addScaled } from '../algebra';
import { Doubles, doubleAt, Ids, idAt, multiplyAdd, setId } from '../lanes';

/** The address of that element. */
export function skip(array: Doubles, count: i32): Doubles {
  return array + ((<usize>count) << 3);
}

export function addTo(address: Doubles, amount: f64): void {
  store<f64>(address, load<f64>(address) + amount);
}

export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return multiplyAdd<f64>(a, b, sum);
}

export function addVector(sum: Doubles, factor: f64, vector: Doubles, length: i32): void {
  addScaled<f64>(sum, factor, vector, length);
}

/** Adds `count` arrays of `length` numbers, which lie end to end, to `sum` in order, and clears them. */
export function mergeLanes(
  _thread: i32,
  from: i32,
  to: i32,
  sum: Doubles,
  lanes: Doubles,
  count: i32,
  length: i32,
): void {
  for (let lane = 0; lane < count; lane++) {
    const part = skip(lanes, lane * length + from);
    addScaled<f64>(skip(sum, from), 1, part, to - from);
    for (let at = part, end = skip(part, to - from); at < end; at += 16) v128.store(at, f64x2.splat(0));
  }
}

/** The largest of some numbers, none of which is negative. */
export function largest(values: Doubles, count: i32): f64 {
  let most: f64 = 0;
  for (let k = 0; k < count; k++) most = max(most, doubleAt(values, k));
  return most;
}

/** Makes room in compressed sparse rows' offsets for one more entry in each row. */
export function widenOffsets(offsets: Ids, rows: i32): void {
  for (let row = 1; row <= rows; row++) setId(offsets, row, idAt(offsets, row) + row);
}
