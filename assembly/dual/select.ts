// How far a problem is from its optimum, and which variables to work on.
import { Doubles, doubleAt, Ids, idAt, largestLane, setDouble, setId } from '../lanes';
import { pairOfSums, Variables } from './variables';

/** Fills `rising`, `falling` and `extremes`. `infinity` is passed in so that it stays in a register. */
export function findExtremes(variables: Variables, infinity: f64): void {
  const high = f64x2.splat(infinity);
  const low = f64x2.splat(-infinity);
  const zero = i32x4.splat(0);
  const sums = variables.sums;
  const split = variables.groups == 2;
  let up0 = low;
  let up1 = low;
  let down0 = high;
  let down1 = high;
  const end: usize = variables.count << 3;
  let at: usize = 0;
  do {
    const points = variables.point + (at >> 1);
    const g = f64x2.sub(v128.load(variables.linear + at), inline.always(pairOfSums(sums, points)));
    const beta = v128.load(variables.beta + at);
    const upper = v128.load(variables.upper + at);
    let rising = v128.bitselect(g, low, f64x2.lt(beta, upper));
    let falling = v128.bitselect(g, high, f64x2.gt(beta, v128.load(variables.lower + at)));
    v128.store(variables.rising + at, rising);
    v128.store(variables.falling + at, falling);
    if (split) {
      const positive = f64x2.gt(upper, zero);
      up1 = f64x2.pmax(up1, v128.bitselect(low, rising, positive));
      down1 = f64x2.pmin(down1, v128.bitselect(high, falling, positive));
      rising = v128.bitselect(rising, low, positive);
      falling = v128.bitselect(falling, high, positive);
    }
    up0 = f64x2.pmax(up0, rising);
    down0 = f64x2.pmin(down0, falling);
    at += 16;
  } while (at < end);
  setDouble(variables.extremes, 0, largestLane<f64>(up0));
  setDouble(variables.extremes, 1, -largestLane<f64>(f64x2.neg(down0)));
  setDouble(variables.extremes, 2, largestLane<f64>(up1));
  setDouble(variables.extremes, 3, -largestLane<f64>(f64x2.neg(down1)));
}

/** 0 or 2: where a variable's group begins in `extremes` and `window`. */
function sideOf(variables: Variables, v: i32): i32 {
  return (<i32>(variables.groups == 2) & <i32>(doubleAt(variables.upper, v) <= 0)) << 1;
}

/** Lists the variables inside the window, in order, and returns how many there are. */
export function listCandidates(variables: Variables, list: Ids): i32 {
  const window = variables.window;
  const split = variables.groups == 2;
  const rising = variables.rising;
  const falling = variables.falling;
  const count = variables.count;
  const zero = i32x4.splat(0);
  let found = 0;
  let v = 0;
  do {
    let least = v128.load64_splat(window);
    let greatest = v128.load64_splat(window, 8);
    if (split) {
      const positive = f64x2.gt(v128.load(variables.upper + (v << 3)), zero);
      least = v128.bitselect(least, v128.load64_splat(window, 16), positive);
      greatest = v128.bitselect(greatest, v128.load64_splat(window, 24), positive);
    }
    const inside = i64x2.bitmask(
      v128.or(f64x2.ge(v128.load(rising + (v << 3)), least), f64x2.le(v128.load(falling + (v << 3)), greatest)),
    );
    setId(list, found, v);
    found += inside & 1;
    setId(list, found, v + 1);
    found += inside >> 1;
    v += 2;
  } while (v < count);
  return found && idAt(list, found - 1) == count ? found - 1 : found;
}

const BUCKETS = 64;

/**
 * Sorts every `stride`-th candidate that is not taken into a side (a group, and rising or falling) and a bucket, worst
 * first.
 */
