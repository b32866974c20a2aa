// A working set: a few variables and their Gram matrix, of T. Its arrays lie at fixed distances, so that one register
// addresses them all. The descent is scaled to be near 1 and shifted to be near 0, which changes no step.
import { Bytes, doubleAt, Pointers, pointerAt, setDouble } from '../lanes';

/** Room for 2,048 of f64, and a cache line so that the arrays fall into different cache sets. */
const SPAN: usize = 16448;

// Arrays of T, padded to whole pairs of vectors.
export const DESCENT: usize = 64;
export const HALF_DIAGONAL: usize = DESCENT + SPAN;
/** For each group in turn: 0 where a variable of it can rise, else BARRED; then the same for falling. */
export const MASKS: usize = HALF_DIAGONAL + SPAN;
export const FALL_MASK: usize = SPAN;
export const GROUP_MASKS: usize = 2 * SPAN;
// Arrays of f64.
export const BETA: usize = MASKS + 4 * SPAN;
export const LOWER: usize = BETA + SPAN;
export const UPPER: usize = LOWER + SPAN;
export const GIVEN_DESCENT: usize = UPPER + SPAN;

/** Finite, since an index is written into the low bits of a score. */
export const BARRED: f64 = -1e30;

/** src/solvers/dual/working-set.ts reads and writes it, in this order. */
@unmanaged
export class WorkingSet {
  /** What 1 means in the scaled descent. */
  unit: f64;
  /** The least half curvature along a pair. */
  flat: f64;
  /** How far the objective has fallen. */
  gain: f64;
  size: i32;
  groups: i32;
  valueBytes: i32;
  /** The rows of the Gram matrix. */
  gram: Pointers;
}

export function arrayOf(set: WorkingSet, offset: usize): Bytes {
  return changetype<usize>(set) + offset;
}

export function valueAt<T>(array: Bytes, index: i32): f64 {
  return <f64>load<T>(array + index * sizeof<T>());
}

export function setValue<T>(array: Bytes, index: i32, value: f64): void {
  store<T>(array + index * sizeof<T>(), <T>value);
}

export function paddedBytes<T>(set: WorkingSet): usize {
  return (set.size * sizeof<T>() + 31) & ~31;
}

export function groupOf(set: WorkingSet, k: i32): i32 {
  return <i32>(set.groups == 2 && doubleAt(arrayOf(set, UPPER), k) <= 0);
}

/** Sets a variable, to its bound if rounding alone keeps it from there, and its masks. */
export function place<T>(set: WorkingSet, k: i32, beta: f64): void {
  const lower = doubleAt(arrayOf(set, LOWER), k);
  const upper = doubleAt(arrayOf(set, UPPER), k);
  const rounding = 1e-14 * abs(doubleAt(arrayOf(set, BETA), k));
  if (upper - beta <= rounding) beta = upper;
  if (beta - lower <= rounding) beta = lower;
  setDouble(arrayOf(set, BETA), k, beta);
  const masks = arrayOf(set, MASKS) + groupOf(set, k) * GROUP_MASKS;
  setValue<T>(masks, k, beta < upper ? 0 : BARRED);
  setValue<T>(masks + FALL_MASK, k, beta > lower ? 0 : BARRED);
}

export function shiftGroup<T>(set: WorkingSet, group: i32, shift: f64): void {
  const descent = arrayOf(set, DESCENT);
  for (let k = 0; k < set.size; k++)
    if (groupOf(set, k) == group) setValue<T>(descent, k, valueAt<T>(descent, k) - shift);
}

function prepare<T>(set: WorkingSet, middle0: f64, middle1: f64): void {
  const size = set.size;
  const padded = <i32>(paddedBytes<T>(set) / sizeof<T>());
  let largest: f64 = 1e-300;
  for (let k = 0; k < padded; k++) {
    for (let mask = 0; mask < 2 * set.groups; mask++) setValue<T>(arrayOf(set, MASKS) + mask * SPAN, k, BARRED);
    setValue<T>(arrayOf(set, DESCENT), k, 0);
    setValue<T>(arrayOf(set, HALF_DIAGONAL), k, 0);
    if (k >= size) continue;
    const row = pointerAt(set.gram, k);
    for (let pad = size; pad < padded; pad++) setValue<T>(row, pad, 0);
    const middle = groupOf(set, k) ? middle1 : middle0;
    setValue<T>(arrayOf(set, DESCENT), k, (doubleAt(arrayOf(set, GIVEN_DESCENT), k) - middle) / set.unit);
    setValue<T>(arrayOf(set, HALF_DIAGONAL), k, valueAt<T>(row, k) / 2);
    largest = max(largest, abs(valueAt<T>(row, k)));
    place<T>(set, k, doubleAt(arrayOf(set, BETA), k));
  }
  set.flat = sizeof<T>() == 4 ? max(1e-7 * largest, 1e-22) : max(2e-16 * largest, 1e-200);
}

/** Makes the arrays of T from those of f64, with each group's descent measured from its middle. */
export function prepareSet(set: WorkingSet, middle0: f64, middle1: f64): void {
  if (set.valueBytes == 4) prepare<f32>(set, middle0, middle1);
  else prepare<f64>(set, middle0, middle1);
}
