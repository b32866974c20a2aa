// Second-order SMO (Fan, Chen and Lin, 2005) on a working set.
// A score carries its variable's index in its low bits, so that one running maximum finds both.

import { Bytes, doubleAt, largestLane, splat } from '../lanes';
import { applyMomentum } from './momentum';
import {
  arrayOf,
  BARRED,
  FALL_MASK,
  GRADIENT,
  GROUP_MASKS,
  HALF_DIAGONAL,
  MASKS,
  paddedBytes,
  place,
  roundingOf,
  rowAtHand,
  shiftGroup,
  valueAt,
  WorkingSet,
} from './working-set';

function whole<T>(value: i32): v128 {
  return sizeof<T>() == 4 ? i32x4.splat(value) : i64x2.splat(value);
}

function firstIndices<T>(): v128 {
  return sizeof<T>() == 4 ? i32x4(0, 1, 2, 3) : i64x2(0, 1);
}

function tagged(scores: v128, indices: v128, keep: v128): v128 {
  return v128.or(v128.and(scores, keep), indices);
}

function indexOf<T>(score: T, indexBits: i32): i32 {
  return (sizeof<T>() == 4 ? reinterpret<i32>(<f32>score) : <i32>reinterpret<i64>(<f64>score)) & indexBits;
}

/** gradient −= step × (first − second), and the tagged greatest gradient among the variables that can rise. */
function updateAndLead<T>(
  set: Bytes,
  masks: Bytes,
  bytes: usize,
  first: Bytes,
  second: Bytes,
  step: f64,
  indexBits: i32,
): T {
  const steps = splat<T>(step);
  const keep = whole<T>(~indexBits);
  const advance = whole<T>((16 / sizeof<T>()) & indexBits);
  let indices = firstIndices<T>();
  let best0 = splat<T>(BARRED);
  let best1 = best0;
  const end = set + bytes;
  do {
    const g0 = v128.sub<T>(
      v128.load(set, GRADIENT),
      v128.mul<T>(steps, v128.sub<T>(v128.load(first), v128.load(second))),
    );
    v128.store(set, g0, GRADIENT);
    best0 = v128.pmax<T>(best0, tagged(v128.add<T>(g0, v128.load(masks)), indices, keep));
    indices = i32x4.add(indices, advance);
    const g1 = v128.sub<T>(
      v128.load(set, GRADIENT + 16),
      v128.mul<T>(steps, v128.sub<T>(v128.load(first, 16), v128.load(second, 16))),
    );
    v128.store(set, g1, GRADIENT + 16);
    best1 = v128.pmax<T>(best1, tagged(v128.add<T>(g1, v128.load(masks, 16)), indices, keep));
    indices = i32x4.add(indices, advance);
    set += 32;
    masks += 32;
    first += 32;
    second += 32;
  } while (set < end);
  return largestLane<T>(v128.pmax<T>(best0, best1));
}

/**
 * The variable whose fall gains most with the lead's rise, difference² / curvature; −1 if no difference reaches the
 * tolerance.
 */
function partner<T>(
  set: Bytes,
  masks: Bytes,
  bytes: usize,
  row: Bytes,
  gradient: f64,
  half: f64,
  flat: f64,
  tolerance: f64,
  indexBits: i32,
): i32 {
  const lead = splat<T>(gradient);
  const halves = splat<T>(half);
  const least = splat<T>(flat);
  const zero = whole<T>(indexBits >> 16);
  const keep = whole<T>(~indexBits);
  const advance = whole<T>((16 / sizeof<T>()) & indexBits);
  let indices = firstIndices<T>();
  let best = zero;
  let gap = zero;
  const end = set + bytes;
  do {
    const difference = v128.pmax<T>(
      v128.add<T>(v128.sub<T>(lead, v128.load(set, GRADIENT)), v128.load(masks, FALL_MASK)),
      zero,
    );
    const curvature = v128.pmax<T>(
      v128.sub<T>(v128.add<T>(halves, v128.load(set, HALF_DIAGONAL)), v128.load(row)),
      least,
    );
    best = v128.pmax<T>(best, tagged(v128.div<T>(v128.mul<T>(difference, difference), curvature), indices, keep));
    gap = v128.pmax<T>(gap, difference);
    indices = i32x4.add(indices, advance);
    set += 16;
    masks += 16;
    row += 16;
  } while (set < end);
  return <f64>largestLane<T>(gap) < tolerance ? -1 : indexOf<T>(largestLane<T>(best), indexBits);
}

