// The variables of a dual problem, and the passes over them that keep its books.
import { Bytes, Doubles, doubleAt, Ids, idAt, multiplyAdd, setDouble, setId, sumOfLanes } from '../lanes';

/** The arrays are padded to an even length with a fixed variable. */
@unmanaged
export class Variables {
  count: i32;
  /** With two, the variables that are never positive form group 1. */
  groups: i32;
  point: Ids;
  linear: Doubles;
  lower: Doubles;
  upper: Doubles;
  beta: Doubles;
  /** Kβ, for each point. */
  sums: Doubles;
  /** The gradient g = linear − Kβ where a variable can rise, else −∞; and where it can fall, else +∞. */
  rising: Doubles;
  falling: Doubles;
  /** For each group, the greatest of `rising` and the least of `falling`. */
  extremes: Doubles;
  /** For each group, the least `rising` and the greatest `falling` that make a variable a candidate. */
  window: Doubles;
}

/** Totals over the variables of one group. */
@unmanaged
export class GroupSummary {
  /** Its share of ½ βᵀKβ − linearᵀβ, and of ‖β‖². */
  objective: f64;
  size: f64;
  sum: f64;
  /** How many variables are free, and the sum of their gradients. */
  free: f64;
  freeGradients: f64;
  /** How far the variables can rise in all, and fall. */
  roomUp: f64;
  roomDown: f64;
}

/** What `assign` did: how many variables moved, the rise of ‖β‖², and ‖Δβ‖². */
@unmanaged
export class MoveTotals {
  moved: f64;
  growth: f64;
  squaredChange: f64;
}

function gradientOf(variables: Variables, v: i32): f64 {
  return doubleAt(variables.linear, v) - doubleAt(variables.sums, idAt(variables.point, v));
}

/** The sums of the two points at `points`. */
export function pairOfSums(sums: Doubles, points: Ids): v128 {
  return v128.load64_lane(sums + (load<u32>(points, 4) << 3), v128.load64_zero(sums + (load<u32>(points) << 3)), 1);
}

function isFree(variables: Variables, v: i32): i32 {
  const beta = doubleAt(variables.beta, v);
  return <i32>(beta > doubleAt(variables.lower, v)) & <i32>(beta < doubleAt(variables.upper, v));
}

function groupOf(variables: Variables, v: i32): i32 {
  return <i32>(variables.groups == 2) & <i32>(doubleAt(variables.upper, v) <= 0);
}

function add(totals: Doubles, index: i32, value: f64): void {
  setDouble(totals, index, doubleAt(totals, index) + value);
}

export function summarise(variables: Variables, group: i32, summary: GroupSummary): void {
  const zero = i32x4.splat(0);
  const sums = variables.sums;
  // Masks: one group has every variable, and the second of two has those whose upper bound is not positive.
  const all = i32x4.splat(variables.groups - 2);
  const flip = i32x4.splat(-group);
  let objective = zero;
  let size = zero;
  let sum = zero;
  let free = zero;
  let gradients = zero;
  let roomUp = zero;
  let roomDown = zero;
  const end: usize = variables.count << 3;
  let at: usize = 0;
  do {
    const linear = v128.load(variables.linear + at);
    const points = variables.point + (at >> 1);
    const gradient = f64x2.sub(linear, inline.always(pairOfSums(sums, points)));
    const upper = v128.load(variables.upper + at);
    const belongs = v128.or(v128.xor(f64x2.gt(upper, zero), flip), all);
    const beta = v128.and(v128.load(variables.beta + at), belongs);
    const up = v128.and(f64x2.sub(upper, beta), belongs);
    const down = v128.and(f64x2.sub(beta, v128.load(variables.lower + at)), belongs);
    const inside = v128.and(f64x2.gt(up, zero), f64x2.gt(down, zero));
    objective = multiplyAdd<f64>(beta, f64x2.add(linear, gradient), objective);
    size = multiplyAdd<f64>(beta, beta, size);
    sum = f64x2.add(sum, beta);
    free = i64x2.sub(free, inside);
    gradients = f64x2.add(gradients, v128.and(gradient, inside));
    roomUp = f64x2.add(roomUp, up);
    roomDown = f64x2.add(roomDown, down);
    at += 16;
  } while (at < end);
  summary.objective = -sumOfLanes<f64>(objective) / 2;
  summary.size = sumOfLanes<f64>(size);
  summary.sum = sumOfLanes<f64>(sum);
  summary.free = <f64>(i64x2.extract_lane(free, 0) + i64x2.extract_lane(free, 1));
  summary.freeGradients = sumOfLanes<f64>(gradients);
  summary.roomUp = sumOfLanes<f64>(roomUp);
  summary.roomDown = sumOfLanes<f64>(roomDown);
}

