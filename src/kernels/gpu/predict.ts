import { awaited, type Steps } from '../../core/steps.ts';
import { type Matrix, selectRows, sequence } from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { largestValue } from '../accuracy.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import { chooseLayout } from '../packing/layout.ts';
import type { Expansion, Support } from '../predict/expansion.ts';
import { ALLOWED_ERROR } from '../predict/stages.ts';
import { GpuFailure, openGpu } from './adapter.ts';
import { addProduct, GpuBlocks, termError } from './blocks.ts';
import { Buffers } from './buffers.ts';
import { type GpuRows, upload } from './rows.ts';

const SAMPLE = 64;

/**
 * What `Expansion.evaluate` gives, from the GPU. The CPU does the rows that float32 cannot settle, and all of them if the
 * GPU fails.
 */
export function* evaluateOnGpu(
  kernel: Kernel,
  support: Support,
  expansion: Expansion,
  x: Matrix,
  threads?: number,
  biases?: Float64Array,
): Steps<Float64Array> {
  const buffers = new Buffers(yield* awaited(openGpu()));
  const pool = new ThreadPool(currentEngine(), threads);
  const arena = pool.engine.arena();
  try {
    const vectors = support.vectors as Matrix;
    const layout = chooseLayout(arena, kernel, vectors, { open: true, lane: 'float64' });
    const stored = yield* upload(pool, buffers, 'support vectors', layout, vectors);
    const points = yield* upload(pool, buffers, 'points', layout, x);
    const sums = new Sums(buffers, kernel, support, stored, points);
    const allowed = ALLOWED_ERROR * Math.min(1, sums.gain);
    let error = sums.estimate;
    // The estimate is gloomy. Where it is not far over, a sample of the support vectors themselves decides.
    if (error > allowed && error < 30 * allowed) {
      const sample = new Uint32Array(SAMPLE).map((_, k) => (k * vectors.rows) / SAMPLE);
      const fine = yield* expansion.evaluate(selectRows(vectors, sample), threads);
      const rough = yield* sums.of(stored, sample);
      if (rough.every((value, at) => 2 * Math.abs(value - fine[at]) <= allowed)) error = allowed;
    }
    if (error <= allowed) return yield* sums.of(points, new Uint32Array(sequence(x.rows)));
    if (biases && error < 1) {
      const values = yield* sums.of(points, new Uint32Array(sequence(x.rows)));
      const outputs = biases.length;
      const isUnclear = (row: number): boolean =>
        biases.some((bias, f) => Math.abs(values[row * outputs + f] + bias) <= 6 * error);
      const unclear = sequence(x.rows).filter(isUnclear);
      const theirs = unclear.length > 0 ? yield* expansion.evaluate(selectRows(x, unclear), threads) : values;
      for (const [k, row] of unclear.entries())
        values.set(theirs.subarray(k * outputs, (k + 1) * outputs), row * outputs);
      return values;
    }
  } catch (error) {
    if (!(error instanceof GpuFailure)) throw error;
  } finally {
    arena.release();
    buffers.release();
  }
  return yield* expansion.evaluate(x, threads, biases);
}

/** The decision functions without their biases. Each is a product of its own. */
class Sums {
  /** √Σ c² of the function where that is largest, and the likely error of a sum. */
  readonly gain: number = 0;
  readonly estimate: number;
  private readonly blocks: GpuBlocks;
  private readonly support: Support;
  private readonly stored: GpuRows;
  private readonly largest: number;

  constructor(buffers: Buffers, kernel: Kernel, support: Support, stored: GpuRows, points: GpuRows) {
    const { values, offsets, rows } = support.coefficients;
    for (let f = 0; f < rows; f++) {
      let squares = 0;
      for (let at = offsets[f]; at < offsets[f + 1]; at++) squares += values[at] ** 2;
      this.gain = Math.max(this.gain, Math.sqrt(squares));
    }
    const norm = Math.max(stored.format.rows.largestNorm, points.format.rows.largestNorm);
    // Far from every support vector a distance kernel is 0 in any precision.
    const isAnywhere = isDistanceKernel(kernel) && norm < 1e15;
    this.estimate = this.gain * termError(kernel, stored.format, isAnywhere ? undefined : norm);
    this.largest = largestValue(kernel, norm);
    this.blocks = new GpuBlocks(buffers, kernel, stored.format);
    this.support = support;
    this.stored = stored;
  }

  /** For each of the listed points in turn. */
  *of(points: GpuRows, list: Uint32Array): Steps<Float64Array> {
    const { values, indices, offsets, rows: outputs } = this.support.coefficients;
    const sums = new Float64Array(list.length * outputs);
    const places = list.map((_, k) => k * outputs);
    for (let f = 0; f < outputs; f++) {
      const [from, to] = [offsets[f], offsets[f + 1]];
      if (from === to) continue;
      const rows = { of: this.stored, list: new Uint32Array(indices.subarray(from, to)) };
      const amounts = new Float64Array(values.subarray(from, to));
      addProduct(
        yield* this.blocks.multiply({ of: points, list }, rows, amounts, this.largest),
        sums.subarray(f),
        places,
      );
      yield { fraction: (f + 1) / outputs };
    }
    return sums;
  }
}
