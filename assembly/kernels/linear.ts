// The decision values of a linear model, from rows as they were given.
import { Doubles, doubleAt, Ids, idAt, multiplyAdd, setDouble, sumOfLanes } from '../lanes';

/** The weights of the k-th value and the next. */
function pairOfWeights(weights: Doubles, columns: Ids, k: i32): v128 {
  if (!columns) return v128.load(weights + (k << 3));
  return v128.load64_lane(
    weights + (idAt(columns, k + 1) << 3),
    v128.load64_zero(weights + (idAt(columns, k) << 3)),
    1,
  );
}

function dotOne(values: Doubles, columns: Ids, count: i32, weights: Doubles): f64 {
  let low = f64x2.splat(0);
  let high = low;
  let k = 0;
  for (; k + 4 <= count; k += 4) {
    low = multiplyAdd<f64>(v128.load(values + (k << 3)), inline.always(pairOfWeights(weights, columns, k)), low);
    high = multiplyAdd<f64>(
      v128.load(values + (k << 3), 16),
      inline.always(pairOfWeights(weights, columns, k + 2)),
      high,
    );
  }
  let sum = sumOfLanes<f64>(f64x2.add(low, high));
  for (; k < count; k++) sum += doubleAt(values, k) * doubleAt(weights, columns ? idAt(columns, k) : k);
  return sum;
}

/** The sums of eight functions, whose weights lie together for each feature, `stride` bytes apart. */
function dotEight(values: Doubles, columns: Ids, count: i32, weights: Doubles, stride: usize, sums: Doubles): void {
  let s0 = f64x2.splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  for (let k = 0; k < count; k++) {
    const x = v128.load64_splat(values + (k << 3));
    const at = weights + (columns ? idAt(columns, k) : k) * stride;
    s0 = multiplyAdd<f64>(x, v128.load(at), s0);
    s1 = multiplyAdd<f64>(x, v128.load(at, 16), s1);
    s2 = multiplyAdd<f64>(x, v128.load(at, 32), s2);
    s3 = multiplyAdd<f64>(x, v128.load(at, 48), s3);
  }
  v128.store(sums, s0);
  v128.store(sums, s1, 16);
  v128.store(sums, s2, 32);
  v128.store(sums, s3, 48);
}

/**
 * Writes rows × `outputs` sums. The rows are given as to `packRows`, and the weights by feature. Each thread has
 * room for eight sums at `spare`.
 */
export function multiplyWeights(
  thread: i32,
  from: i32,
  to: i32,
  values: Doubles,
  columns: Ids,
  offsets: Ids,
  length: i32,
  weights: Doubles,
  features: i32,
  outputs: i32,
  spare: Doubles,
  sums: Doubles,
): void {
  spare += thread << 6;
  for (let row = from; row < to; row++) {
    const first = offsets ? idAt(offsets, row) - idAt(offsets, 0) : row * length;
    let count = offsets ? idAt(offsets, row + 1) - idAt(offsets, row) : min(length, features);
    const theirColumns = offsets ? columns + (first << 2) : 0;
    // A column that training never saw has no weight.
    while (offsets && count && idAt(theirColumns, count - 1) >= features) count--;
    const x = values + (first << 3);
    if (outputs == 1) setDouble(sums, row, inline.always(dotOne(x, theirColumns, count, weights)));
    else {
      // The last eight end where the row's sums do, and so may overlap those before.
      const last = outputs - 8;
      const theirSums = sums + ((row * outputs) << 3);
      for (let f = 0; f < outputs; f += 8) {
        const start = max(0, min(f, last)) << 3;
        inline.always(
          dotEight(x, theirColumns, count, weights + start, outputs << 3, last < 0 ? spare : theirSums + start),
        );
      }
      for (let f = 0; last < 0 && f < outputs; f++) setDouble(theirSums, f, doubleAt(spare, f));
    }
  }
}
