// A problem small enough for SMO to take whole: one variable to each point, and rows of the kernel matrix, of T, fetched
// as they are needed. Its arrays lie at fixed distances, so that one register addresses them all.
// The gradient is scaled to be near 1 and shifted to be near 0, which changes no step.
import { callback } from '../env';
import { Bytes, Doubles, doubleAt, Ids, Pointers, pointerAt, setDouble, setId } from '../lanes';
import { Variables } from './variables';

export const MOST_VARIABLES = 8192;
/** Room for that many f64, and cache lines so that the arrays fall into different cache sets. */
const SPAN: usize = 8 * MOST_VARIABLES + 512;

// Arrays of T, padded to whole pairs of vectors.
export const GRADIENT: usize = 128;
export const HALF_DIAGONAL: usize = GRADIENT + SPAN;
/** For each group in turn: 0 where a variable of it can rise, else BARRED; then the same for falling. */
export const MASKS: usize = HALF_DIAGONAL + SPAN;
export const FALL_MASK: usize = SPAN;
export const GROUP_MASKS: usize = 2 * SPAN;

/** For momentum.ts: the gradient where this stretch of steps began, and its fall in the last one. */
export const EARLIER_GRADIENT: usize = MASKS + 2 * GROUP_MASKS;
export const FALL: usize = EARLIER_GRADIENT + SPAN;
// Likewise, of f64: the variables where the stretch began, and how far those in the list of movers have gone.
export const EARLIER_BETA: usize = FALL + SPAN;
export const MOVES: usize = EARLIER_BETA + SPAN;
export const MOVERS: usize = MOVES + SPAN;
/** The struct with its arrays. */
export const SET_BYTES: usize = MOVERS + SPAN;
export const LEAST_STRETCH = 24;

/** Finite, since an index is written into the low bits of a score. */
export const BARRED: f64 = -1e30;

@unmanaged
export class WorkingSet {
  /** How far the objective has fallen. */
  gain: f64;
  /** Set when loading rows has taken so long that SMO should return after this step. */
  paused: i32;
  valueBytes: i32;
  /** The rows of the kernel matrix, or 0 where one is not at hand. */
  rows: Pointers;
  /** The variables as they are being changed. */
  beta: Doubles;
  /** What 1 means in the scaled gradient. */
  unit: f64;
  /** What rounding may leave in the set's largest kernel value. */
  flat: f64;
  /** The scaled gradient midway between the last pair. */
  bias: f64;
  size: i32;
  groups: i32;
  /** The group whose turn it is. */
  turn: i32;
  lower: Doubles;
  upper: Doubles;
  /** The steps left in this stretch. */
  stretch: i32;
  /** While a stretch is being ended: how many variables moved in it. */
  movers: i32;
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
  return <i32>(set.groups == 2 && doubleAt(set.upper, k) <= 0);
}

export function isInside(set: WorkingSet, k: i32, beta: f64): i32 {
  return <i32>(beta > doubleAt(set.lower, k)) & <i32>(beta < doubleAt(set.upper, k));
}

/** A variable's row, with zeros after its end. The callback loads a missing one, and keeps the row of `other`. */
export function rowAtHand<T>(set: WorkingSet, k: i32, other: i32): Bytes {
  if (!pointerAt(set.rows, k)) set.paused = <i32>callback(k, other);
  const row = pointerAt(set.rows, k);
  for (let at: usize = 0; at < 32; at += 16) v128.store(row + set.size * sizeof<T>() + at, i32x4.splat(0));
  return row;
}

function setMasks<T>(set: WorkingSet, k: i32, beta: f64): void {
  const masks = arrayOf(set, MASKS) + groupOf(set, k) * GROUP_MASKS;
  setValue<T>(masks, k, BARRED * <f64>(beta >= doubleAt(set.upper, k)));
  setValue<T>(masks + FALL_MASK, k, BARRED * <f64>(beta <= doubleAt(set.lower, k)));
}

/** Sets a variable, to its bound if rounding alone keeps it from there. */
export function place<T>(set: WorkingSet, k: i32, beta: f64): void {
  const rounding = 1e-14 * abs(doubleAt(set.beta, k));
  if (doubleAt(set.upper, k) - beta <= rounding) beta = doubleAt(set.upper, k);
  if (beta - doubleAt(set.lower, k) <= rounding) beta = doubleAt(set.lower, k);
  setDouble(set.beta, k, beta);
  setMasks<T>(set, k, beta);
}

export function shiftGroup<T>(set: WorkingSet, group: i32, shift: f64): void {
  const gradient = arrayOf(set, GRADIENT);
  const earlier = arrayOf(set, EARLIER_GRADIENT);
  for (let k = 0; k < set.size; k++) {
    if (groupOf(set, k) != group) continue;
    setValue<T>(gradient, k, valueAt<T>(gradient, k) - shift);
    setValue<T>(earlier, k, valueAt<T>(earlier, k) - shift);
  }
}

