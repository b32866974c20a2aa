// Momentum for SMO. In a narrow valley its steps zigzag, while their sum over a stretch points along the floor. So after
// each stretch the variables go on the way they went, as far as that lowers the objective, which starts the next stretch.
// K × that way is the fall in the gradient, and so it needs no kernel rows but for the variables that a bound stops.
import { Bytes, doubleAt, idAt, multiplyAdd, setDouble, setId, splat } from '../lanes';
import {
  arrayOf,
  EARLIER_BETA,
  EARLIER_GRADIENT,
  FALL,
  GRADIENT,
  groupOf,
  isInside,
  LEAST_STRETCH,
  MOVERS,
  MOVES,
  paddedBytes,
  place,
  rowAtHand,
  valueAt,
  WorkingSet,
} from './working-set';

/** While more than one in this many free variables would be stopped, the valley is still changing. */
const FREE_FOR_EACH_STOPPED = 16;

/** to += factor × from, for the whole set. */
function addTimes<T>(set: WorkingSet, to: Bytes, factor: f64, from: Bytes): void {
  const factors = splat<T>(factor);
  for (const end = to + paddedBytes<T>(set); to < end; to += 16, from += 16)
    v128.store(to, multiplyAdd<T>(v128.load(from), factors, v128.load(to)));
}

/** Lists the variables that moved in this stretch, unless too many would be stopped, and begins the next. */
function listMovers<T>(set: WorkingSet): void {
  const earlier = arrayOf(set, EARLIER_BETA);
  let count = 0;
  let free = 0;
  let stopped = 0;
  for (let k = 0; k < set.size; k++) {
    const beta = doubleAt(set.beta, k);
    setId(arrayOf(set, MOVERS), count, k);
    count += <i32>(beta != doubleAt(earlier, k));
    free += isInside(set, k, beta);
  }
  for (let m = 0; m < count; m++) {
    const k = idAt(arrayOf(set, MOVERS), m);
    const beta = doubleAt(set.beta, k);
    const move = beta - doubleAt(earlier, k);
    setDouble(arrayOf(set, MOVES), m, move);
    setDouble(earlier, k, beta);
    stopped += 1 - isInside(set, k, beta + move);
  }
  for (let at = arrayOf(set, 0), end = at + paddedBytes<T>(set); at < end; at += 16) {
    v128.store(at, v128.sub<T>(v128.load(at, EARLIER_GRADIENT), v128.load(at, GRADIENT)), FALL);
    v128.store(at, v128.load(at, GRADIENT), EARLIER_GRADIENT);
  }
  set.movers = stopped * FREE_FOR_EACH_STOPPED > free ? 0 : count;
  set.stretch = LEAST_STRETCH + free / 4;
}

/** Of the free movers of k's group with room for `excess` more, the one with the greatest value in k's row; or −1. */
function nearestWithRoom<T>(set: WorkingSet, k: i32, row: Bytes, excess: f64): i32 {
  let nearest = -1;
  let greatest = -Infinity;
  for (let m = 0; m < set.movers; m++) {
    const other = idAt(arrayOf(set, MOVERS), m);
    if (valueAt<T>(row, other) <= greatest || other == k || groupOf(set, other) != groupOf(set, k)) continue;
    const beta = doubleAt(set.beta, other);
    if (!isInside(set, other, beta) || !isInside(set, other, beta + doubleAt(arrayOf(set, MOVES), m) + excess))
      continue;
    greatest = valueAt<T>(row, other);
    nearest = m;
  }
  return nearest;
}

/** Hands what a bound cuts off a move to the variable most like its own, which disturbs the gradient least. */
function stopAtBounds<T>(set: WorkingSet): void {
  const moves = arrayOf(set, MOVES);
  for (let m = 0; m < set.movers; m++) {
    const k = idAt(arrayOf(set, MOVERS), m);
    const beta = doubleAt(set.beta, k);
    const move = doubleAt(moves, m);
    const allowed = min(max(move, doubleAt(set.lower, k) - beta), doubleAt(set.upper, k) - beta);
    if (allowed == move) continue;
    const excess = move - allowed;
    const row = rowAtHand<T>(set, k, k);
    const heir = nearestWithRoom<T>(set, k, row, excess);
    if (heir < 0) {
      set.movers = 0;
      return;
    }
    const theirs = rowAtHand<T>(set, idAt(arrayOf(set, MOVERS), heir), k);
    setDouble(moves, m, allowed);
    setDouble(moves, heir, doubleAt(moves, heir) + excess);
    addTimes<T>(set, arrayOf(set, FALL), -excess / set.unit, row);
    addTimes<T>(set, arrayOf(set, FALL), excess / set.unit, theirs);
  }
}

/** Makes the share of the moves that is best. */
function advance<T>(set: WorkingSet): void {
  const movers = arrayOf(set, MOVERS);
  const moves = arrayOf(set, MOVES);
  let slope: f64 = 0;
  let curvature: f64 = 0;
  for (let m = 0; m < set.movers; m++) {
    slope += doubleAt(moves, m) * valueAt<T>(arrayOf(set, GRADIENT), idAt(movers, m));
    curvature += doubleAt(moves, m) * valueAt<T>(arrayOf(set, FALL), idAt(movers, m));
  }
  if (!(slope > 0)) return;
  const share = slope / max(slope, curvature);
  for (let m = 0; m < set.movers; m++)
    place<T>(set, idAt(movers, m), doubleAt(set.beta, idAt(movers, m)) + share * doubleAt(moves, m));
  addTimes<T>(set, arrayOf(set, GRADIENT), -share, arrayOf(set, FALL));
  set.gain += set.unit * share * (slope - (share * curvature) / 2);
}

/** Ends a stretch. */
export function applyMomentum<T>(set: WorkingSet): void {
  listMovers<T>(set);
  stopAtBounds<T>(set);
  advance<T>(set);
}
