import { Doubles, largestLane, setDouble, sumOfLanes } from '../lanes';
import { addProduct, skip } from './arrays';
import { Terms } from './terms';

function keepLarger(most: v128, values: v128, mask: v128): v128 {
  return f64x2.pmax(most, v128.bitselect(values, most, mask));
}

/** Writes the 12 numbers of an `Audit` (src/solvers/primal/audit.ts) at this chunk's place in `out`. Chunks are even. */
export function audit(
  _thread: i32,
  from: i32,
  to: i32,
  terms: Terms,
  softness: f64,
  top: f64,
  out: Doubles,
  chunk: i32,
): void {
  const zero = f64x2.splat(0);
  let floor = f64x2.splat(-Infinity);
  let negatedCeiling = floor;
  let loss = zero;
  let dual = zero;
  let mass = zero;
  let right = zero;
  let total = zero;
  let spread = zero;
  let pull = zero;
  let signed = zero;
  let net = zero;
  let bounded = zero;
  for (let k = from; k < to; k += 2) {
    const cost = v128.load(skip(terms.costs, k));
    const share = v128.load(skip(terms.shares, k));
    const target = v128.load(skip(terms.targets, k));
    const residual = v128.load(skip(terms.residuals, k));
    const sign = v128.and(cost, f64x2.splat(-0.0));
    const size = f64x2.abs(cost);
    const slack = f64x2.pmax(zero, v128.xor(residual, sign));
    const give = f64x2.mul(share, f64x2.splat(softness));
    const wanted = f64x2.sub(residual, v128.xor(give, sign));
    const up = f64x2.gt(cost, zero);
    const down = f64x2.lt(cost, zero);
    const mayGrow = f64x2.lt(share, f64x2.splat(top));
    const mayShrink = f64x2.gt(share, zero);
    floor = keepLarger(floor, wanted, v128.or(v128.and(up, mayGrow), v128.and(down, mayShrink)));
    negatedCeiling = keepLarger(
      negatedCeiling,
      f64x2.neg(wanted),
      v128.or(v128.and(down, mayGrow), v128.and(up, mayShrink)),
    );
    loss = addProduct(loss, size, softness ? f64x2.mul(slack, slack) : slack);
    dual = addProduct(dual, f64x2.mul(cost, share), target);
    mass = addProduct(mass, size, share);
    // A decision value of 0 counts as positive.
    right = f64x2.add(right, v128.and(size, v128.xor(f64x2.ge(target, residual), down)));
    total = f64x2.add(total, size);
    spread = addProduct(spread, size, slack);
    pull = addProduct(pull, size, residual);
    signed = f64x2.add(signed, cost);
    net = addProduct(net, cost, share);
    bounded = f64x2.add(bounded, v128.andnot(f64x2.splat(1), mayGrow));
  }
  const place = skip(out, 12 * (from / chunk));
  setDouble(place, 0, largestLane<f64>(floor));
  setDouble(place, 1, -largestLane<f64>(negatedCeiling));
  setDouble(place, 2, sumOfLanes<f64>(loss));
  setDouble(place, 3, sumOfLanes<f64>(dual));
  setDouble(place, 4, sumOfLanes<f64>(mass));
  setDouble(place, 5, sumOfLanes<f64>(right));
  setDouble(place, 6, sumOfLanes<f64>(total));
  setDouble(place, 7, sumOfLanes<f64>(spread));
  setDouble(place, 8, sumOfLanes<f64>(pull));
  setDouble(place, 9, sumOfLanes<f64>(signed));
  setDouble(place, 10, sumOfLanes<f64>(net));
  setDouble(place, 11, sumOfLanes<f64>(bounded));
}