function rank(
  variables: Variables,
  list: Ids,
  count: i32,
  stride: i32,
  taken: Ids,
  stamp: i32,
  buckets: Ids,
  histogram: Ids,
  scales: Doubles,
): void {
  for (let at = histogram; at < histogram + 16 * BUCKETS + 16; at += 16) v128.store(at, i32x4.splat(0));
  const extremes = variables.extremes;
  for (let side = 0; side < 2 * variables.groups; side++) {
    const width = doubleAt(variables.window, side) - doubleAt(extremes, side);
    setDouble(scales, side, (side & 1 ? 1 : -1) * ((BUCKETS - 1) / max(abs(width), 1e-300)));
  }
  v128.store(scales, f64x2.splat(BUCKETS), 32);
  v128.store(scales, f64x2.splat(0x18000000000000), 48);
  const rising = variables.rising;
  const falling = variables.falling;
  const split = variables.groups == 2;
  for (let k = 0; k < count; k += stride) {
    const v = idAt(list, k);
    const first = split ? sideOf(variables, v) : 0;
    const gradients = v128.load64_lane(falling + (v << 3), v128.load64_zero(rising + (v << 3)), 1);
    const places = f64x2.mul(
      f64x2.sub(gradients, v128.load(extremes + (first << 3))),
      v128.load(scales + (first << 3)),
    );
    // A place is ∞ or NaN where the variable cannot move that way. The addition leaves a whole number in the low bits.
    const both = f64x2.add(f64x2.pmin(v128.load(scales, 32), places), v128.load(scales, 48));
    const rise = i32x4.extract_lane(both, 0);
    const fall = i32x4.extract_lane(both, 2);
    const side = first + <i32>(fall < rise);
    const bucket = select(4 * BUCKETS, side * BUCKETS + min(min(rise, fall), BUCKETS - 1), idAt(taken, v) == stamp);
    setId(buckets, k, bucket);
    setId(histogram, bucket, idAt(histogram, bucket) + 1);
  }
}

function sideSize(histogram: Ids, side: i32): i32 {
  let size = 0;
  for (let bucket = side * BUCKETS; bucket < (side + 1) * BUCKETS; bucket++) size += idAt(histogram, bucket);
  return size;
}

/** Ends each side's window after the bucket in which the histogram has counted `enough`. */
function narrowWindow(variables: Variables, histogram: Ids, scales: Doubles, enough: i32): void {
  for (let side = 0; side < 2 * variables.groups; side++) {
    let bucket = 0;
    for (let seen = 0; seen < enough && bucket < BUCKETS; bucket++) seen += idAt(histogram, side * BUCKETS + bucket);
    if (bucket < BUCKETS - 1)
      setDouble(variables.window, side, doubleAt(variables.extremes, side) + bucket / doubleAt(scales, side));
  }
}

/**
 * Writes up to `wanted` of the worst candidates, as many from each side as it has, and returns how many.
 * A histogram finds them without a sort; within the last bucket they are spread evenly. `work` holds 16 kB,
 * and the list, which must be that of the window, is used up.
 */
export function pickWorst(
  variables: Variables,
  list: Ids,
  count: i32,
  taken: Ids,
  stamp: i32,
  buckets: Ids,
  work: Ids,
  wanted: i32,
  picked: Ids,
): i32 {
  const histogram = work;
  const quotas = work + 5120;
  const credits = work + 10240;
  const sizes = work + 15360;
  const scales = sizes + 16;
  // Ranking costs several times as much as listing, so a sample tells first how narrow a window will do.
  const stride = min(wanted / 24, 16) | 1;
  if (count > 8 * wanted && stride > 2) {
    rank(variables, list, count, stride, taken, stamp, buckets, histogram, scales);
    narrowWindow(variables, histogram, scales, wanted / stride);
    count = listCandidates(variables, list);
  }
  rank(variables, list, count, 1, taken, stamp, buckets, histogram, scales);
  for (let side = 0; side < 4; side++) setId(sizes, side, sideSize(histogram, side));
  // The most that each side may give, so that together they give no more than is wanted.
  let share = 0;
  for (let bit = 1 << 28; bit; bit >>= 1) {
    let total = 0;
    for (let side = 0; side < 4; side++) total += min(share + bit, idAt(sizes, side));
    if (total <= wanted) share += bit;
  }
  for (let bucket = 0, left = 0; bucket <= 4 * BUCKETS; bucket++) {
    if (bucket % BUCKETS == 0) left = bucket < 4 * BUCKETS ? share : 0;
    const quota = min(left, idAt(histogram, bucket));
    left -= quota;
    setId(quotas, bucket, quota);
    setId(credits, bucket, 0);
  }
  let found = 0;
  for (let k = 0; k < count; k++) {
    const bucket = idAt(buckets, k);
    if (!idAt(quotas, bucket)) continue;
    let credit = idAt(credits, bucket) + idAt(quotas, bucket);
    if (credit >= idAt(histogram, bucket)) {
      credit -= idAt(histogram, bucket);
      setId(picked, found++, idAt(list, k));
    }
    setId(credits, bucket, credit);
  }
  return found;
}
