// From rows as they were given to packed rows. Each is read by rising packed column, centred, measured and written.
// In the program for linear models, each row gets a last 1 for the bias: see ../linear/rows.ts.
import { dot } from '../algebra';
import { Bytes, Doubles, doubleAt, Ids, idAt, Pointers, pointerAt, setDouble, setId } from '../lanes';
import { Lane } from './setup';

/** With norms below these, every product and squared distance fits 31 bits, or 8. */
const INTEGER_NORM: f64 = 0x20000000;
const BINARY_NORM: f64 = 128;

/** One for each thread. The first fields are those of the `Layout` in src/kernels/packing/layout.ts. */
@unmanaged
export class Packer {
  scale: f64;
  lane: Lane;
  sparse: i32;
  unit: i32;
  absolute: i32;
  width: i32;
  knownColumns: i32;
  /** 0 when each column keeps its place. */
  packedColumn: Ids;
  centre: Doubles;
  centred: Ids;
  centredCount: i32;
  /** Of a dense packed row. */
  rowBytes: usize;
  /** For a linear model's sparse rows: the arrays of its `Rows`. The values are 0 when all are ones. */
  places: Ids;
  entryValues: Doubles;
  /** The row that was read last: its entries, or with dense storage all its values. */
  columns: Ids;
  values: Doubles;
  count: i32;
}

/** A linear model keeps a column as its offset in a vector. */
function placeOf(column: i32): i32 {
  return isDefined(IN_LINEAR) ? column << 3 : column;
}

function put(packer: Packer, count: i32, column: i32, value: f64): i32 {
  setId(packer.columns, count, placeOf(column));
  setDouble(packer.values, count, value);
  return count + <i32>(value != 0);
}

/** The packed column of the k-th value, which is at the k-th of the given columns or else at k. */
function packedColumnOf(packer: Packer, columns: Ids, k: i32): i32 {
  const column = columns ? idAt(columns, k) : k;
  if (column >= packer.knownColumns) return -1;
  return packer.packedColumn ? idAt(packer.packedColumn, column) : column;
}

/** What a value adds to a norm. */
function sizeOf(packer: Packer, value: f64): f64 {
  return packer.absolute ? abs(value) : value * value;
}

/** No known row has a value in the unknown columns, so one value that adds as much to the norm stands for them all. */
function valueOfSize(packer: Packer, size: f64): f64 {
  return packer.absolute ? size : sqrt(size);
}

function readSparse(packer: Packer, values: Doubles, columns: Ids, length: i32): void {
  const centre = packer.centre;
  const centred = packer.centred;
  let count = 0;
  let unknown: f64 = 0;
  // A merge with the centred columns, whose zeros are zeros no more. Their list ends with the width.
  let next = centred;
  let k = 0;
  // Most values keep their columns and are not centred.
  if (!packer.centredCount && !packer.packedColumn) {
    const ids = packer.columns;
    const kept = packer.values;
    for (const known = packer.knownColumns; k < length; k++) {
      const column = columns ? idAt(columns, k) : k;
      if (column >= known) break;
      setId(ids, count, placeOf(column));
      setDouble(kept, count, doubleAt(values, k));
      count += <i32>(doubleAt(values, k) != 0);
    }
  }
  for (; k < length; k++) {
    const packed = inline.always(packedColumnOf(packer, columns, k));
    const value = doubleAt(values, k);
    if (packed < 0) {
      unknown += sizeOf(packer, value);
      continue;
    }
    for (; load<i32>(next) < packed; next += 4)
      count = put(packer, count, load<i32>(next), -doubleAt(centre, load<i32>(next)));
    next += (<usize>(load<i32>(next) == packed)) << 2;
    count = put(packer, count, packed, value - doubleAt(centre, packed));
  }
  for (; next < centred + (packer.centredCount << 2); next += 4)
    count = put(packer, count, load<i32>(next), -doubleAt(centre, load<i32>(next)));
  packer.count = put(packer, count, packer.width - 1, valueOfSize(packer, unknown));
}

function readDense(packer: Packer, values: Doubles, columns: Ids, length: i32): void {
  const row = packer.values;
  const centre = packer.centre;
  const last = packer.width - 1;
  // The centre has zeros after its end, which pad the row.
  const count = packer.rowBytes >> (packer.lane == Lane.Float64 ? 3 : 1);
  packer.count = count;
  // Values that keep their places go two at a time.
  const inPlace = columns || packer.packedColumn ? 0 : min(length, packer.knownColumns) & ~1;
  let at: usize = 0;
  for (; at < <usize>(inPlace << 3); at += 16)
    v128.store(row + at, f64x2.sub(v128.load(values + at), v128.load(centre + at)));
  for (; at < <usize>(count << 3); at += 16) v128.store(row + at, f64x2.sub(f64x2.splat(0), v128.load(centre + at)));
  let unknown: f64 = 0;
  for (let k = inPlace; k < length; k++) {
    const packed = inline.always(packedColumnOf(packer, columns, k));
    if (packed < 0) unknown += sizeOf(packer, doubleAt(values, k));
    else setDouble(row, packed, doubleAt(row, packed) + doubleAt(values, k));
  }
  setDouble(row, last, doubleAt(row, last) + valueOfSize(packer, unknown));
}

