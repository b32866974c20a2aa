import { addScaled, dot } from '../algebra';
import { Doubles, doubleAt, Ids, idAt, setDouble, sumOfLanes } from '../lanes';
import { addProduct, addTo, skip } from './arrays';

/** A matrix whose rows end in a 1, for the bias. Dense rows are then padded with zeros to `width`. */
@unmanaged
export class Rows {
  /** A multiple of 4. */
  width: i32;
  values: Doubles;
  /** Where each sparse row starts among the entries. 0 for a dense matrix. */
  offsets: Ids;
  /** 8 × the column of each entry: its place in a vector. */
  places: Ids;
  /** 0 when every entry is 1: all rows then share one run of values. Otherwise 1. */
  valueStep: i32;
}

export function denseRow(x: Rows, row: i32): Doubles {
  return skip(x.values, row * x.width);
}

export function valuesFrom(x: Rows, entry: i32): Doubles {
  return skip(x.values, entry * x.valueStep);
}

export function placeOf(x: Rows, entry: i32): Ids {
  return x.places + ((<usize>entry) << 2);
}

/** The vector's values at two neighbouring places. */
function gather(vector: Doubles, places: Ids): v128 {
  return v128.load64_lane(vector + load<u32>(places, 4), v128.load64_zero(vector + load<u32>(places)), 1);
}

function sparseDot(x: Rows, row: i32, vector: Doubles): f64 {
  const first = idAt(x.offsets, row);
  const end = placeOf(x, idAt(x.offsets, row + 1));
  let place = placeOf(x, first);
  let value = valuesFrom(x, first);
  let low = f64x2.splat(0);
  let high = low;
  for (; place + 12 < end; place += 16, value += 32) {
    low = addProduct(low, v128.load(value), inline.always(gather(vector, place)));
    high = addProduct(high, v128.load(value, 16), inline.always(gather(vector, place + 8)));
  }
  let sum = sumOfLanes<f64>(f64x2.add(low, high));
  for (; place < end; place += 4, value += 8) sum += load<f64>(value) * load<f64>(vector + load<u32>(place));
  return sum;
}

function sparseAdd(x: Rows, row: i32, factor: f64, sum: Doubles): void {
  const first = idAt(x.offsets, row);
  const end = placeOf(x, idAt(x.offsets, row + 1));
  let place = placeOf(x, first);
  let value = valuesFrom(x, first);
  for (; place + 12 < end; place += 16, value += 32) {
    addTo(sum + load<u32>(place), factor * load<f64>(value));
    addTo(sum + load<u32>(place, 4), factor * load<f64>(value, 8));
    addTo(sum + load<u32>(place, 8), factor * load<f64>(value, 16));
    addTo(sum + load<u32>(place, 12), factor * load<f64>(value, 24));
  }
  for (; place < end; place += 4, value += 8) addTo(sum + load<u32>(place), factor * load<f64>(value));
}

export function rowDot(x: Rows, row: i32, vector: Doubles): f64 {
  if (x.offsets) return inline.always(sparseDot(x, row, vector));
  const width = x.width;
  return inline.always(dot(denseRow(x, row), vector, width));
}

export function addRow(x: Rows, row: i32, factor: f64, sum: Doubles): void {
  const width = x.width;
  if (x.offsets) inline.always(sparseAdd(x, row, factor, sum));
  else inline.always(addScaled<f64>(sum, factor, denseRow(x, row), width));
}

/** out[k] = (row list[k]) · vector. */
export function multiply(_thread: i32, from: i32, to: i32, x: Rows, list: Ids, vector: Doubles, out: Doubles): void {
  for (let k = from; k < to; k++) setDouble(out, k, inline.always(rowDot(x, idAt(list, k), vector)));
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
  list: Ids,
  factors: Doubles,
  lanes: Doubles,
  chunk: i32,
  probe: Doubles,
): void {
  const sum = skip(lanes, (from / chunk) * x.width);
  for (let k = from; k < to; k++) {
    const row = idAt(list, k);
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
  list: Ids,
  factors: Doubles,
  lanes: Doubles,
  chunk: i32,
): void {
  const sum = skip(lanes, (from / chunk) * x.width);
  for (let k = from; k < to; k++) {
    const row = idAt(list, k);
    const first = x.offsets ? idAt(x.offsets, row) : 0;
    const length = x.offsets ? idAt(x.offsets, row + 1) - first : x.width;
    const values = x.offsets ? valuesFrom(x, first) : denseRow(x, row);
    for (let entry = 0; entry < length; entry++) {
      const at = x.offsets ? sum + idAt(x.places, first + entry) : skip(sum, entry);
      store<f64>(at, load<f64>(at) + doubleAt(factors, k) * doubleAt(values, entry) * doubleAt(values, entry));
    }
  }
}
