// Between a fit's rows and its terms.
import { doubleAt, idAt, setDouble, setId } from '../lanes';
import { Terms } from './terms';

export function numberRows(terms: Terms): void {
  for (let k = 0; k < terms.count; k++) setId(terms.rows, k, k);
}

/** Turns classes in `targets` and row weights in `costs` into a term for each row. */
export function labelClasses(terms: Terms, positive: f64, cost: f64): void {
  for (let k = 0; k < terms.count; k++) {
    const side = <f64>(2 * i32(doubleAt(terms.targets, k) == positive) - 1);
    setDouble(terms.targets, k, side);
    setDouble(terms.costs, k, side * cost * doubleAt(terms.costs, k));
  }
}

/** Turns targets and row weights, in the first half of the arrays, into two terms for each row. */
export function labelTube(terms: Terms, epsilon: f64, cost: f64): void {
  for (let k = terms.count - 1; k >= 0; k--) {
    const side: f64 = k & 1 ? -1 : 1;
    setId(terms.rows, k, idAt(terms.rows, k >> 1));
    setDouble(terms.targets, k, doubleAt(terms.targets, k >> 1) - side * epsilon);
    setDouble(terms.costs, k, side * cost * doubleAt(terms.costs, k >> 1));
  }
}

/** Lists the rows that have a coefficient, with the coefficients in `moves`, and returns how many they are. */
export function listCoefficients(terms: Terms): i32 {
  let listed = 0;
  let sum: f64 = 0;
  for (let k = 0; k < terms.count; k++) {
    const row = idAt(terms.rows, k);
    sum += doubleAt(terms.costs, k) * doubleAt(terms.shares, k);
    if (k + 1 < terms.count && idAt(terms.rows, k + 1) == row) continue;
    setId(terms.list, listed, row);
    setDouble(terms.moves, listed, sum);
    listed += i32(sum != 0);
    sum = 0;
  }
  return listed;
}