function takeSteps<T>(set: WorkingSet, tolerance: f64, limit: i32): i32 {
  const base = arrayOf(set, 0);
  const gradient = base + GRADIENT;
  const bytes = paddedBytes<T>(set);
  // Each bit costs a score one of its own. Constant vectors are made from this too, so that they stay in registers.
  const indexBits = set.size > 4096 ? 8191 : 4095;
  // Going past the best point along a pair saves steps, as in successive over-relaxation, unless there are few.
  const overshoot = set.size > 200 ? 1.3 : 1.0;
  let first = base + HALF_DIAGONAL;
  let second = first;
  let step: f64 = 0;
  let steps = 0;

  // With two groups, they take turns.
  for (let settled = 0; settled < set.groups; set.turn ^= set.groups - 1) {
    const masks = base + MASKS + set.turn * GROUP_MASKS;
    const lead = updateAndLead<T>(base, masks, bytes, first, second, step / set.unit, indexBits);
    const stepped = steps > 0 && !settled;
    step = 0;
    settled++;
    if (steps == limit || (set.paused && stepped)) break;
    if (lead < <T>(BARRED / 2)) continue;
    const i = indexOf<T>(lead, indexBits);
    first = rowAtHand<T>(set, i, i);
    const half = valueAt<T>(base + HALF_DIAGONAL, i);
    // A flat pair has values of the lead's own size. A far outlier's would shorten the steps of all other pairs.
    const flat = roundingOf<T>(max(2 * abs(half), set.flat * 1e-7));
    const j = partner<T>(base, masks, bytes, first, valueAt<T>(gradient, i), half, flat, tolerance, indexBits);
    if (j < 0) continue;
    second = rowAtHand<T>(set, j, i);
    const scaled = valueAt<T>(gradient, i) - valueAt<T>(gradient, j);
    const difference = scaled * set.unit;
    const curvature = half + valueAt<T>(base + HALF_DIAGONAL, j) - valueAt<T>(first, j);
    const betaI = doubleAt(set.beta, i);
    const betaJ = doubleAt(set.beta, j);
    const room = min(doubleAt(set.upper, i) - betaI, betaJ - doubleAt(set.lower, j));
    step = min((overshoot * difference) / (2 * max(curvature, flat)), room);
    place<T>(set, i, betaI + step);
    place<T>(set, j, betaJ - step);
    set.gain += step * (difference - step * curvature);
    set.bias = valueAt<T>(gradient, i) - scaled / 2;
    // The tags hide differences that are small beside the values themselves.
    if (abs(<f64>lead) > 32 * max(scaled, tolerance)) shiftGroup<T>(set, set.turn, <f64>lead);
    settled = 0;
    steps++;
  }
  return steps;
}

function run<T>(set: WorkingSet, tolerance: f64, limit: i32): i32 {
  set.paused = 0;
  let steps = 0;
  while (steps < limit) {
    if (!set.stretch) applyMomentum<T>(set);
    const wanted = min(set.stretch, limit - steps);
    const taken = takeSteps<T>(set, tolerance, wanted);
    set.stretch -= taken;
    steps += taken;
    if (taken < wanted) break;
  }
  return steps;
}

/** Takes steps until each group's gap is below the tolerance, the set is paused, or `limit` of them. Returns how many. */
export function smo(set: WorkingSet, tolerance: f64, limit: i32): i32 {
  return set.valueBytes == 4 ? run<f32>(set, tolerance / set.unit, limit) : run<f64>(set, tolerance / set.unit, limit);
}
