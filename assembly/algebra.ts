// Small dense algebra in f64. A factor L is stored by rows of `size`, with the inverse of its diagonal in its place.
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

/** x = L⁻¹ x, for the entries from `from` up to `to`, where those before `from` are 0. */
export function solveLower(factor: Doubles, size: i32, x: Doubles, from: i32, to: i32): void {
  for (let i = from; i < to; i++) {
    const row = rowOf(factor, size, i);
    setDouble(x, i, (doubleAt(x, i) - dot(row + (from << 3), x + (from << 3), i - from)) * doubleAt(row, i));
  }
}

/** x = L⁻ᵀ x. */
export function solveUpper(factor: Doubles, size: i32, x: Doubles): void {
  for (let i = size - 1; i >= 0; i--) {
    const row = rowOf(factor, size, i);
    setDouble(x, i, doubleAt(x, i) * doubleAt(row, i));
    addScaled<f64>(x, -doubleAt(x, i), row, i);
  }
}

/**
 * Factors the lower triangle, plus `ridge` on its diagonal, in place. A row that would make it indefinite is given an
 * infinite diagonal, which keeps its variable where it is.
 */
export function factorise(matrix: Doubles, size: i32, ridge: f64): void {
  for (let i = 0; i < size; i++) {
    const row = rowOf(matrix, size, i);
    solveLower(matrix, size, row, 0, i);
    const pivot = doubleAt(row, i) + ridge - dot(row, row, i);
    setDouble(row, i, pivot > ridge / 2 ? 1 / sqrt(pivot) : 0);
  }
}
