import { Doubles, doubleAt, Integers, integerAt, setDouble, setInteger } from './arrays';
import { addRow, Rows, rowDot } from './rows';
import { Terms } from './terms';

/** One fit's coordinate descent. Its fields are those of `State` in src/solvers/primal/coordinate-descent.ts. */
@unmanaged
class Descent {
  terms: f64;
  weights: f64;
  softness: f64;
  top: f64;
  penalty: f64;
  patience: f64;
  random: f64;
  active: f64;
  visited: f64;
  lowest: f64;
  highest: f64;
  imbalance: f64;
}

/** Lehmer's generator: the state stays between 1 and 2³¹ − 2. */
function nextRandom(state: u64): u64 {
  return (state * 48271) % 2147483647;
}

/**
 * Carries on the sweep of each fit in `fits` for `budget` more terms at most. A sweep visits the first `active` terms of
 * the fit's `list` in random order, sets each share to its best value, and drops those that are well stuck at a bound.
 */
export function sweep(
  _thread: i32,
  from: i32,
  to: i32,
  x: Rows,
  norms: Doubles,
  biasAt: i32,
  fits: Integers,
  budget: i32,
): void {
  for (let fit = from; fit < to; fit++) {
    sweepOne(changetype<Descent>(<usize>integerAt(fits, fit)), x, norms, biasAt, budget);
  }
}

function sweepOne(state: Descent, x: Rows, norms: Doubles, biasAt: i32, budget: i32): void {
  const terms = changetype<Terms>(<usize>state.terms);
  const weights = <Doubles>state.weights;
  const order = terms.list;
  let random = <u64>state.random;
  let active = <i32>state.active;
  let visited = <i32>state.visited;
  for (; budget > 0 && visited < active; budget--) {
    random = nextRandom(random);
    const drawn = visited + <i32>((random * <u64>(active - visited)) >> 31);
    const term = integerAt(order, drawn);
    setInteger(order, drawn, integerAt(order, visited));
    if (visit(state, terms, term, x, norms, weights, biasAt)) setInteger(order, visited++, term);
    else setInteger(order, visited, integerAt(order, --active));
  }
  state.random = <f64>random;
  state.active = active;
  state.visited = visited;
}

/** One coordinate's step. Says whether the term stays in play. */
function visit(state: Descent, terms: Terms, term: i32, x: Rows, norms: Doubles, weights: Doubles, biasAt: i32): bool {
  const row = integerAt(terms.rows, term);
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
  return true;
}
