// A sparse row is a list of entries: a u32, which is 4 × the feature, then a D.
// Its panel has a line of lanes for each feature that one of its points has. A table gives each feature's line as an
// offset in the panel; it is 0, a line of zeros, for all the others, so a panel stays small however many features exist.
import { Bytes, Ids, idAt, pointerAt, splat, storeStrip } from '../lanes';
import { addTerm } from './dense';
import { Product, Setup, STRIP_BYTES } from './setup';

function clearLine(line: Bytes, stride: usize): void {
  const zero = i32x4.splat(0);
  for (let at = line; at < line + stride; at += STRIP_BYTES) storeStrip(at, zero, zero);
}

export function fillSparsePanel<D>(
  setup: Setup,
  panel: Bytes,
  lines: Bytes,
  points: Ids,
  count: i32,
  stride: usize,
): void {
  clearLine(panel, stride);
  let next = stride;
  for (let lane = 0; lane < count; lane++) {
    const point = idAt(points, lane);
    const end = pointerAt(setup.pointStarts, point + 1);
    for (let entry = pointerAt(setup.pointStarts, point); entry < end; entry += 4 + sizeof<D>()) {
      const slot = lines + load<u32>(entry);
      let line = load<usize>(slot);
      if (!line) {
        line = next;
        next += stride;
        store<usize>(slot, line);
        clearLine(panel + line, stride);
      }
      store<D>(panel + line + lane * sizeof<D>(), load<D>(entry, 4));
    }
  }
}

export function clearLines<D>(setup: Setup, lines: Bytes, points: Ids, count: i32): void {
  for (let lane = 0; lane < count; lane++) {
    const point = idAt(points, lane);
    const end = pointerAt(setup.pointStarts, point + 1);
    for (let entry = pointerAt(setup.pointStarts, point); entry < end; entry += 4 + sizeof<D>()) {
      store<usize>(lines + load<u32>(entry), 0);
    }
  }
}

/** A term that is 0 where either value is. For Σ |x − z| = ‖x‖₁ + ‖z‖₁ − 2 Σ overlap, it is the overlap. */
function addSparseTerm<D, Kind>(sum: v128, x: v128, z: v128): v128 {
  if (sizeof<Kind>() == sizeof<Product>()) return addTerm<D, Kind>(sum, x, z);
  else {
    const apart = v128.abs<D>(v128.sub<D>(x, z));
    const twice = v128.sub<D>(v128.add<D>(v128.abs<D>(x), v128.abs<D>(z)), apart);
    return v128.add<D>(sum, v128.mul<D>(twice, splat<D>(0.5)));
  }
}

/** Each row against eight vectors of lanes at a time. */
function wideSums<D, Kind>(
  setup: Setup,
  panel: Bytes,
  lines: Bytes,
  rows: Ids,
  count: i32,
  stride: usize,
  tile: Bytes,
): void {
  const starts = setup.rowStarts;
  for (let row = 0; row < count; row++, tile += stride) {
    const id = idAt(rows, row);
    const end = pointerAt(starts, id + 1);
    let s0 = i32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let s4 = s0;
    let s5 = s0;
    let s6 = s0;
    let s7 = s0;
    for (let entry = pointerAt(starts, id); entry < end; entry += 4 + sizeof<D>()) {
      const z = panel + load<usize>(lines + load<u32>(entry));
      const x = sizeof<D>() == 4 ? v128.load32_splat(entry, 4) : v128.load64_splat(entry, 4);
      s0 = addSparseTerm<D, Kind>(s0, x, v128.load(z, 0));
      s1 = addSparseTerm<D, Kind>(s1, x, v128.load(z, 16));
      s2 = addSparseTerm<D, Kind>(s2, x, v128.load(z, 32));
      s3 = addSparseTerm<D, Kind>(s3, x, v128.load(z, 48));
      // Never taken. Without it Node 20 issues all loads first, and runs out of registers.
      if (!z) break;
      s4 = addSparseTerm<D, Kind>(s4, x, v128.load(z, 64));
      s5 = addSparseTerm<D, Kind>(s5, x, v128.load(z, 80));
      s6 = addSparseTerm<D, Kind>(s6, x, v128.load(z, 96));
      s7 = addSparseTerm<D, Kind>(s7, x, v128.load(z, 112));
    }
    storeStrip(tile, s0, s1);
    storeStrip(tile + 32, s2, s3);
    storeStrip(tile + 64, s4, s5);
    storeStrip(tile + 96, s6, s7);
  }
}

export function sparseSums<D, Kind>(
  setup: Setup,
  panel: Bytes,
  lines: Bytes,
  rows: Ids,
  count: i32,
  stride: usize,
  tile: Bytes,
): void {
  for (let at: usize = 0; at < stride; at += 128)
    wideSums<D, Kind>(setup, panel + at, lines, rows, count, stride, tile + at);
}
