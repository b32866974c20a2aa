/** The address of an array of float64. */
export type Doubles = usize;
/** The address of an array of int32. */
export type Integers = usize;
export type Bytes = usize;

export function doubleAt(array: Doubles, index: i32): f64 {
  return load<f64>(array + ((<usize>index) << 3));
}

export function setDouble(array: Doubles, index: i32, value: f64): void {
  store<f64>(array + ((<usize>index) << 3), value);
}

export function integerAt(array: Integers, index: i32): i32 {
  return load<i32>(array + ((<usize>index) << 2));
}

export function setInteger(array: Integers, index: i32, value: i32): void {
  store<i32>(array + ((<usize>index) << 2), value);
}

/** The address of that element. */
export function skip(array: Doubles, count: i32): Doubles {
  return array + ((<usize>count) << 3);
}

export function addTo(address: usize, amount: f64): void {
  store<f64>(address, load<f64>(address) + amount);
}

export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

export function sumOfLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** a·b. The length is a multiple of 4. */
export function dot(a: Doubles, b: Doubles, length: i32): f64 {
  let low = f64x2.splat(0);
  let high = low;
  for (const end = skip(a, length); a < end; a += 32, b += 32) {
    low = addProduct(low, v128.load(a), v128.load(b));
    high = addProduct(high, v128.load(a, 16), v128.load(b, 16));
  }
  return sumOfLanes(f64x2.add(low, high));
}

/** sum += factor × a. The length is a multiple of 4. */
export function addScaled(sum: Doubles, factor: f64, a: Doubles, length: i32): void {
  const factors = f64x2.splat(factor);
  for (const end = skip(a, length); a < end; a += 32, sum += 32) {
    v128.store(sum, addProduct(v128.load(sum), factors, v128.load(a)));
    v128.store(sum, addProduct(v128.load(sum, 16), factors, v128.load(a, 16)), 16);
  }
}

/** Adds `count` arrays of `length` numbers, which lie end to end, to `sum` in order, and clears them. */
export function mergeLanes(
  _thread: i32,
  from: i32,
  to: i32,
  sum: Doubles,
  lanes: Doubles,
  count: i32,
  length: i32,
): void {
  for (let lane = 0; lane < count; lane++) {
    const part = skip(lanes, lane * length + from);
    addScaled(skip(sum, from), 1, part, to - from);
    for (let at = part, end = skip(part, to - from); at < end; at += 16) v128.store(at, f64x2.splat(0));
  }
}
