// sums += Σ coefficient × kernel value, in f64 and strictly in row order, so that batching never changes a result.
import { addPair, Bytes, Doubles, storeStrip } from '../lanes';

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
    s0 = addPair<T>(s0, c, tile, 0);
    s1 = addPair<T>(s1, c, tile, 1);
    s2 = addPair<T>(s2, c, tile, 2);
    s3 = addPair<T>(s3, c, tile, 3);
    // Never taken: see `denseSums`.
    if (!tile) break;
    s4 = addPair<T>(s4, c, tile, 4);
    s5 = addPair<T>(s5, c, tile, 5);
    s6 = addPair<T>(s6, c, tile, 6);
    s7 = addPair<T>(s7, c, tile, 7);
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
    s0 = addPair<T>(s0, c, tile, 0);
    s1 = addPair<T>(s1, c, tile, 1);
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
