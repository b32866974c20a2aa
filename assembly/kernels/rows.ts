//  Row i lies from starts[i] up to starts[i + 1].
import { Bytes, Pointers, pointerAt, setId } from '../lanes';

/**
 * Copies f64 rows as f32, from `start` on, and writes each copy's start and norm. The norm is summed as
 * a row's product with itself is, so that equal rows are at a distance of exactly 0.
 */
export function narrowRows(
  _thread: i32,
  from: i32,
  to: i32,
  starts: Pointers,
  start: Bytes,
  targets: Pointers,
  norms: Bytes,
  sparse: i32,
  absolute: i32,
): void {
  const prefix: usize = sparse ? 4 : 0;
  let target = start + ((pointerAt(starts, from) - pointerAt(starts, 0)) / (prefix + 8)) * (prefix + 4);
  setId(targets, from, target);
  for (let row = from; row < to; row++) {
    const end = pointerAt(starts, row + 1);
    let norm: f32 = 0;
    for (let at = pointerAt(starts, row); at < end; at += prefix + 8, target += prefix + 4) {
      if (sparse) store<u32>(target, load<u32>(at));
      const value = <f32>load<f64>(at + prefix);
      store<f32>(target + prefix, value);
      norm += absolute ? abs(value) : value * value;
    }
    store<f32>(norms + (row << 2), norm);
    setId(targets, row + 1, target);
  }
}