/** ½ ‖w‖² + Σ bound × loss at the given bias, for a problem with one group. A hard margin has no loss. */
export function primalObjective(variables: Variables, bias: f64): f64 {
  let total: f64 = 0;
  for (let v = 0; v < variables.count; v++) {
    const excess = gradientOf(variables, v) - bias;
    const bound = doubleAt(select(variables.upper, variables.lower, excess > 0), v);
    total += (doubleAt(variables.beta, v) * doubleAt(variables.sums, idAt(variables.point, v))) / 2;
    if (isFinite(bound)) total += bound * excess;
  }
  return total;
}

/** Adds each variable to its point's coefficient. */
export function sumByPoint(variables: Variables, coefficients: Doubles): void {
  for (let v = 0; v < variables.count; v++) add(coefficients, idAt(variables.point, v), doubleAt(variables.beta, v));
}

/** Lowers each point's slack to that of its variables: how far one that is 0 is from having to move, else 0. */
export function lowerSlacks(variables: Variables, bias0: f64, bias1: f64, slacks: Doubles): void {
  for (let v = 0; v < variables.count; v++) {
    const excess = gradientOf(variables, v) - (groupOf(variables, v) ? bias1 : bias0);
    const slack = doubleAt(variables.beta, v) != 0 ? 0 : doubleAt(variables.upper, v) > 0 ? -excess : excess;
    const point = idAt(variables.point, v);
    if (slack < doubleAt(slacks, point)) setDouble(slacks, point, slack);
  }
}

/** Lists the members' points, once each if `share`, and returns how many there are. */
export function listPoints(variables: Variables, members: Ids, count: i32, share: i32, points: Ids): i32 {
  let found = 0;
  for (let k = 0, last = -1; k < count; k++) {
    const point = idAt(variables.point, idAt(members, k));
    setId(points, found, point);
    found += <i32>(point != last) | (share ^ 1);
    last = point;
  }
  return found;
}

/** Copies the members into a subproblem whose points are those of `listPoints`. */
export function copyToSubproblem(variables: Variables, members: Ids, share: i32, subproblem: Variables): void {
  for (let k = 0, place = -1, last = -1; k < subproblem.count; k++) {
    const v = idAt(members, k);
    const point = idAt(variables.point, v);
    place += <i32>(point != last) | (share ^ 1);
    last = point;
    setId(subproblem.point, k, place);
    setDouble(subproblem.linear, k, doubleAt(variables.linear, v));
    setDouble(subproblem.lower, k, doubleAt(variables.lower, v));
    setDouble(subproblem.upper, k, doubleAt(variables.upper, v));
    setDouble(subproblem.beta, k, doubleAt(variables.beta, v));
    setDouble(subproblem.sums, place, doubleAt(variables.sums, point));
  }
}

/**
 * Gives `count` members, or else the first variables, their new values. Lists the changes by point, with a byte that says
 * whether the variable is free now, and returns how many.
 */
export function assign(
  variables: Variables,
  members: Ids,
  count: i32,
  values: Doubles,
  points: Ids,
  amounts: Doubles,
  free: Bytes,
  totals: MoveTotals,
): i32 {
  totals.moved = totals.growth = totals.squaredChange = 0;
  let found = 0;
  for (let k = 0; k < count; k++) {
    const v = members ? idAt(members, k) : k;
    const value = doubleAt(values, k);
    const change = value - doubleAt(variables.beta, v);
    if (change == 0) continue;
    totals.moved++;
    totals.growth += change * (2 * value - change);
    totals.squaredChange += change * change;
    setDouble(variables.beta, v, value);
    if (!found || idAt(points, found - 1) != idAt(variables.point, v)) {
      setId(points, found, idAt(variables.point, v));
      setDouble(amounts, found++, 0);
    }
    add(amounts, found - 1, change);
    store<u8>(free + found - 1, isFree(variables, v));
    if (doubleAt(amounts, found - 1) == 0) found--;
  }
  return found;
}
