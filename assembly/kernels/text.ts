// The gap-weighted subsequence kernel, by the recurrence of Lodhi and others (2002), for a strip of texts at once.
// A text row is its code points as D, and its norm is 1 / √K(s, s). Constant powers of the decay cancel in that.
import { Bytes, Ids, idAt, loadSplat, multiplyAdd, pointerAt, splat, storeStrip } from '../lanes';
import { Setup, STRIP_BYTES } from './setup';

/** Lays a strip's texts side by side, padded with −1, which matches nothing. Returns the bytes used. */
function fillStrip<D>(setup: Setup, strip: Bytes, points: Ids, count: i32): usize {
  const starts = setup.pointStarts;
  const stripLanes = <i32>(STRIP_BYTES / sizeof<D>());
  let longest: usize = 0;
  for (let lane = 0; lane < min(count, stripLanes); lane++) {
    const point = idAt(points, lane);
    longest = max(longest, pointerAt(starts, point + 1) - pointerAt(starts, point));
  }
  for (let lane = 0; lane < stripLanes; lane++) {
    const point = idAt(points, min(lane, count - 1));
    const start = pointerAt(starts, point);
    const bytes = pointerAt(starts, point + 1) - start;
    for (let at: usize = 0; at < longest; at += sizeof<D>()) {
      store<D>(strip + at * stripLanes + lane * sizeof<D>(), at < bytes ? load<D>(start + at) : <D>-1);
    }
  }
  return longest * stripLanes;
}

/**
 * Level l holds, for each position j, the weight of common subsequences of l symbols in the text so far and in the
 * point before j. Level 0 is all ones. This takes one more symbol of the text into the level after `shorter`.
 */
function extend<D>(symbol: v128, strip: Bytes, bytes: usize, shorter: Bytes, decay: v128, floor: v128): void {
  const level = shorter + bytes + 2 * STRIP_BYTES;
  let run0 = i32x4.splat(0);
  let run1 = run0;
  for (let at: usize = 0; at < bytes; at += STRIP_BYTES) {
    // The floor keeps a long gap from decaying into subnormal numbers, which are slow.
    run0 = multiplyAdd<D>(run0, decay, v128.pmax<D>(matched<D>(symbol, strip + at, shorter + at), floor));
    run1 = multiplyAdd<D>(run1, decay, v128.pmax<D>(matched<D>(symbol, strip + at + 16, shorter + at + 16), floor));
    const to = level + at;
    storeStrip(to, multiplyAdd<D>(v128.load(to), decay, run0), multiplyAdd<D>(v128.load(to, 16), decay, run1));
  }
}

function matched<D>(symbol: v128, symbols: Bytes, weights: Bytes): v128 {
  return v128.and(v128.eq<D>(symbol, v128.load(symbols)), v128.load(weights));
}

function compare<D>(setup: Setup, row: i32, strip: Bytes, bytes: usize, norms: Bytes, out: Bytes): void {
  const levels = strip + bytes;
  const levelBytes = bytes + STRIP_BYTES;
  const last = levels + (setup.degree - 1) * levelBytes;
  for (let at = levels; at < last + levelBytes; at += 16) v128.store(at, splat<D>(at < levels + levelBytes ? 1 : 0));
  const decay = splat<D>(setup.decay);
  const floor = splat<D>(sizeof<D>() == 4 ? 1e-30 : 1e-200);
  let sum0 = i32x4.splat(0);
  let sum1 = sum0;
  const end = pointerAt(setup.rowStarts, row + 1);
  for (let next = pointerAt(setup.rowStarts, row); next < end; next += sizeof<D>()) {
    const symbol = loadSplat<D>(next);
    for (let at: usize = 0; at < bytes; at += STRIP_BYTES) {
      sum0 = v128.add<D>(sum0, matched<D>(symbol, strip + at, last + at));
      sum1 = v128.add<D>(sum1, matched<D>(symbol, strip + at + 16, last + at + 16));
    }
    for (let level = last; level > levels; level -= levelBytes)
      extend<D>(symbol, strip, bytes, level - levelBytes, decay, floor);
  }
  const norm = loadSplat<D>(setup.rowNorms + row * sizeof<D>());
  sum0 = v128.mul<D>(sum0, v128.mul<D>(norm, v128.load(norms)));
  storeStrip(out, sum0, v128.mul<D>(sum1, v128.mul<D>(norm, v128.load(norms, 16))));
}

export function textSums<D>(
  setup: Setup,
  panel: Bytes,
  norms: Bytes,
  points: Ids,
  pointCount: i32,
  rows: Ids,
  count: i32,
  stride: usize,
  tile: Bytes,
): void {
  for (let at: usize = 0; at < stride; at += STRIP_BYTES) {
    const first = min(<i32>(at / sizeof<D>()), pointCount - 1);
    const bytes = fillStrip<D>(setup, panel, points + (first << 2), pointCount - first);
    for (let row = 0; row < count; row++)
      compare<D>(setup, idAt(rows, row), panel, bytes, norms + at, tile + row * stride + at);
  }
}
