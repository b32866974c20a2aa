import { addScaled, Doubles, dot, doubleAt, Integers, integerAt, setDouble, skip } from './arrays';

/** A matrix whose rows end in a 1, for the bias. Dense rows are then padded with zeros to `width`. */
@unmanaged
export class Rows {
  /** A multiple of 4. */
  width: i32;
  values: Doubles;
  /** Where each sparse row starts among the entries. 0 for a dense matrix. */
  offsets: Integers;
  /** 8 × the column of each entry: its place in a vector. */
  places: Integers;
  /** 0 when every entry is 1: all rows then share one run of values. Otherwise 1. */
  valueStep: i32;
}

export function denseRow(x: Rows, row: i32): Doubles {
  return skip(x.values, row * x.width);
}

export function valuesFrom(x: Rows, entry: i32): Doubles {
  return skip(x.values, entry * x.valueStep);
}

export function placeOf(x: Rows, entry: i32): Integers {
  return x.places + ((<usize>entry) << 2);
}

function sparseDot(x: Rows, row: i32, vector: Doubles): f64 {
  const first = integerAt(x.offsets, row);
  const last = placeOf(x, integerAt(x.offsets, row + 1) - 1);
  let place = placeOf(x, first);
  let value = valuesFrom(x, first);
  let even: f64 = 0;
  let odd: f64 = 0;
  for (; place < last; place += 8, value += 16) {
    even += load<f64>(value) * load<f64>(vector + load<u32>(place));
    odd += load<f64>(value, 8) * load<f64>(vector + load<u32>(place, 4));
  }
  if (place == last) even += load<f64>(vector + load<u32>(place));
  return even + odd;
}

function sparseAdd(x: Rows, row: i32, factor: f64, sum: Doubles): void {
  const first = integerAt(x.offsets, row);
  const last = placeOf(x, integerAt(x.offsets, row + 1) - 1);
  let place = placeOf(x, first);
  let value = valuesFrom(x, first);
  for (; place < last; place += 8, value += 16) {
    const even = sum + load<u32>(place);
    const odd = sum + load<u32>(place, 4);
    store<f64>(even, load<f64>(even) + factor * load<f64>(value));
    store<f64>(odd, load<f64>(odd) + factor * load<f64>(value, 8));
  }
  if (place == last) store<f64>(sum + load<u32>(place), load<f64>(sum + load<u32>(place)) + factor);
}

export function rowDot(x: Rows, row: i32, vector: Doubles): f64 {
  if (x.offsets) return inline.always(sparseDot(x, row, vector));
  const width = x.width;
  return inline.always(dot(denseRow(x, row), vector, width));
}

export function addRow(x: Rows, row: i32, factor: f64, sum: Doubles): void {
  const width = x.width;
  if (x.offsets) inline.always(sparseAdd(x, row, factor, sum));
  else inline.always(addScaled(sum, factor, denseRow(x, row), width));
}

/** out[k] = (row list[k]) · vector. */
export function multiply(
  _thread: i32,
  from: i32,
  to: i32,
  x: Rows,
  list: Integers,
  vector: Doubles,
  out: Doubles,
): void {
  for (let k = from; k < to; k++) setDouble(out, k, inline.always(rowDot(x, integerAt(list, k), vector)));
}

/**
 * Adds factors[k] × (row list[k]) to this chunk's own vector among `lanes`.
 * With a `probe`, each factor is first multiplied by row · probe.
 */
export function accumulate(
  _thread: i32,
  from: i32,
  to: i32,
  x: Rows,
  list: Integers,
  factors: Doubles,
  lanes: Doubles,
  chunk: i32,
  probe: Doubles,
): void {
  const sum = skip(lanes, (from / chunk) * x.width);
  for (let k = from; k < to; k++) {
    const row = integerAt(list, k);
    const factor = probe ? doubleAt(factors, k) * inline.always(rowDot(x, row, probe)) : doubleAt(factors, k);
    inline.always(addRow(x, row, factor, sum));
  }
}

/** As `accumulate`, with each entry squared. */
export function accumulateSquares(
  _thread: i32,
  from: i32,
  to: i32,
  x: Rows,
  list: Integers,
  factors: Doubles,
  lanes: Doubles,
  chunk: i32,
): void {
  const sum = skip(lanes, (from / chunk) * x.width);
  for (let k = from; k < to; k++) {
    const row = integerAt(list, k);
    const first = x.offsets ? integerAt(x.offsets, row) : 0;
    const length = x.offsets ? integerAt(x.offsets, row + 1) - first : x.width;
    const values = x.offsets ? valuesFrom(x, first) : denseRow(x, row);
    for (let entry = 0; entry < length; entry++) {
      const at = x.offsets ? sum + integerAt(x.places, first + entry) : skip(sum, entry);
      store<f64>(at, load<f64>(at) + doubleAt(factors, k) * doubleAt(values, entry) * doubleAt(values, entry));
    }
  }
}