function normOf(packer: Packer): f64 {
  // A kernel's norm is summed as a row's product with itself is. A linear model's may be summed in any order.
  if (isDefined(IN_LINEAR)) return dot(packer.values, packer.values, packer.count);
  const end = packer.values + (packer.count << 3);
  let norm: f64 = 0;
  if (packer.absolute) for (let at = packer.values; at < end; at += 8) norm += abs(load<f64>(at));
  else for (let at = packer.values; at < end; at += 8) norm += load<f64>(at) * load<f64>(at);
  return norm;
}

function rescale(packer: Packer, factor: f64): void {
  const factors = f64x2.splat(factor);
  for (let at = packer.values, end = at + (packer.count << 3); at < end; at += 16) {
    const pair = f64x2.mul(factors, v128.load(at));
    v128.store(at, packer.scale ? f64x2.nearest(pair) : pair);
  }
}

function fits(packer: Packer, norm: f64): bool {
  if (packer.lane == Lane.Float64) return true;
  const end = packer.values + (packer.count << 3);
  const isBinary = packer.lane == Lane.Binary;
  for (let at = packer.values; at < end; at += 8)
    if (load<f64>(at) != (isBinary ? 1 : floor(load<f64>(at)))) return false;
  return isDefined(IN_LINEAR) || norm < (packer.lane == Lane.Binary ? BINARY_NORM : INTEGER_NORM);
}

function writeDense(packer: Packer, to: Bytes): Bytes {
  const values = packer.values;
  const bytes = packer.rowBytes;
  if (packer.lane == Lane.Int16)
    for (let at: usize = 0; at < bytes; at += 2) store<i16>(to + at, <i16>load<f64>(values + 4 * at));
  return to + bytes;
}

function writeSparse(packer: Packer, to: Bytes): Bytes {
  for (let k = 0, pair = -1; k < packer.count; k++) {
    const column = idAt(packer.columns, k);
    const value = doubleAt(packer.values, k);
    if (packer.lane == Lane.Int16) {
      to += (<usize>(column >> 1 != pair)) << 3;
      if (column >> 1 != pair) store<u64>(to - 8, (column >> 1) << 2);
      pair = column >> 1;
      store<i16>(to - 4 + ((column & 1) << 1), <i16>value);
    } else if (packer.lane == Lane.Binary) {
      if (!(k & 3)) v128.store(to, i32x4.splat(0));
      store<u32>(to, (column + 1) << 2);
      to += 4;
    } else {
      store<u32>(to, column << 2);
      store<f64>(to, value, 4);
      to += 12;
    }
  }
  return packer.lane == Lane.Binary ? to + ((-packer.count & 3) << 2) : to;
}

/** Ends a linear model's sparse row, of `length` entries, with zeros and the bias. False if that needs values it lacks. */
function endEntries(packer: Packer, length: i32): bool {
  for (let k = packer.count; k < length; k++) put(packer, k, packer.width, <f64>(k == length - 1));
  return packer.entryValues != 0 || packer.count == length - 1;
}

/**
 * Packs rows from `starts[0]` on, and writes the other starts and the norms: Infinity for a row that does not fit the
 * lane. Row r is `values` and `columns` from offsets[r] − offsets[0] on, or else `length` values.
 */
export function packRows(
  thread: i32,
  from: i32,
  to: i32,
  packers: Pointers,
  values: Doubles,
  columns: Ids,
  offsets: Ids,
  length: i32,
  starts: Pointers,
  norms: Doubles,
): void {
  const packer = changetype<Packer>(pointerAt(packers, thread));
  let target = pointerAt(starts, 0) + from * packer.rowBytes;
  for (let row = from; row < to; row++) {
    const first = offsets ? idAt(offsets, row) - idAt(offsets, 0) : row * length;
    const count = offsets ? idAt(offsets, row + 1) - idAt(offsets, row) : length;
    const theirColumns = offsets ? columns + (first << 2) : 0;
    // Rows that need no conversion are read straight into their place.
    if (!packer.sparse && packer.lane == Lane.Float64) packer.values = target;
    if (isDefined(IN_LINEAR) && packer.sparse) {
      packer.columns = packer.places + (idAt(starts, row) << 2);
      if (packer.entryValues) packer.values = packer.entryValues + (idAt(starts, row) << 3);
    }
    if (packer.sparse) readSparse(packer, values + (first << 3), theirColumns, count);
    else readDense(packer, values + (first << 3), theirColumns, count);
    let norm = normOf(packer);
    const isUnit = packer.unit && norm > 0 && norm < Infinity;
    if (isUnit || packer.scale) {
      rescale(packer, (packer.scale ? packer.scale : 1) / (isUnit ? sqrt(norm) : 1));
      norm = normOf(packer);
    }
    if (!fits(packer, norm)) {
      norm = Infinity;
      packer.count = 0;
    }
    setDouble(norms, row, norm);
    if (isDefined(IN_LINEAR) && packer.sparse) {
      if (!endEntries(packer, idAt(starts, row + 1) - idAt(starts, row))) setDouble(norms, row, Infinity);
      continue;
    }
    if (isDefined(IN_LINEAR)) setDouble(target, packer.width, 1);
    target = packer.sparse ? writeSparse(packer, target) : writeDense(packer, target);
    setId(starts, row + 1, target);
  }
}
