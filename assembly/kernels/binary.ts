// Rows of zeros and ones. A row is a list of u32, each 4 × (1 + a feature), padded with 0 to a multiple of four.
// Products and distances are small counts, so a lane is one byte, and
// a kernel value is looked up in a table of the 256 that there can be.
import { Bytes, Doubles, Ids, idAt, pointerAt, storeStrip } from '../lanes';
import { Setup } from './setup';

export function toDistances(products: v128, norm: v128, norms: v128): v128 {
  return i8x16.sub(i8x16.add(norm, norms), i8x16.add(products, products));
}

/**
 * Writes `value` for each feature of each point. The panel has a `line` of bytes for every feature, and is 0 while
 * closed.
 */
export function markPanel(setup: Setup, panel: Bytes, line: usize, points: Ids, count: i32, value: u8): void {
  for (let lane = 0; lane < count; lane++) {
    const point = idAt(points, lane);
    const end = pointerAt(setup.pointStarts, point + 1);
    for (let entry = pointerAt(setup.pointStarts, point); entry < end; entry += 4)
      store<u8>(panel + lane + load<u32>(entry) * (line / 4), value);
    store<u8>(panel + lane, 0);
  }
}

/** A tile of indices, with 32 for each row. */
export function binaryTile(setup: Setup, panel: Bytes, norms: Bytes, rows: Ids, count: i32, tile: Bytes): void {
  const starts = setup.rowStarts;
  for (let r = 0; r < count; r++, tile += 32) {
    const row = idAt(rows, r);
    const end = pointerAt(starts, row + 1);
    let low = i32x4.splat(0);
    let high = low;
    for (let entry = pointerAt(starts, row); entry < end; entry += 16) {
      const a = panel + (load<u32>(entry) << 3);
      const b = panel + (load<u32>(entry, 4) << 3);
      const c = panel + (load<u32>(entry, 8) << 3);
      const d = panel + (load<u32>(entry, 12) << 3);
      low = i8x16.add(i8x16.add(low, i8x16.add(v128.load(a), v128.load(b))), i8x16.add(v128.load(c), v128.load(d)));
      high = i8x16.add(
        i8x16.add(high, i8x16.add(v128.load(a, 16), v128.load(b, 16))),
        i8x16.add(v128.load(c, 16), v128.load(d, 16)),
      );
    }
    if (setup.usesNorms) {
      const norm = v128.load8_splat(setup.rowNorms + (row << 2));
      low = toDistances(low, norm, v128.load(norms));
      high = toDistances(high, norm, v128.load(norms, 16));
    }
    storeStrip(tile, low, high);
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
