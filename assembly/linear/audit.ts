import { Doubles, largestLane, sumOfLanes } from '../lanes';
import { addProduct, skip } from './arrays';
import { Terms } from './terms';

/** What one chunk adds to the `Audit` of src/solvers/primal/audit.ts. */
@unmanaged
export class AuditTotals {
  floor: f64;
  ceiling: f64;
  loss: f64;
  gain: f64;
  mass: f64;
  right: f64;
  totalCost: f64;
  slack: f64;
  residual: f64;
  netCost: f64;
  imbalance: f64;
  bounded: f64;
}

function keepLarger(most: v128, values: v128, mask: v128): v128 {
  return f64x2.pmax(most, v128.bitselect(values, most, mask));
}

/** Writes the totals at this chunk's place in `out`. Chunks are even. */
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
  const totals = changetype<AuditTotals>(out + offsetof<AuditTotals>() * (from / chunk));
  totals.floor = largestLane<f64>(floor);
  totals.ceiling = -largestLane<f64>(negatedCeiling);
  totals.loss = sumOfLanes<f64>(loss);
  totals.gain = sumOfLanes<f64>(dual);
  totals.mass = sumOfLanes<f64>(mass);
  totals.right = sumOfLanes<f64>(right);
  totals.totalCost = sumOfLanes<f64>(total);
  totals.slack = sumOfLanes<f64>(spread);
  totals.residual = sumOfLanes<f64>(pull);
  totals.netCost = sumOfLanes<f64>(signed);
  totals.imbalance = sumOfLanes<f64>(net);
  totals.bounded = sumOfLanes<f64>(bounded);
}
