import type { Steps } from '../../core/steps.ts';
import type { Matrix, SparseMatrix } from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { Kept } from '../../engine/memory/keep.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/kernels.ts';
import { streamRows } from '../packing/packer.ts';

const SUMS_IN_A_BATCH = 2 ** 18;

/** Functions of the form weights · row. */
export class LinearFunctions {
  private readonly outputs: number;
  private readonly features: number;
  /** The weights with those of each feature together, and room for one row and its sums. */
  private readonly kept: Kept<{
    weights: number;
    row: Float64Array;
    columns: Int32Array;
    sums: Float64Array;
    spare: number;
  }>;

  /** `weights` has a row for each output. */
  constructor(weights: Float64Array, outputs: number) {
    const features = weights.length / outputs;
    this.outputs = outputs;
    this.features = features;
    this.kept = new Kept((arena) => {
      const sorted = arena.array(Float64Array, weights.length);
      for (let f = 0; f < outputs; f++)
        for (let k = 0; k < features; k++) sorted[k * outputs + f] = weights[f * features + k];
      const [row, sums] = [arena.array(Float64Array, features), arena.array(Float64Array, outputs)];
      return {
        weights: sorted.byteOffset,
        row,
        columns: arena.zeros(Int32Array, features + 2),
        sums,
        spare: arena.bytes(64),
      };
    });
  }

  /** The value of every function for each row in turn. */
  *evaluate(x: Matrix, threads?: number): Steps<Float64Array> {
    const { outputs, features } = this;
    if (x.rows === 1 && x.values.length <= features)
      return this.evaluateRow(x.values, (x as SparseMatrix).indices).slice();
    const results = new Float64Array(x.rows * outputs);
    const pool = new ThreadPool(currentEngine(), threads);
    const { multiplyWeights } = pool.engine.load(program);
    const arena = pool.engine.arena();
    const { weights } = this.kept.enter();
    try {
      const batch = Math.min(x.rows, Math.ceil(SUMS_IN_A_BATCH / outputs));
      const [sums, spare] = [arena.array(Float64Array, batch * outputs), arena.bytes(64 * pool.threads)];
      for (let from = 0; from < x.rows; from += batch) {
        if (from > 0) yield { fraction: from / x.rows };
        const to = Math.min(x.rows, from + batch);
        yield* streamRows(pool, x, from, to, (first, count, size, given) => {
          const args = [weights, features, outputs, spare, sums.byteOffset + 8 * outputs * first] as const;
          return pool.start(
            multiplyWeights,
            count,
            Math.ceil(count / 8),
            size * (0.5 + outputs / 8),
            ...given,
            ...args,
          );
        });
        results.set(sums.subarray(0, (to - from) * outputs), from * outputs);
      }
    } finally {
      this.kept.leave();
      arena.release();
    }
    return results;
  }

  /** The same for one row of up to `features` values, which is sparse if it has `indices`. The sums last until the next call. */
  evaluateRow(values: ArrayLike<number>, indices?: Int32Array): Float64Array {
    const { outputs, features } = this;
    const { weights, row, columns, sums, spare } = this.kept.enter();
    row.set(values);
    // The row's two offsets lie before its columns.
    const offsets = indices ? columns.byteOffset : 0;
    columns[1] = values.length;
    if (indices) columns.set(indices, 2);
    const { multiplyWeights } = currentEngine().load(program);
    multiplyWeights(
      0,
      0,
      1,
      row.byteOffset,
      offsets + 8,
      offsets,
      values.length,
      weights,
      features,
      outputs,
      spare,
      sums.byteOffset,
    );
    this.kept.leave();
    return sums;
  }
}
