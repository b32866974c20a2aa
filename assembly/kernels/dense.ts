// A dense row is an even number of D. Its panel is a run of strips; a strip holds two vectors for each feature in turn.
import { Bytes, Ids, idAt, loadSplat, pointerAt, storeStrip } from '../lanes';
import { Product, ROUNDED_RUN, RoundedProduct, Setup, SquaredDifference, STRIP_BYTES } from './setup';

/** sum + one feature's term. */
export function addTerm<D, Kind>(sum: v128, x: v128, z: v128): v128 {
  if (sizeof<D>() == 1) return i8x16.add(sum, z);
  else if (isInteger<D>()) return i32x4.add(sum, i32x4.dot_i16x8_s(x, z));
  else if (sizeof<Kind>() == sizeof<Product>()) return v128.add<D>(sum, v128.mul<D>(x, z));
  else {
    const difference = v128.sub<D>(x, z);
    if (sizeof<Kind>() == sizeof<SquaredDifference>()) return v128.add<D>(sum, v128.mul<D>(difference, difference));
    else return v128.add<D>(sum, v128.abs<D>(difference));
  }
}

function rowBytes(setup: Setup): usize {
  return pointerAt(setup.pointStarts, 1) - pointerAt(setup.pointStarts, 0);
}

/** The row of a lane. Lanes past `count` repeat the last point. */
function pointOfLane(setup: Setup, points: Ids, count: i32, lane: i32): Bytes {
  return pointerAt(setup.pointStarts, idAt(points, min(lane, count - 1)));
}

/** Writes the first halves of a and b as one feature's vector, and the second halves as the next one's. */
function storeHalves(to: Bytes, a: v128, b: v128): void {
  v128.store(to, v128.shuffle<i64>(a, b, 0, 2));
  v128.store(to, v128.shuffle<i64>(a, b, 1, 3), STRIP_BYTES);
}

/** Transposes a vector's worth of points at a time. What it reads past a row's end lands where later lanes overwrite it. */
export function fillDensePanel<D>(setup: Setup, panel: Bytes, points: Ids, count: i32, lanes: i32): void {
  const bytes = rowBytes(setup);
  const stripLanes = <i32>(STRIP_BYTES / sizeof<D>());
  for (let lane = 0; lane < lanes; lane += stripLanes / 2) {
    const x0 = pointOfLane(setup, points, count, lane);
    const x1 = pointOfLane(setup, points, count, lane + 1);
    const x2 = pointOfLane(setup, points, count, lane + 2);
    const x3 = pointOfLane(setup, points, count, lane + 3);
    let to = panel + (lane / stripLanes) * bytes * stripLanes + (lane % stripLanes) * sizeof<D>();
    for (let at: usize = 0; at < bytes; at += 16, to += 16 * stripLanes) {
      const a = v128.load(x0 + at);
      const b = v128.load(x1 + at);
      if (sizeof<D>() == 8) {
        storeHalves(to, a, b);
        continue;
      }
      const c = v128.load(x2 + at);
      const d = v128.load(x3 + at);
      storeHalves(to, v128.shuffle<i32>(a, b, 0, 4, 1, 5), v128.shuffle<i32>(c, d, 0, 4, 1, 5));
      storeHalves(to + 2 * STRIP_BYTES, v128.shuffle<i32>(a, b, 2, 6, 3, 7), v128.shuffle<i32>(c, d, 2, 6, 3, 7));
    }
  }
}

function nextSplat<D>(at: Bytes): v128 {
  return sizeof<D>() == 4 ? v128.load32_splat(at, 4) : v128.load64_splat(at, 8);
}

/** Four rows against one strip at a time, in eight registers. The tile has room for the rows past `count`. */
export function denseSums<D, Kind>(
  setup: Setup,
  panel: Bytes,
  rows: Ids,
  count: i32,
  stride: usize,
  tile: Bytes,
): void {
  const bytes = rowBytes(setup);
  const starts = setup.rowStarts;
  for (let row = 0; row < count; row += 4, tile += 4 * stride) {
    const x0 = pointerAt(starts, idAt(rows, row));
    const x1 = pointerAt(starts, idAt(rows, min(row + 1, count - 1)));
    const x2 = pointerAt(starts, idAt(rows, min(row + 2, count - 1)));
    const x3 = pointerAt(starts, idAt(rows, min(row + 3, count - 1)));
    let z = panel;
    for (let out = tile, at: usize = 0; out < tile + stride; ) {
      const isFirst = at == 0;
      const end = sizeof<Kind>() == sizeof<RoundedProduct>() ? min(at + ROUNDED_RUN, bytes) : bytes;
      let a0 = i32x4.splat(0);
      let a1 = a0;
      let b0 = a0;
      let b1 = a0;
      let c0 = a0;
      let c1 = a0;
      let d0 = a0;
      let d1 = a0;
      do {
        let z0 = v128.load(z, 0);
        let z1 = v128.load(z, 16);
        let x = loadSplat<D>(x0 + at);
        a0 = addTerm<D, Kind>(a0, x, z0);
        a1 = addTerm<D, Kind>(a1, x, z1);
        x = loadSplat<D>(x1 + at);
        b0 = addTerm<D, Kind>(b0, x, z0);
        b1 = addTerm<D, Kind>(b1, x, z1);
        x = loadSplat<D>(x2 + at);
        c0 = addTerm<D, Kind>(c0, x, z0);
        c1 = addTerm<D, Kind>(c1, x, z1);
        x = loadSplat<D>(x3 + at);
        d0 = addTerm<D, Kind>(d0, x, z0);
        d1 = addTerm<D, Kind>(d1, x, z1);
        // Never taken. Without it Node 20 issues all loads first, and runs out of registers.
        if (!z) break;
        z0 = v128.load(z, 32);
        z1 = v128.load(z, 48);
        x = nextSplat<D>(x0 + at);
        a0 = addTerm<D, Kind>(a0, x, z0);
        a1 = addTerm<D, Kind>(a1, x, z1);
        x = nextSplat<D>(x1 + at);
        b0 = addTerm<D, Kind>(b0, x, z0);
        b1 = addTerm<D, Kind>(b1, x, z1);
        x = nextSplat<D>(x2 + at);
        c0 = addTerm<D, Kind>(c0, x, z0);
        c1 = addTerm<D, Kind>(c1, x, z1);
        x = nextSplat<D>(x3 + at);
        d0 = addTerm<D, Kind>(d0, x, z0);
        d1 = addTerm<D, Kind>(d1, x, z1);
        z += 2 * STRIP_BYTES;
        at += 2 * sizeof<D>();
      } while (at < end);
      inline.always(storeSums<Kind>(out, a0, a1, isFirst));
      inline.always(storeSums<Kind>(out + stride, b0, b1, isFirst));
      inline.always(storeSums<Kind>(out + 2 * stride, c0, c1, isFirst));
      inline.always(storeSums<Kind>(out + 3 * stride, d0, d1, isFirst));
      if (at < bytes) continue;
      out += STRIP_BYTES;
      at = 0;
    }
  }
}

/** Rounded rows fill their integers a run of features at a time, and the runs add up as f32. */
export function storeSums<Kind>(to: Bytes, first: v128, second: v128, isFirst: bool): void {
  if (sizeof<Kind>() == sizeof<RoundedProduct>()) {
    first = f32x4.convert_i32x4_s(first);
    second = f32x4.convert_i32x4_s(second);
    if (!isFirst) {
      first = f32x4.add(v128.load(to), first);
      second = f32x4.add(v128.load(to, 16), second);
    }
  }
  storeStrip(to, first, second);
}