/** A curvature below this cannot be told from 0, among kernel values of that size. */
export function roundingOf<T>(size: f64): f64 {
  return sizeof<T>() == 4 ? max(1e-7 * size, 1e-22) : max(2e-16 * size, 1e-200);
}

function prepare<T>(
  set: WorkingSet,
  variables: Variables,
  diagonal: Doubles,
  bias0: f64,
  bias1: f64,
  carried: f64,
): void {
  const size = set.size;
  const scale = 1 / set.unit;
  let largest: f64 = 1e-300;
  for (let k = set.groups == 1 ? size : 0; k < size + 8; k++) {
    for (let mask = 0; mask < 2 * set.groups; mask++) setValue<T>(arrayOf(set, MASKS) + mask * SPAN, k, BARRED);
  }
  for (let k = size; k < size + 8; k++) {
    setValue<T>(arrayOf(set, GRADIENT), k, 0);
    setValue<T>(arrayOf(set, EARLIER_GRADIENT), k, 0);
    setValue<T>(arrayOf(set, HALF_DIAGONAL), k, 0);
  }
  for (let k = 0; k < size; k++) {
    const bias = groupOf(set, k) ? bias1 : bias0;
    const gradient = (doubleAt(variables.linear, k) - doubleAt(variables.sums, k) - bias) * scale;
    let fall: f64 = 0;
    if (carried) fall = valueAt<T>(arrayOf(set, EARLIER_GRADIENT), k) - valueAt<T>(arrayOf(set, GRADIENT), k);
    else setDouble(arrayOf(set, EARLIER_BETA), k, doubleAt(variables.beta, k));
    setValue<T>(arrayOf(set, GRADIENT), k, gradient);
    setValue<T>(arrayOf(set, EARLIER_GRADIENT), k, gradient + carried * fall);
    setValue<T>(arrayOf(set, HALF_DIAGONAL), k, doubleAt(diagonal, k) / 2);
    if (abs(doubleAt(diagonal, k)) > largest) largest = abs(doubleAt(diagonal, k));
    setDouble(set.beta, k, doubleAt(variables.beta, k));
    setMasks<T>(set, k, doubleAt(variables.beta, k));
  }
  set.flat = roundingOf<T>(largest);
}

/**
 * Starts from the variables as they stand, with each group's gradient measured from its bias in units of `unit`.
 * `goesOn` says that they are as the set left them, so that it keeps its momentum.
 */
export function prepareSet(
  set: WorkingSet,
  variables: Variables,
  diagonal: Doubles,
  unit: f64,
  bias0: f64,
  bias1: f64,
  goesOn: i32,
): void {
  const carried = goesOn ? set.unit / unit : 0;
  if (!goesOn) set.stretch = LEAST_STRETCH + variables.count / 4;
  set.gain = 0;
  set.unit = unit;
  set.size = variables.count;
  set.groups = variables.groups;
  set.turn = 0;
  set.bias = 0;
  set.lower = variables.lower;
  set.upper = variables.upper;
  if (set.valueBytes == 4) prepare<f32>(set, variables, diagonal, bias0, bias1, carried);
  else prepare<f64>(set, variables, diagonal, bias0, bias1, carried);
}

function predict<T>(set: WorkingSet, tolerance: f64, runs: i32, list: Ids): i32 {
  const gradient = arrayOf(set, GRADIENT);
  const masks = arrayOf(set, MASKS) + set.turn * GROUP_MASKS;
  const rows = set.rows;
  const size = set.size;
  const margin = tolerance / set.unit / 2;
  let found = 0;
  for (let run = 0; run < runs; run++) {
    let up = <T>(set.bias + margin);
    let down = <T>(set.bias - margin);
    let rising = -1;
    let falling = -1;
    for (let k = run; k < size; k += runs) {
      const g = load<T>(gradient + k * sizeof<T>());
      if (g + load<T>(masks + k * sizeof<T>()) > up && !pointerAt(rows, k)) {
        up = g;
        rising = k;
      }
      if (g - load<T>(masks + k * sizeof<T>(), FALL_MASK) < down && !pointerAt(rows, k)) {
        down = g;
        falling = k;
      }
    }
    if (rising >= 0) setId(list, found++, rising);
    if (falling >= 0) setId(list, found++, falling);
  }
  return found;
}

/**
 * Lists the variables whose rows are absent and likely to be wanted soon: of each of `runs` interleaved runs of
 * variables, the worst violator each way. Returns how many.
 */
export function predictRows(set: WorkingSet, tolerance: f64, runs: i32, list: Ids): i32 {
  return set.valueBytes == 4 ? predict<f32>(set, tolerance, runs, list) : predict<f64>(set, tolerance, runs, list);
}
