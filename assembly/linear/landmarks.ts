// Rows of kernel values as the rows of a linear model.
import { Doubles, doubleAt, Ids, idAt, setDouble, setId } from '../lanes';
import { addTo, skip } from './arrays';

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

/** Keeps only the values above `least` at the front of each row. Lists their columns, and after them the width. */
export function dropSmall(_thread: i32, from: i32, to: i32, rows: Doubles, width: i32, least: f64, columns: Ids): void {
  for (let k = from; k < to; k++) {
    const row = skip(rows, k * width);
    const list = columns + ((k * (width + 1)) << 2);
    let count = 0;
    for (let column = 0; column < width; column++) {
      const value = doubleAt(row, column);
      setId(list, count, column);
      setDouble(row, count, value);
      count += <i32>(abs(value) > least);
    }
    setId(list, count, width);
  }
}

/** gram += sign × Σ weights[k] x xᵀ over such rows, in the lower triangle. Of every `parts` lines, an item takes one. */
export function addSparseProducts(
  _thread: i32,
  from: i32,
  to: i32,
  parts: i32,
  rows: Doubles,
  width: i32,
  columns: Ids,
  count: i32,
  weights: Doubles,
  sign: f64,
  gram: Doubles,
): void {
  for (let k = 0; k < count; k++) {
    const row = skip(rows, k * width);
    const list = columns + ((k * (width + 1)) << 2);
    for (let i = 0; idAt(list, i) < width; i++) {
      if (idAt(list, i) % parts < from || idAt(list, i) % parts >= to) continue;
      const line = skip(gram, idAt(list, i) * width);
      const factor = sign * doubleAt(weights, k) * doubleAt(row, i);
      for (let j = 0; j <= i; j++) addTo(skip(line, idAt(list, j)), factor * doubleAt(row, j));
    }
  }
}
