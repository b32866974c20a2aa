// The objective ‖w‖₁ + Σ |cost| × slack² along a step.
import { Doubles, doubleAt } from '../lanes';
import { Terms } from './terms';

/** How much the loss rises when `length` × `moves` is added to the decision values. */
export function lossRise(terms: Terms, length: f64): f64 {
  let rise: f64 = 0;
  for (let k = 0; k < terms.count; k++) {
    const cost = doubleAt(terms.costs, k);
    const side = copysign(1.0, cost);
    const residual = doubleAt(terms.residuals, k);
    const before = positivePart(side * residual);
    const after = positivePart(side * (residual - length * doubleAt(terms.moves, k)));
    rise += abs(cost) * (after - before) * (after + before);
  }
  return rise;
}

/** How much ‖w‖₁ rises when `length` × `step` is added to w. */
export function penaltyRise(weights: Doubles, step: Doubles, columns: i32, length: f64): f64 {
  let rise: f64 = 0;
  for (let k = 0; k < columns; k++) {
    const weight = doubleAt(weights, k);
    rise += abs(weight + length * doubleAt(step, k)) - abs(weight);
  }
  return rise;
}

/** The change of the bias at which the loss is least: Newton's method on its slope, kept within a bracket. */
export function bestShift(terms: Terms): f64 {
  let low = -Infinity;
  let high = Infinity;
  let shift: f64 = 0;
  for (let round = 0; round < 100; round++) {
    let pull: f64 = 0;
    let mass: f64 = 0;
    let curvature: f64 = 0;
    for (let k = 0; k < terms.count; k++) {
      const cost = doubleAt(terms.costs, k);
      const slack = positivePart(copysign(1.0, cost) * (doubleAt(terms.residuals, k) - shift));
      pull += cost * slack;
      mass += abs(cost) * slack;
      curvature += abs(cost) * f64(slack > 0);
    }
    if (abs(pull) <= 1e-12 * mass) break;
    if (pull > 0) low = shift;
    else high = shift;
    const next = shift + pull / curvature;
    if (next == shift) break;
    shift = next > low && next < high ? next : (low + high) / 2;
  }
  return shift;
}

/** ‖values‖∞. */
export function largestSize(values: Doubles, count: i32): f64 {
  let most: f64 = 0;
  for (let k = 0; k < count; k++) if (abs(doubleAt(values, k)) > most) most = abs(doubleAt(values, k));
  return most;
}

/** ‖values‖₁. */
export function totalSize(values: Doubles, count: i32): f64 {
  let total: f64 = 0;
  for (let k = 0; k < count; k++) total += abs(doubleAt(values, k));
  return total;
}

/** max(0, value), without a branch. */
function positivePart(value: f64): f64 {
  return 0.5 * (value + abs(value));
}
