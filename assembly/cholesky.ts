// A = L Lᵀ in blocks, for threads. L is stored by rows, with the inverse of its diagonal in its place. The width is a
// multiple of 4.
import { addScaled, dot, rowOf } from './algebra';
import { Doubles, doubleAt, multiplyAdd, setDouble, sumOfLanes } from './lanes';

/** A pivot this far below its diagonal entry is rounding noise. */
const LEAST_PIVOT = 1e-14;

/**
 * Computes the columns of L from `firstColumn` up to `endColumn`, given all earlier ones.
 * An item is four lines, counted from `firstLine`. Lines that cross the diagonal must be done first, and in order.
 * A pivot that is not above `floor` counts as infinite, which keeps its variable where it is.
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
  floor: f64,
): void {
  for (let top = firstLine + 4 * from; top < firstLine + 4 * to; top += 4) {
    for (let column = firstColumn; column < min(endColumn, top); column++) {
      eliminateFour(rowOf(matrix, width, top), width, rowOf(matrix, width, column), column);
    }
    if (top < endColumn) eliminateCorner(matrix, width, top, floor);
  }
}

/** Entry `column` of four lines, from the finished line `pivot`. */
function eliminateFour(line0: Doubles, width: i32, pivot: Doubles, column: i32): void {
  const line1 = rowOf(line0, width, 1);
  const line2 = rowOf(line1, width, 1);
  const line3 = rowOf(line2, width, 1);
  let sum0 = f64x2.splat(0);
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  let at: usize = 0;
  for (const end = (<usize>(column & ~1)) << 3; at < end; at += 16) {
    const pair = v128.load(pivot + at);
    sum0 = multiplyAdd<f64>(pair, v128.load(line0 + at), sum0);
    sum1 = multiplyAdd<f64>(pair, v128.load(line1 + at), sum1);
    sum2 = multiplyAdd<f64>(pair, v128.load(line2 + at), sum2);
    sum3 = multiplyAdd<f64>(pair, v128.load(line3 + at), sum3);
  }
  const odd = column & 1 ? load<f64>(pivot + at) : 0;
  const inverse = doubleAt(pivot, column);
  setDouble(line0, column, (doubleAt(line0, column) - sumOfLanes<f64>(sum0) - odd * load<f64>(line0 + at)) * inverse);
  setDouble(line1, column, (doubleAt(line1, column) - sumOfLanes<f64>(sum1) - odd * load<f64>(line1 + at)) * inverse);
  setDouble(line2, column, (doubleAt(line2, column) - sumOfLanes<f64>(sum2) - odd * load<f64>(line2 + at)) * inverse);
  setDouble(line3, column, (doubleAt(line3, column) - sumOfLanes<f64>(sum3) - odd * load<f64>(line3 + at)) * inverse);
}

/** The 4 × 4 block on the diagonal. */
function eliminateCorner(matrix: Doubles, width: i32, top: i32, floor: f64): void {
  for (let row = top; row < top + 4; row++) {
    const line = rowOf(matrix, width, row);
    for (let column = top; column <= row; column++) {
      const pivot = rowOf(matrix, width, column);
      const entry = doubleAt(line, column);
      const rest = entry - dot(line, pivot, column);
      if (column < row) setDouble(line, column, rest * doubleAt(pivot, column));
      else setDouble(line, column, rest <= floor ? 0 : 1 / sqrt(max(rest, LEAST_PIVOT * entry)));
    }
  }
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

/** vector ← (L Lᵀ)⁻¹ vector. */
export function substitute(matrix: Doubles, width: i32, vector: Doubles): void {
  solveLower(matrix, width, vector, 0, width);
  solveUpper(matrix, width, vector);
}
