import { Bytes, Doubles, doubleAt, Ids, idAt, largestLane, setDouble, setId, sumOfLanes } from '../lanes';
import { addProduct, skip } from './arrays';

/** The terms of a loss, as src/solvers/primal/terms.ts describes them. One more term, of cost 0, pads each array. */
@unmanaged
export class Terms {
  count: i32;
  rows: Ids;
  costs: Doubles;
  targets: Doubles;
  residuals: Doubles;
  shares: Doubles;
  moves: Doubles;
  list: Ids;
}

/** 2³² over the golden ratio. Its multiples are evenly spread, and follow no period in the data. */
const GOLDEN: u32 = 2654435769;

/** clamp(side × residual × stiffness, 0, top), for two terms. */
function sharesAt(residuals: v128, costs: v128, stiffness: v128, top: v128): v128 {
  const slack = v128.xor(residuals, v128.and(costs, f64x2.splat(-0.0)));
  return f64x2.pmin(f64x2.pmax(f64x2.splat(0), f64x2.mul(slack, stiffness)), top);
}

function isCurved(shares: v128, top: v128): v128 {
  return v128.and(f64x2.gt(shares, f64x2.splat(0)), f64x2.lt(shares, top));
}

/**
 * For a step of the given length, writes three numbers at this chunk's place in `out`: how much the loss's slope has
 * risen, its curvature over the stiffness, and the largest move. Chunks are even.
 */
export function probeLine(
  _thread: i32,
  from: i32,
  to: i32,
  terms: Terms,
  length: f64,
  stiffness: f64,
  top: f64,
  out: Doubles,
  chunk: i32,
): void {
  const costs = terms.costs;
  const residuals = terms.residuals;
  const shares = terms.shares;
  const moves = terms.moves;
  const back = f64x2.splat(-length);
  const stiffnesses = f64x2.splat(stiffness);
  const tops = f64x2.splat(top);
  let rise = f64x2.splat(0);
  let curvature = rise;
  let reach = rise;
  for (let at = (<usize>from) << 3, end = (<usize>to) << 3; at < end; at += 16) {
    const cost = v128.load(costs + at);
    const move = v128.load(moves + at);
    const share = inline.always(sharesAt(addProduct(v128.load(residuals + at), back, move), cost, stiffnesses, tops));
    const pull = f64x2.mul(cost, move);
    rise = addProduct(rise, pull, f64x2.sub(v128.load(shares + at), share));
    curvature = f64x2.add(curvature, v128.and(f64x2.abs(f64x2.mul(pull, move)), inline.always(isCurved(share, tops))));
    reach = f64x2.pmax(reach, f64x2.abs(move));
  }
  const place = 3 * (from / chunk);
  setDouble(out, place, sumOfLanes<f64>(rise));
  setDouble(out, place + 1, sumOfLanes<f64>(curvature));
  setDouble(out, place + 2, largestLane<f64>(reach));
}

/**
 * Takes a step and updates the shares. The rows whose coefficients changed are appended to `list`, which held `listed`,
 * and the falls of their coefficients overwrite `moves`. Returns the list's new length.
 */
export function advance(terms: Terms, from: i32, to: i32, length: f64, stiffness: f64, top: f64, listed: i32): i32 {
  const rows = terms.rows;
  const costs = terms.costs;
  const residuals = terms.residuals;
  const shares = terms.shares;
  const moves = terms.moves;
  const list = terms.list;
  const back = f64x2.splat(-length);
  const stiffnesses = f64x2.splat(stiffness);
  const tops = f64x2.splat(top);
  for (let k = from; k < to; k += 2) {
    const cost = v128.load(skip(costs, k));
    const residual = addProduct(v128.load(skip(residuals, k)), back, v128.load(skip(moves, k)));
    const share = inline.always(sharesAt(residual, cost, stiffnesses, tops));
    const fall = f64x2.mul(cost, f64x2.sub(v128.load(skip(shares, k)), share));
    const changed = i64x2.bitmask(f64x2.ne(fall, f64x2.splat(0)));
    v128.store(skip(residuals, k), residual);
    v128.store(skip(shares, k), share);
    setId(list, listed, idAt(rows, k));
    v128.store64_lane(skip(moves, listed), fall, 0);
    listed += changed & 1;
    setId(list, listed, idAt(rows, k + 1));
    v128.store64_lane(skip(moves, listed), fall, 1);
    listed += changed >> 1;
  }
  return listed;
}

