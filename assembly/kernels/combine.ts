// The sums of one point from its row of kernel values, in the order of `multiplyTile` and so to the same bits.
import { Bytes, Doubles, doubleAt, Ids, idAt, setDouble } from '../lanes';
import { PANEL } from './setup';

/** sums = coefficients × values. The coefficients are compressed sparse rows, one for each output. */
export function combineValues(
  values: Bytes,
  valueBytes: i32,
  coefficients: Doubles,
  indices: Ids,
  offsets: Ids,
  outputs: i32,
  sums: Doubles,
): void {
  for (let output = 0; output < outputs; output++) {
    let sum: f64 = 0;
    for (let at = idAt(offsets, output), end = idAt(offsets, output + 1); at < end; at++) {
      const value = values + idAt(indices, at) * valueBytes;
      sum += doubleAt(coefficients, at) * (valueBytes == 4 ? load<f32>(value) : load<f64>(value));
    }
    setDouble(sums, output, sum);
  }
}

/** Turns the sums of `projectBlock`, which lie by panel, into a row of outputs for each point. */
export function sortByPoint(_thread: i32, from: i32, to: i32, sums: Doubles, outputs: i32, rows: Doubles): void {
  for (let p = from; p < to; p++) {
    const first = (p & -PANEL) * outputs + (p % PANEL);
    for (let output = 0; output < outputs; output++)
      setDouble(rows, p * outputs + output, doubleAt(sums, first + PANEL * output));
  }
}
