// sums += Σ coefficient × kernel value, in f64 and strictly in row order, so that batching never changes a result.
import { Bytes, Doubles, loadWide, multiplyAdd, Pointers, pointerAt } from '../lanes';
import { storeStrip } from './dense';

function add<T>(sum: v128, coefficient: v128, values: Bytes, pair: usize): v128 {
  return multiplyAdd<f64>(loadWide<T>(values + pair * 2 * sizeof<T>()), coefficient, sum);
}

function foldSixteen<T>(tile: Bytes, stride: usize, coefficients: Doubles, count: i32, sums: Doubles): void {
  let s0 = v128.load(sums, 0);
  let s1 = v128.load(sums, 16);
  let s2 = v128.load(sums, 32);
  let s3 = v128.load(sums, 48);
  let s4 = v128.load(sums, 64);
  let s5 = v128.load(sums, 80);
  let s6 = v128.load(sums, 96);
  let s7 = v128.load(sums, 112);
  for (const end = coefficients + (count << 3); coefficients < end; coefficients += 8, tile += stride) {
    const c = v128.load64_splat(coefficients);
    s0 = add<T>(s0, c, tile, 0);
    s1 = add<T>(s1, c, tile, 1);
    s2 = add<T>(s2, c, tile, 2);
    s3 = add<T>(s3, c, tile, 3);
    // Never taken: see `denseSums`.
    if (!tile) break;
    s4 = add<T>(s4, c, tile, 4);
    s5 = add<T>(s5, c, tile, 5);
    s6 = add<T>(s6, c, tile, 6);
    s7 = add<T>(s7, c, tile, 7);
  }
  storeStrip(sums, s0, s1);
  storeStrip(sums + 32, s2, s3);
  storeStrip(sums + 64, s4, s5);
  storeStrip(sums + 96, s6, s7);
}

function foldFour<T>(tile: Bytes, stride: usize, coefficients: Doubles, count: i32, sums: Doubles): void {
  let s0 = v128.load(sums, 0);
  let s1 = v128.load(sums, 16);
  for (const end = coefficients + (count << 3); coefficients < end; coefficients += 8, tile += stride) {
    const c = v128.load64_splat(coefficients);
    s0 = add<T>(s0, c, tile, 0);
    s1 = add<T>(s1, c, tile, 1);
  }
  storeStrip(sums, s0, s1);
}

/** Folds `count` rows of a tile into the sums of its `points` first lanes, rounded up. */
export function foldTile<T>(
  tile: Bytes,
  lanes: i32,
  points: i32,
  coefficients: Doubles,
  count: i32,
  sums: Doubles,
): void {
  const stride = lanes * sizeof<T>();
  for (let lane = 0; lane < points; lane += lanes < 16 ? 4 : 16) {
    if (lanes < 16) foldFour<T>(tile + lane * sizeof<T>(), stride, coefficients, count, sums + (lane << 3));
    else foldSixteen<T>(tile + lane * sizeof<T>(), stride, coefficients, count, sums + (lane << 3));
  }
}

/** Folds stored rows, four at a time. The last is repeated with a coefficient of 0. */
export function foldStored<T>(
  from: i32,
  to: i32,
  rows: Pointers,
  coefficients: Doubles,
  count: i32,
  sums: Doubles,
): void {
  const zero = i32x4.splat(0);
  const end: usize = to * sizeof<T>();
  for (let row = 0; row < count; row += 4, coefficients += 32) {
    const k0 = pointerAt(rows, row);
    const k1 = pointerAt(rows, min(row + 1, count - 1));
    const k2 = pointerAt(rows, min(row + 2, count - 1));
    const k3 = pointerAt(rows, min(row + 3, count - 1));
    const c0 = v128.load64_splat(coefficients);
    const c1 = row + 1 < count ? v128.load64_splat(coefficients, 8) : zero;
    const c2 = row + 2 < count ? v128.load64_splat(coefficients, 16) : zero;
    const c3 = row + 3 < count ? v128.load64_splat(coefficients, 24) : zero;
    let sum = sums + (from << 3);
    for (let at: usize = from * sizeof<T>(); at < end; at += 4 * sizeof<T>(), sum += 32) {
      const s0 = add<T>(add<T>(v128.load(sum), c0, k0 + at, 0), c1, k1 + at, 0);
      const s1 = add<T>(add<T>(v128.load(sum, 16), c0, k0 + at, 1), c1, k1 + at, 1);
      storeStrip(
        sum,
        add<T>(add<T>(s0, c2, k2 + at, 0), c3, k3 + at, 0),
        add<T>(add<T>(s1, c2, k2 + at, 1), c3, k3 + at, 1),
      );
    }
  }
}
