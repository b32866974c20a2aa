// Vector helpers that work on f32 and f64 lanes alike.

/** A byte address. The aliases below say what lies there. */
export type Bytes = usize;
export type Doubles = usize;
/** u32 numbers of rows, points or variables. */
export type Ids = usize;
/** u32 addresses. */
export type Pointers = usize;

export function idAt(ids: Ids, index: i32): i32 {
  return load<i32>(ids + ((<usize>index) << 2));
}

export function setId(ids: Ids, index: i32, id: i32): void {
  store<i32>(ids + ((<usize>index) << 2), id);
}

export function pointerAt(pointers: Pointers, index: i32): usize {
  return load<usize>(pointers + ((<usize>index) << 2));
}

export function doubleAt(values: Doubles, index: i32): f64 {
  return load<f64>(values + ((<usize>index) << 3));
}

export function setDouble(values: Doubles, index: i32, value: f64): void {
  store<f64>(values + ((<usize>index) << 3), value);
}

export function splat<T>(value: f64): v128 {
  return v128.splat<T>(<T>value);
}

/** One value from memory in every lane. */
export function loadSplat<T>(at: Bytes): v128 {
  return sizeof<T>() == 4 ? v128.load32_splat(at) : v128.load64_splat(at);
}

/** Two consecutive values as f64. */
export function loadWide<T>(at: Bytes): v128 {
  return sizeof<T>() == 4 ? f64x2.promote_low_f32x4(v128.load64_zero(at)) : v128.load(at);
}

export function multiplyAdd<T>(a: v128, b: v128, c: v128): v128 {
  return v128.add<T>(v128.mul<T>(a, b), c);
}

export function largestLane<T>(v: v128): T {
  v = v128.pmax<T>(v, v128.shuffle<f64>(v, v, 1, 0));
  if (sizeof<T>() == 4) v = v128.pmax<T>(v, v128.shuffle<f32>(v, v, 1, 0, 3, 2));
  return v128.extract_lane<T>(v, 0);
}

export function sumOfLanes<T>(v: v128): T {
  v = v128.add<T>(v, v128.shuffle<f64>(v, v, 1, 0));
  if (sizeof<T>() == 4) v = v128.add<T>(v, v128.shuffle<f32>(v, v, 1, 0, 3, 2));
  return v128.extract_lane<T>(v, 0);
}

/** sum + coefficient × the given pair of values, as f64. */
export function addPair<T>(sum: v128, coefficient: v128, values: Bytes, pair: usize): v128 {
  return multiplyAdd<f64>(loadWide<T>(values + pair * 2 * sizeof<T>()), coefficient, sum);
}

export function storeStrip(to: Bytes, first: v128, second: v128): void {
  v128.store(to, first);
  v128.store(to, second, 16);
}
