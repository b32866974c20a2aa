// sums += Σ coefficient × kernel value, in f64 and strictly in row order, so that batching never changes a result.
// A tile of u8 holds indices into a table.
import { addPair, Bytes, Doubles, multiplyAdd, storeStrip } from '../lanes';
import { lookUpPair } from './binary';

function add<T>(sum: v128, coefficient: v128, row: Bytes, pair: usize, table: Doubles): v128 {
  if (sizeof<T>() == 1) return multiplyAdd<f64>(inline.always(lookUpPair(table, row, pair)), coefficient, sum);
  else return addPair<T>(sum, coefficient, row, pair);
}

function multiplySixteen<T>(
  tile: Bytes,
  stride: usize,
  coefficients: Doubles,
  count: i32,
  sums: Doubles,
  table: Doubles,
): void {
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
    s0 = add<T>(s0, c, tile, 0, table);
    s1 = add<T>(s1, c, tile, 1, table);
    s2 = add<T>(s2, c, tile, 2, table);
    s3 = add<T>(s3, c, tile, 3, table);
    // Never taken: see `denseSums`.
    if (!tile) break;
    s4 = add<T>(s4, c, tile, 4, table);
    s5 = add<T>(s5, c, tile, 5, table);
    s6 = add<T>(s6, c, tile, 6, table);
    s7 = add<T>(s7, c, tile, 7, table);
  }
  storeStrip(sums, s0, s1);
  storeStrip(sums + 32, s2, s3);
  storeStrip(sums + 64, s4, s5);
  storeStrip(sums + 96, s6, s7);
}

function multiplyFour<T>(
  tile: Bytes,
  stride: usize,
  coefficients: Doubles,
  count: i32,
  sums: Doubles,
  table: Doubles,
): void {
  let s0 = v128.load(sums, 0);
  let s1 = v128.load(sums, 16);
  for (const end = coefficients + (count << 3); coefficients < end; coefficients += 8, tile += stride) {
    const c = v128.load64_splat(coefficients);
    s0 = add<T>(s0, c, tile, 0, table);
    s1 = add<T>(s1, c, tile, 1, table);
  }
  storeStrip(sums, s0, s1);
}

/** Adds `count` rows of a tile to the sums of its `points` first lanes, rounded up. */
export function multiplyLanes<T>(
  tile: Bytes,
  lanes: i32,
  points: i32,
  coefficients: Doubles,
  count: i32,
  sums: Doubles,
  table: Doubles,
): void {
  const stride = lanes * sizeof<T>();
  for (let lane = 0; lane < points; lane += points <= 8 ? 4 : 16) {
    if (points <= 8) multiplyFour<T>(tile + lane * sizeof<T>(), stride, coefficients, count, sums + (lane << 3), table);
    else multiplySixteen<T>(tile + lane * sizeof<T>(), stride, coefficients, count, sums + (lane << 3), table);
  }
}
