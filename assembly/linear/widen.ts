import { Doubles, Ids, idAt } from '../lanes';
import { skip } from './arrays';

/** Copies `columns` values, each of `valueBytes`, from the address sources[k] to row k of a float64 matrix. */
export function widenRows(
  _thread: i32,
  from: i32,
  to: i32,
  sources: Ids,
  valueBytes: i32,
  columns: i32,
  out: Doubles,
  width: i32,
): void {
  for (let k = from; k < to; k++) {
    let source = <usize>idAt(sources, k);
    let target = skip(out, k * width);
    for (const end = skip(target, columns & ~1); target < end; target += 16, source += 2 * valueBytes) {
      v128.store(target, valueBytes == 4 ? f64x2.promote_low_f32x4(v128.load64_zero(source)) : v128.load(source));
    }
    if (columns & 1) store<f64>(target, valueBytes == 4 ? load<f32>(source) : load<f64>(source));
  }
}
