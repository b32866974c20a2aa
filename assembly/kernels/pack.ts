// From rows as they were given to packed rows. Each is read as entries by rising packed column, centred, and written.
import { Bytes, Doubles, doubleAt, Ids, idAt, Pointers, setDouble, setId } from '../lanes';
import { Lane } from './setup';

/** With norms below these, every product and squared distance fits 31 bits, or 8. */
const INTEGER_NORM: f64 = 0x20000000;
const BINARY_NORM: f64 = 128;

/** src/kernels/pack.ts writes it, in this order. The first fields are those of a `Space` there. */
@unmanaged
export class Packer {
  lane: Lane;
  sparse: i32;
  unit: i32;
  absolute: i32;
  width: i32;
  knownColumns: i32;
  packedColumn: Ids;
  centre: Doubles;
  centred: Ids;
  centredCount: i32;
  /** Of a dense packed row. */
  rowBytes: usize;
  /** The row that was read last. */
  columns: Ids;
  values: Doubles;
  count: i32;
}

function put(packer: Packer, count: i32, column: i32, value: f64): i32 {
  setId(packer.columns, count, column);
  setDouble(packer.values, count, value);
  return count + <i32>(value != 0);
}

/** Reads `length` values, at the given columns or else at 0, 1 and so on. */
function read(packer: Packer, values: Doubles, columns: Ids, length: i32): void {
  const centre = packer.centre;
  const centred = packer.centred;
  let count = 0;
  let unknown: f64 = 0;
  // A merge with the centred columns, whose zeros are zeros no more. Their list ends with the width.
  let next = centred;
  for (let k = 0; k < length; k++) {
    const column = columns ? idAt(columns, k) : k;
    const packed = column < packer.knownColumns ? idAt(packer.packedColumn, column) : -1;
    const value = doubleAt(values, k);
    if (packed < 0) {
      unknown += packer.absolute ? abs(value) : value * value;
      continue;
    }
    for (; load<i32>(next) < packed; next += 4)
      count = put(packer, count, load<i32>(next), -doubleAt(centre, load<i32>(next)));
    next += (<usize>(load<i32>(next) == packed)) << 2;
    count = put(packer, count, packed, value - doubleAt(centre, packed));
  }
  for (; next < centred + (packer.centredCount << 2); next += 4)
    count = put(packer, count, load<i32>(next), -doubleAt(centre, load<i32>(next)));
  // No known row has a value in the other columns, so all that counts of them is what they add to the norm.
  packer.count = put(packer, count, packer.width - 1, packer.absolute ? unknown : sqrt(unknown));
}

/** Scales the row, and returns its norm. */
function measure(packer: Packer, scale: f64): f64 {
  let norm: f64 = 0;
  for (let at = packer.values, end = at + (packer.count << 3); at < end; at += 8) {
    const value = scale * load<f64>(at);
    store<f64>(at, value);
    norm += packer.absolute ? abs(value) : value * value;
  }
  return norm;
}

function fits(packer: Packer, norm: f64): bool {
  if (packer.lane == Lane.Float64) return true;
  for (let k = 0; k < packer.count; k++) {
    const value = doubleAt(packer.values, k);
    if (packer.lane == Lane.Binary ? value != 1 : floor(value) != value) return false;
  }
  return norm < (packer.lane == Lane.Binary ? BINARY_NORM : INTEGER_NORM);
}

function writeDense(packer: Packer, to: Bytes): Bytes {
  for (let at = to; at < to + packer.rowBytes; at += 8) store<u64>(at, 0);
  for (let k = 0; k < packer.count; k++) {
    const value = doubleAt(packer.values, k);
    if (packer.lane == Lane.Float64) setDouble(to, idAt(packer.columns, k), value);
    else store<i16>(to + (idAt(packer.columns, k) << 1), <i16>value);
  }
  return to + packer.rowBytes;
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

/**
 * Packs `count` rows from `starts[0]` on, and writes the other starts and the norms: Infinity for a row that does not fit
 * the lane, which is left empty. Row r is `values` and `columns` from offsets[r] − offsets[0] on, or else `length` values.
 */
export function packRows(
  packer: Packer,
  values: Doubles,
  columns: Ids,
  offsets: Ids,
  length: i32,
  count: i32,
  starts: Pointers,
  norms: Doubles,
): void {
  for (let row = 0; row < count; row++) {
    const first = offsets ? idAt(offsets, row) - idAt(offsets, 0) : row * length;
    if (offsets)
      read(packer, values + (first << 3), columns + (first << 2), idAt(offsets, row + 1) - idAt(offsets, row));
    else read(packer, values + (first << 3), 0, length);
    let norm = measure(packer, 1);
    if (packer.unit && norm > 0 && norm < Infinity) norm = measure(packer, 1 / sqrt(norm));
    if (!fits(packer, norm)) {
      norm = Infinity;
      packer.count = 0;
    }
    setDouble(norms, row, norm);
    const to = <usize>idAt(starts, row);
    setId(starts, row + 1, packer.sparse ? writeSparse(packer, to) : writeDense(packer, to));
  }
}