/**
 * Compares the curved terms, in a fixed sample of the given `rate`, with `flags`, which it updates; with none if that
 * is 0. The rows of the terms that entered go to the front of `list`, and those that left go to its back, with their
 * costs' sizes at the same places in `moves`. `counts` holds how many entered, how many left and how many are curved.
 */
export function listCurved(terms: Terms, from: i32, to: i32, top: f64, rate: f64, flags: Bytes, counts: Ids): void {
  const limit = <u32>(rate * u32.MAX_VALUE);
  const rows = terms.rows;
  const costs = terms.costs;
  const shares = terms.shares;
  const moves = terms.moves;
  const list = terms.list;
  let front = idAt(counts, 0);
  let back = terms.count - 1 - idAt(counts, 1);
  let total = idAt(counts, 2);
  for (let k = from; k < to; k++) {
    const share = doubleAt(shares, k);
    const now = i32(share > 0) & i32(share < top) & i32(<u32>k * GOLDEN <= limit);
    total += now;
    if (now == (flags ? <i32>load<u8>(flags + k) : 0)) continue;
    if (flags) store<u8>(flags + k, now);
    const place = select(front, back, now);
    setId(list, place, idAt(rows, k));
    setDouble(moves, place, abs(doubleAt(costs, k)));
    front += now;
    back -= 1 - now;
  }
  setId(counts, 0, front);
  setId(counts, 1, terms.count - 1 - back);
  setId(counts, 2, total);
}

/** Turns the decision values in `moves` into residuals. */
export function setResiduals(_thread: i32, from: i32, to: i32, terms: Terms): void {
  for (let k = from; k < to; k++) setDouble(terms.residuals, k, doubleAt(terms.targets, k) - doubleAt(terms.moves, k));
}

export function shiftResiduals(_thread: i32, from: i32, to: i32, terms: Terms, constant: f64, perShare: f64): void {
  for (let k = from; k < to; k++) {
    const offset = constant + copysign(perShare * doubleAt(terms.shares, k), doubleAt(terms.costs, k));
    setDouble(terms.residuals, k, doubleAt(terms.residuals, k) + offset);
  }
}

/** Flags in `watched` the terms whose slack is within `distance` of `middle`, lists all flagged, and counts them. */
export function listNear(terms: Terms, middle: f64, distance: f64, watched: Bytes): i32 {
  let listed = 0;
  for (let k = 0; k < terms.count; k++) {
    const offset = doubleAt(terms.residuals, k) - copysign(middle, doubleAt(terms.costs, k));
    const flag = <i32>load<u8>(watched + k) | i32(abs(offset) < distance);
    store<u8>(watched + k, flag);
    setId(terms.list, listed, k);
    listed += flag;
  }
  return listed;
}

/** Fills `part` with the terms whose positions are in the list of `terms`. */
export function copyListed(terms: Terms, part: Terms): void {
  for (let k = 0; k < part.count; k++) {
    const term = idAt(terms.list, k);
    setId(part.rows, k, idAt(terms.rows, term));
    setDouble(part.costs, k, doubleAt(terms.costs, term));
    setDouble(part.targets, k, doubleAt(terms.targets, term));
    setDouble(part.residuals, k, doubleAt(terms.residuals, term));
    setDouble(part.shares, k, doubleAt(terms.shares, term));
  }
}

/** Fills `part` with one term from each of as many equal runs, at its run's whole cost. */
export function copySample(terms: Terms, part: Terms): void {
  const run = <f64>terms.count / part.count;
  for (let k = 0; k < part.count; k++) {
    const turn = <f64>(<u32>k * GOLDEN) / 4294967296.0;
    setId(terms.list, k, <i32>((k + turn) * run));
  }
  copyListed(terms, part);
  for (let k = 0; k < part.count; k++) setDouble(part.costs, k, run * doubleAt(part.costs, k));
}
