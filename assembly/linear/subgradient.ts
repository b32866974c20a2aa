import { Doubles, doubleAt, idAt, setDouble } from '../lanes';
import { addRow, Rows, rowDot } from './rows';
import { Terms } from './terms';

/** The vectors of one fit's gradient descent, each as wide as a row. */
@unmanaged
export class Walk {
  biasAt: i32;
  /** The regulariser's part in a column's curvature: 1, or 0 to keep a given rate as it is. */
  damping: i32;
  weights: Doubles;
  /** The loss's subgradient: −Σ cost × row over the terms that have slack. */
  slope: Doubles;
  velocity: Doubles;
  /** Steps are those of plain descent on rows with this centre, each column's rate divided by its curvature. */
  centre: Doubles;
  curvatures: Doubles;
}

/** One step along the subgradient of the loss and of `share` of the regulariser. */
export function takeStep(walk: Walk, share: f64, rate: f64, momentum: f64): void {
  const biasSlope = doubleAt(walk.slope, walk.biasAt);
  let shift: f64 = 0;
  for (let k = 0; k <= walk.biasAt; k++) {
    const centre = doubleAt(walk.centre, k);
    const weight = doubleAt(walk.weights, k);
    const slope = k < walk.biasAt ? doubleAt(walk.slope, k) - centre * biasSlope + share * weight : biasSlope;
    const curvature = doubleAt(walk.curvatures, k) + (k < walk.biasAt ? walk.damping * rate : 0);
    const velocity = momentum * doubleAt(walk.velocity, k) - (rate * slope) / curvature;
    setDouble(walk.velocity, k, velocity);
    setDouble(walk.weights, k, weight + velocity);
    shift += centre * velocity;
  }
  setDouble(walk.weights, walk.biasAt, doubleAt(walk.weights, walk.biasAt) - shift);
}

/** A step for each batch of `size` terms, from place `from` up to `to` in the terms' `list`. */
export function takeBatches(walk: Walk, x: Rows, terms: Terms, from: i32, to: i32, size: i32, rate: f64): void {
  for (let first = from; first < to; first += size) {
    const end = min(to, first + size);
    for (let k = 0; k <= walk.biasAt; k++) setDouble(walk.slope, k, 0);
    for (let at = first; at < end; at++) {
      const term = idAt(terms.list, at);
      const row = idAt(terms.rows, term);
      const cost = doubleAt(terms.costs, term);
      if (cost * (doubleAt(terms.targets, term) - rowDot(x, row, walk.weights)) > 0) addRow(x, row, -cost, walk.slope);
    }
    takeStep(walk, <f64>(end - first) / terms.count, rate, 0);
  }
}
