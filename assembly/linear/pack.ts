import { dot } from '../algebra';
import { Doubles, doubleAt, Ids, idAt, setDouble, setId } from '../lanes';
import { skip } from './arrays';
import { denseRow, Rows, valuesFrom } from './rows';

/** A run of the user's rows on its way in, and where the results go. */
@unmanaged
export class Intake {
  columns: i32;
  values: Doubles;
  indices: Ids;
  /** The user's offsets for this run, one more than its rows. 0 for dense input. */
  offsets: Ids;
  /** Subtracted from each row. 0 when nothing is. */
  centre: Doubles;
  /** ‖x‖² of every row, without the 1. */
  norms: Doubles;
}

/** Writes the run's rows, dense or sparse, as dense rows from `firstRow` on. */
export function packDense(_thread: i32, from: i32, to: i32, x: Rows, intake: Intake, firstRow: i32): void {
  const columns = intake.columns;
  const centre = intake.centre;
  for (let k = from; k < to; k++) {
    const row = denseRow(x, firstRow + k);
    const source = intake.offsets ? spread(intake, k, row) : skip(intake.values, k * columns);
    for (let at: usize = 0, end = (<usize>columns) << 3; at < end; at += 16) {
      v128.store(row + at, f64x2.sub(v128.load(source + at), v128.load(centre + at)));
    }
    for (let column = columns; column < x.width; column++) setDouble(row, column, 0);
    setDouble(intake.norms, firstRow + k, dot(row, row, x.width));
    setDouble(row, columns, 1);
  }
}

/** Fills in all columns of `row` from the run's sparse row k, and returns it. */
function spread(intake: Intake, k: i32, row: Doubles): Doubles {
  const base = idAt(intake.offsets, 0);
  const first = idAt(intake.offsets, k) - base;
  const end = idAt(intake.offsets, k + 1) - base;
  if (end - first == intake.columns) return skip(intake.values, first);
  for (let column = 0; column < intake.columns; column += 2) v128.store(skip(row, column), f64x2.splat(0));
  for (let at = first; at < end; at++) setDouble(row, idAt(intake.indices, at), doubleAt(intake.values, at));
  return row;
}

/** Writes the run's sparse rows from `firstRow` on. Each grows by one entry, for the bias. */
export function packSparse(_thread: i32, from: i32, to: i32, x: Rows, intake: Intake, firstRow: i32): void {
  const base = idAt(intake.offsets, 0);
  const indices = intake.indices;
  const centre = intake.centre;
  for (let k = from; k < to; k++) {
    const first = idAt(intake.offsets, k) - base;
    const length = idAt(intake.offsets, k + 1) - base - first;
    const start = base + first + firstRow + k;
    const places = x.places + ((<usize>start) << 2);
    for (let at = 0; at < length; at++) setId(places, at, idAt(indices, first + at) << 3);
    setId(places, length, intake.columns << 3);
    setId(x.offsets, firstRow + k + 1, start + length + 1);
    let norm = <f64>length;
    if (x.valueStep) norm = copyValues(valuesFrom(x, start), skip(intake.values, first), places, centre, length);
    setDouble(intake.norms, firstRow + k, norm);
  }
}

function copyValues(target: Doubles, source: Doubles, places: Ids, centre: Doubles, length: i32): f64 {
  let norm: f64 = 0;
  for (let at = 0; at < length; at++) {
    const value = doubleAt(source, at) - (centre ? load<f64>(centre + idAt(places, at)) : 0);
    setDouble(target, at, value);
    norm += value * value;
  }
  setDouble(target, length, 1);
  return norm;
}

/** The largest of some numbers, none of which is negative. */
export function largest(values: Doubles, count: i32): f64 {
  let most: f64 = 0;
  for (let k = 0; k < count; k++) if (!(doubleAt(values, k) <= most)) most = doubleAt(values, k);
  return most;
}

export function areOnes(values: Doubles, count: i32): bool {
  for (let k = 0; k < count; k++) if (doubleAt(values, k) != 1) return false;
  return true;
}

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
