// Dense f64 rows of `width` values, rounded to 16 bits. A rounded row is padded with zeros to a multiple of four values.

import { ROUNDED_RUN } from '../kernels/setup';
import { Bytes, Doubles, largestLane, multiplyAdd, setDouble, sumOfLanes } from '../lanes';

const RUN_VALUES: usize = ROUNDED_RUN / 2;

/** For each row, the square of the least unit in which each value fits 15 bits and each run's norm fits 31. */
export function measureUnits(_thread: i32, from: i32, to: i32, values: Doubles, width: usize, units: Doubles): void {
  for (let row = from; row < to; row++) {
    const end = values + (((row + 1) * width) << 3);
    let largest = f64x2.splat(0);
    let largestRun: f64 = 0;
    for (let at = end - (width << 3); at < end; ) {
      let run = f64x2.splat(0);
      for (const last = min(end, at + (RUN_VALUES << 3)); at < last; at += 16) {
        const square = f64x2.mul(v128.load(at), v128.load(at));
        largest = f64x2.pmax(largest, square);
        run = f64x2.add(run, square);
      }
      largestRun = max(largestRun, sumOfLanes<f64>(run));
    }
    setDouble(units, row, max(largestLane<f64>(largest) / (32767.0 * 32767), largestRun / (46330.0 * 46330)));
  }
}

/** Writes the rows times `scale`, and their norms, summed as `denseSums` sums a row's product with itself. */
export function roundRows(
  _thread: i32,
  from: i32,
  to: i32,
  values: Doubles,
  width: usize,
  scale: f64,
  rounded: Bytes,
  norms: Bytes,
): void {
  const rowBytes = ((width + 3) & ~3) << 1;
  const scales = f64x2.splat(scale);
  // Adding this leaves the nearest whole number in the low bits.
  const rounder = f64x2.splat(0x18000000000000);
  for (let row = from; row < to; row++) {
    const source = values + ((row * width) << 3);
    const target = rounded + row * rowBytes;
    store<u32>(target + rowBytes - 4, 0);
    let norm: f32 = 0;
    for (let k: usize = 0; k < width; ) {
      let run = 0;
      for (const last = min(width, k + RUN_VALUES); k < last; k += 2) {
        const pair = multiplyAdd<f64>(v128.load(source + (k << 3)), scales, rounder);
        const first = i32x4.extract_lane(pair, 0);
        const second = i32x4.extract_lane(pair, 2);
        store<u32>(target + (k << 1), (first & 0xffff) | (second << 16));
        run += first * first + second * second;
      }
      norm += <f32>run;
    }
    store<f32>(norms + (row << 2), norm);
  }
}
