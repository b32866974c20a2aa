// A = L Lᵀ in blocks, for threads, with L stored as in ../algebra.ts. The width is a multiple of 4.
import { dot, solveLower, solveUpper } from '../algebra';
import { Doubles, doubleAt, setDouble, sumOfLanes } from '../lanes';
import { addProduct, skip } from './arrays';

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
  const inverse = doubleAt(pivot, column);
  setDouble(line0, column, (doubleAt(line0, column) - sumOfLanes<f64>(sum0) - odd * load<f64>(line0 + at)) * inverse);
  setDouble(line1, column, (doubleAt(line1, column) - sumOfLanes<f64>(sum1) - odd * load<f64>(line1 + at)) * inverse);
  setDouble(line2, column, (doubleAt(line2, column) - sumOfLanes<f64>(sum2) - odd * load<f64>(line2 + at)) * inverse);
  setDouble(line3, column, (doubleAt(line3, column) - sumOfLanes<f64>(sum3) - odd * load<f64>(line3 + at)) * inverse);
}

/** The 4 × 4 block on the diagonal. */
function eliminateCorner(matrix: Doubles, width: i32, top: i32): void {
  for (let row = top; row < top + 4; row++) {
    const line = skip(matrix, row * width);
    for (let column = top; column <= row; column++) {
      const pivot = skip(matrix, column * width);
      const entry = doubleAt(line, column);
      const rest = entry - dot(line, pivot, column);
      setDouble(line, column, column < row ? rest * doubleAt(pivot, column) : 1 / sqrt(max(rest, LEAST_PIVOT * entry)));
    }
  }
}

/** vector ← (L Lᵀ)⁻¹ vector. */
export function substitute(matrix: Doubles, width: i32, vector: Doubles): void {
  solveLower(matrix, width, vector, 0, width);
  solveUpper(matrix, width, vector);
}
