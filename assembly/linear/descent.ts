import { Doubles, doubleAt, idAt, setDouble, setId } from '../lanes';
import { addRow, Rows, rowDot } from './rows';
import { Terms } from './terms';

/** One fit's coordinate descent. */
@unmanaged
export class Descent {
  softness: f64;
  top: f64;
  /** What a step in Σ coefficient adds to the bias. */
  penalty: f64;
  /** A term at a bound leaves play when it is pressed against it harder than this. */
  patience: f64;
  /** Any other term leaves play when it is pulled less than this. */
  calm: f64;
  /** The state of Lehmer's generator, from 1 to 2³¹ − 2. */
  random: f64;
  /** The terms in play are the first `active` of the terms' list, and this sweep has been to the first `visited`. */
  active: f64;
  visited: f64;
  /** The extremes, in this sweep, of the bias change that a term would like. */
  lowest: f64;
  highest: f64;
  /** Σ coefficient. */
  imbalance: f64;
}

/** Carries a sweep on, in random order, for `budget` more terms at most. */
export function sweep(
  state: Descent,
  x: Rows,
  terms: Terms,
  weights: Doubles,
  norms: Doubles,
  biasAt: i32,
  budget: i32,
): void {
  const order = terms.list;
  let random = <u64>state.random;
  let active = <i32>state.active;
  let visited = <i32>state.visited;
  for (; budget > 0 && visited < active; budget--) {
    random = (random * 48271) % 2147483647;
    const drawn = visited + <i32>((random * <u64>(active - visited)) >> 31);
    const term = idAt(order, drawn);
    setId(order, drawn, idAt(order, visited));
    if (visit(state, x, terms, term, weights, norms, biasAt)) setId(order, visited++, term);
    else setId(order, visited, idAt(order, --active));
  }
  state.random = <f64>random;
  state.active = active;
  state.visited = visited;
}

/** Sets one share to its best value, and says whether the term stays in play. */
function visit(state: Descent, x: Rows, terms: Terms, term: i32, weights: Doubles, norms: Doubles, biasAt: i32): bool {
  const row = idAt(terms.rows, term);
  const cost = doubleAt(terms.costs, term);
  const share = doubleAt(terms.shares, term);
  const side = copysign(1.0, cost);
  const pull = side * (doubleAt(terms.targets, term) - inline.always(rowDot(x, row, weights))) - state.softness * share;
  if (share == 0 && pull <= 0) return pull > -state.patience;
  if (share == state.top && pull >= 0) return pull < state.patience;
  state.lowest = min(state.lowest, side * pull);
  state.highest = max(state.highest, side * pull);
  const curvature = abs(cost) * (doubleAt(norms, row) + state.penalty) + state.softness;
  const next = min(max(share + pull / curvature, 0), state.top);
  const change = cost * (next - share);
  const bias = doubleAt(weights, biasAt);
  setDouble(terms.shares, term, next);
  inline.always(addRow(x, row, change, weights));
  setDouble(weights, biasAt, bias + state.penalty * change);
  state.imbalance += change;
  return abs(pull) >= state.calm;
}

/** Lists the terms that are off their bounds, or pressed against them by no more than `near`, and counts them. */
export function listInPlay(terms: Terms, top: f64, near: f64): i32 {
  let listed = 0;
  for (let k = 0; k < terms.count; k++) {
    const slack = copysign(1.0, doubleAt(terms.costs, k)) * doubleAt(terms.residuals, k);
    const share = doubleAt(terms.shares, k);
    setId(terms.list, listed, k);
    listed += (i32(share > 0) | i32(slack >= -near)) & (i32(share < top) | i32(slack <= near));
  }
  return listed;
}

/** How far a share may safely be moved either way. */
function roomOf(share: f64, top: f64): f64 {
  return share * (1 - share / top);
}

/** Σ |cost| × room. */
export function totalRoom(terms: Terms, top: f64): f64 {
  let total: f64 = 0;
  for (let k = 0; k < terms.count; k++) total += abs(doubleAt(terms.costs, k)) * roomOf(doubleAt(terms.shares, k), top);
  return total;
}

/** Raises each coefficient by `rate` × |cost| × room. Lists the rows, with the changes in `moves`, and counts them. */
export function useRoom(terms: Terms, top: f64, rate: f64): i32 {
  let listed = 0;
  for (let k = 0; k < terms.count; k++) {
    const cost = doubleAt(terms.costs, k);
    const share = doubleAt(terms.shares, k);
    const change = copysign(1.0, cost) * rate * roomOf(share, top);
    setDouble(terms.shares, k, share + change);
    setId(terms.list, listed, idAt(terms.rows, k));
    setDouble(terms.moves, listed, cost * change);
    listed += i32(change != 0);
  }
  return listed;
}

/** Σ ‖x‖² over the terms. */
export function totalNorm(terms: Terms, norms: Doubles): f64 {
  let total: f64 = 0;
  for (let k = 0; k < terms.count; k++) total += doubleAt(norms, idAt(terms.rows, k));
  return total;
}
