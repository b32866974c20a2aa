// Rows of zeros and ones. A row is a list of u32, each 4 × a feature. Their products and distances are small counts, so
// a lane is one byte, and a kernel value is looked up in a table of the 256 that there can be.
import { Bytes, Doubles, Ids, idAt, pointerAt, storeStrip } from '../lanes';
import { Setup } from './setup';

/** Sixteen products as the indices of their kernel values. */
export function toIndices(setup: Setup, products: v128, row: i32, norms: Bytes): v128 {
  if (!setup.usesNorms) return products;
  const both = i8x16.add(v128.load8_splat(setup.rowNorms + (row << 2)), v128.load(norms));
  return i8x16.sub(both, i8x16.add(products, products));
}

/** A tile of indices, with 32 for each row. The panel is that of a sparse layout. */
export function binaryTile(
  setup: Setup,
  panel: Bytes,
  lines: Bytes,
  norms: Bytes,
  rows: Ids,
  count: i32,
  tile: Bytes,
): void {
  const starts = setup.rowStarts;
  for (let r = 0; r < count; r++, tile += 32) {
    const row = idAt(rows, r);
    const end = pointerAt(starts, row + 1);
    let low = i32x4.splat(0);
    let high = low;
    for (let entry = pointerAt(starts, row); entry < end; entry += 4) {
      const line = panel + load<usize>(lines + load<u32>(entry));
      low = i8x16.add(low, v128.load(line));
      high = i8x16.add(high, v128.load(line, 16));
    }
    storeStrip(
      tile,
      inline.always(toIndices(setup, low, row, norms)),
      inline.always(toIndices(setup, high, row, norms + 16)),
    );
  }
}

/** The values of the two indices at `indices`. */
export function lookUpPair(table: Doubles, indices: Bytes, pair: usize): v128 {
  const first = v128.load64_zero(table + ((<usize>load<u8>(indices + 2 * pair)) << 3));
  return v128.load64_lane(table + ((<usize>load<u8>(indices + 2 * pair + 1)) << 3), first, 1);
}

/** Writes the values of `count` indices, a multiple of four. */
export function lookUp(setup: Setup, indices: Bytes, count: i32, to: Bytes): void {
  const table = setup.table;
  for (const end = indices + count; indices < end; indices += 4, to += 4 * setup.valueBytes) {
    const low = lookUpPair(table, indices, 0);
    const high = lookUpPair(table, indices, 1);
    if (setup.valueBytes == 8) storeStrip(to, low, high);
    else v128.store(to, v128.shuffle<i64>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 2));
  }
}
