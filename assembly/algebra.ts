// Small dense algebra in f64.
import { Bytes, Doubles, doubleAt, loadWide, multiplyAdd, setDouble, sumOfLanes } from './lanes';

export function dot(a: Doubles, b: Doubles, count: i32): f64 {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  for (const end = a + ((count & ~3) << 3); a < end; a += 32, b += 32) {
    s0 = multiplyAdd<f64>(v128.load(a), v128.load(b), s0);
    s1 = multiplyAdd<f64>(v128.load(a, 16), v128.load(b, 16), s1);
  }
  let sum = sumOfLanes<f64>(f64x2.add(s0, s1));
  for (let k = 0; k < (count & 3); k++) sum += doubleAt(a, k) * doubleAt(b, k);
  return sum;
}

/** y += factor × x, where x is of T. */
export function addScaled<T>(y: Doubles, factor: f64, x: Bytes, count: i32): void {
  const factors = f64x2.splat(factor);
  for (const end = y + ((count & ~3) << 3); y < end; y += 32, x += 4 * sizeof<T>()) {
    v128.store(y, multiplyAdd<f64>(loadWide<T>(x), factors, v128.load(y)));
    v128.store(y, multiplyAdd<f64>(loadWide<T>(x + 2 * sizeof<T>()), factors, v128.load(y, 16)), 16);
  }
  for (let k = 0; k < (count & 3); k++) setDouble(y, k, doubleAt(y, k) + factor * <f64>load<T>(x + k * sizeof<T>()));
}

export function rowOf(matrix: Doubles, size: i32, row: i32): Doubles {
  return matrix + ((row * size) << 3);
}
