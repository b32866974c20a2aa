import { finishSteps, type Steps } from '../../core/steps.ts';
import { type Features, rowCount, sequence } from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { Blocks } from '../evaluation/blocks.ts';
import { pairFunction } from '../evaluation/custom.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import type { Kernel } from '../kernel.ts';
import { packData, packLike } from '../packing/data.ts';

function compute<Result>(work: (pool: ThreadPool, arena: Arena) => Steps<Result>): Result {
  const pool = new ThreadPool(currentEngine(), 1);
  const arena = pool.engine.arena();
  try {
    return finishSteps(work(pool, arena));
  } finally {
    arena.release();
  }
}

/** K(a's rows, b's rows) in float64, a row for each of a's. With a precomputed kernel, b's rows hold the values. */
export function kernelMatrix(kernel: Kernel, a: Features, b: Features): Float64Array {
  return compute(function* (pool, arena) {
    const [height, width] = [rowCount(a), rowCount(b)];
    const rows = yield* packData(pool, arena, kernel, a, { open: true, lane: 'float64' });
    const points = yield* packLike(pool, arena, kernel, rows.basis, b, 0, width);
    const blocks = new Blocks(pool, arena, kernel, rows.exact, points.exact.rows, pairFunction(kernel, a, b));
    const stride = padded(width);
    const values = arena.array(Float64Array, height * stride);
    const targets = arena.array(Uint32Array, height);
    for (let row = 0; row < height; row++) targets[row] = values.byteOffset + 8 * stride * row;
    yield* blocks.store(arena.copy(Uint32Array, sequence(width)), arena.copy(Uint32Array, sequence(height)), targets);
    const matrix = new Float64Array(height * width);
    for (let row = 0; row < height; row++) matrix.set(values.subarray(row * stride, row * stride + width), row * width);
    return matrix;
  });
}

/** K(x, x) for each row, in float64. */
export function kernelDiagonal(kernel: Kernel, x: Features): Float64Array {
  return compute(function* (pool, arena) {
    const { exact } = yield* packData(pool, arena, kernel, x);
    const evaluator = new Evaluator(pool, arena, kernel, exact, exact.rows, pairFunction(kernel, x, x));
    return (yield* evaluator.diagonal(arena, arena.copy(Uint32Array, sequence(rowCount(x))))).slice();
  });
}
