// A = L Lᵀ, in place in the lower triangle of a `width` × `width` matrix. The width is a multiple of 4.
import { addProduct, addScaled, Doubles, dot, doubleAt, setDouble, skip, sumOfLanes } from './arrays';

/** A pivot this far below its diagonal entry is rounding noise. */
const LEAST_PIVOT = 1e-14;

/**
 * Computes the columns of L from `firstColumn` up to `endColumn`, given all earlier ones.
 * An item is four lines, counted from `firstLine`. Lines that cross the diagonal must be done first, and in order.
 */
export function eliminate(
  _thread: i32,
  from: i32,
  to: i32,
  matrix: Doubles,
  width: i32,
  firstLine: i32,
  firstColumn: i32,
  endColumn: i32,
): void {
  for (let top = firstLine + 4 * from; top < firstLine + 4 * to; top += 4) {
    for (let column = firstColumn; column < min(endColumn, top); column++) {
      eliminateFour(skip(matrix, top * width), width, skip(matrix, column * width), column);
    }
    if (top < endColumn) eliminateCorner(matrix, width, top);
  }
}

/** Entry `column` of four lines, from the finished line `pivot`. */
function eliminateFour(line0: Doubles, width: i32, pivot: Doubles, column: i32): void {
  const line1 = skip(line0, width);
  const line2 = skip(line1, width);
  const line3 = skip(line2, width);
  let sum0 = f64x2.splat(0);
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  let at: usize = 0;
  for (const end = (<usize>(column & ~1)) << 3; at < end; at += 16) {
    const pair = v128.load(pivot + at);
    sum0 = addProduct(sum0, pair, v128.load(line0 + at));
    sum1 = addProduct(sum1, pair, v128.load(line1 + at));
    sum2 = addProduct(sum2, pair, v128.load(line2 + at));
    sum3 = addProduct(sum3, pair, v128.load(line3 + at));
  }
  const odd = column & 1 ? load<f64>(pivot + at) : 0;
  const inverse = 1 / doubleAt(pivot, column);
  setDouble(line0, column, (doubleAt(line0, column) - sumOfLanes(sum0) - odd * load<f64>(line0 + at)) * inverse);
  setDouble(line1, column, (doubleAt(line1, column) - sumOfLanes(sum1) - odd * load<f64>(line1 + at)) * inverse);
  setDouble(line2, column, (doubleAt(line2, column) - sumOfLanes(sum2) - odd * load<f64>(line2 + at)) * inverse);
  setDouble(line3, column, (doubleAt(line3, column) - sumOfLanes(sum3) - odd * load<f64>(line3 + at)) * inverse);
}

/** The 4 × 4 block on the diagonal. */
function eliminateCorner(matrix: Doubles, width: i32, top: i32): void {
  for (let row = top; row < top + 4; row++) {
    const line = skip(matrix, row * width);
    for (let column = top; column <= row; column++) {
      const pivot = skip(matrix, column * width);
      const entry = doubleAt(line, column);
      const rest = entry - anyDot(line, pivot, column);
      setDouble(line, column, column < row ? rest / doubleAt(pivot, column) : sqrt(max(rest, LEAST_PIVOT * entry)));
    }
  }
}

function anyDot(a: Doubles, b: Doubles, length: i32): f64 {
  let sum = dot(a, b, length & ~3);
  for (let k = length & ~3; k < length; k++) sum += doubleAt(a, k) * doubleAt(b, k);
  return sum;
}

/** vector ← (L Lᵀ)⁻¹ vector. */
export function substitute(matrix: Doubles, width: i32, vector: Doubles): void {
  for (let row = 0; row < width; row++) {
    const line = skip(matrix, row * width);
    setDouble(vector, row, (doubleAt(vector, row) - anyDot(line, vector, row)) / doubleAt(line, row));
  }
  for (let row = width - 1; row >= 0; row--) {
    const line = skip(matrix, row * width);
    const value = doubleAt(vector, row) / doubleAt(line, row);
    setDouble(vector, row, value);
    addScaled(vector, -value, line, row & ~3);
    for (let k = row & ~3; k < row; k++) setDouble(vector, k, doubleAt(vector, k) - value * doubleAt(line, k));
  }
}
