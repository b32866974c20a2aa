import { awaited, type Steps } from '../../core/steps.ts';
import { type Matrix, selectRows, sequence } from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { Kept } from '../../engine/memory/keep.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { largestValue } from '../accuracy.ts';
import { isDistanceKernel } from '../kernel.ts';
import { chooseLayout, type Layout } from '../packing/layout.ts';
import { Expansion } from '../predict/expansion.ts';
import { gainOf } from '../predict/projection.ts';
import { settleSigns } from '../predict/rough.ts';
import { allowedError } from '../predict/stages.ts';
import { type Gpu, GpuFailure, openGpu } from './adapter.ts';
import { GpuBlocks, termError } from './blocks.ts';
import { Buffers } from './buffers.ts';
import { addFixedSums } from './fixed-point.ts';
import { type GpuRows, type Selection, upload } from './rows.ts';

const SAMPLE = 64;

/** A model's support vectors stay on the GPU between batches, until they are collected. */
interface Vectors {
  layout: Layout;
  sent?: { gpu: Gpu; stored: GpuRows };
  /** The largest error in a sample of their own decision values. */
  sampleError?: number;
}
const kept = new WeakMap<Expansion, Kept<Vectors>>();

/**
 * What `Expansion.evaluate` gives, from the GPU. The CPU does the rows that float32 cannot settle, and all of them if the
 * GPU fails.
 */
export function* evaluateOnGpu(
  expansion: Expansion,
  x: Matrix,
  threads?: number,
  biases?: Float64Array,
): Steps<Float64Array> {
  const { kernel, support } = expansion;
  const given = support.vectors as Matrix;
  const gpu = yield* awaited(openGpu());
  const pool = new ThreadPool(currentEngine(), threads);
  const keeper =
    kept.get(expansion) ??
    new Kept<Vectors>((arena) => ({ layout: chooseLayout(arena, kernel, given, { open: true, lane: 'float64' }) }));
  kept.set(expansion, keeper);
  const vectors = keeper.enter();
  const buffers = new Buffers(gpu);
  try {
    if (vectors.sent?.gpu !== gpu)
      vectors.sent = { gpu, stored: yield* upload(pool, new Buffers(gpu), vectors.layout, given) };
    const { stored } = vectors.sent;
    const blocks = new GpuBlocks(buffers, kernel, stored.format);
    const points = yield* upload(pool, buffers, vectors.layout, x);
    const norm = Math.max(stored.format.rows.largestNorm, points.format.rows.largestNorm);
    const sumsOf = (of: GpuRows, list: Uint32Array): Steps<Float64Array> =>
      project(blocks, expansion, stored, { of, list }, largestValue(kernel, norm));

    const gain = gainOf(support.coefficients);
    const allowed = allowedError(gain);
    // Far from every support vector a distance kernel is 0 in any precision.
    const error = gain * termError(kernel, stored.format, isDistanceKernel(kernel) && norm < 1e15 ? undefined : norm);
    // The estimate is gloomy. Where it is not far over, a sample of the support vectors themselves decides.
    const mayBeFine = error < 30 * allowed && (isDistanceKernel(kernel) || norm <= 2 * stored.format.rows.largestNorm);
    if (error > allowed && mayBeFine && !biases && vectors.sampleError === undefined) {
      const sample = new Uint32Array(SAMPLE).map((_, k) => (k * given.rows) / SAMPLE);
      const fine = yield* new Expansion(kernel, support, true).evaluate(selectRows(given, sample), threads);
      const rough = yield* sumsOf(stored, sample);
      vectors.sampleError = rough.reduce((most, value, at) => Math.max(most, Math.abs(value - fine[at])), 0);
    }
    const all = new Uint32Array(sequence(x.rows));
    if (error <= allowed || (mayBeFine && 2 * (vectors.sampleError as number) <= allowed))
      return yield* sumsOf(points, all);
    if (biases && error < 0.1)
      return yield* settleSigns(yield* sumsOf(points, all), 6 * error, expansion, x, threads, biases);
  } catch (error) {
    if (!(error instanceof GpuFailure)) throw error;
  } finally {
    keeper.leave();
    buffers.release();
  }
  return yield* expansion.evaluate(x, threads, biases);
}

/** Every function's value for each point in turn. Each function is a product of its own. */
function* project(
  blocks: GpuBlocks,
  { support }: Expansion,
  stored: GpuRows,
  points: Selection,
  largest: number,
): Steps<Float64Array> {
  const { values, indices, offsets, rows: outputs } = support.coefficients;
  const sums = new Float64Array(points.list.length * outputs);
  const places = points.list.map((_, k) => k * outputs);
  for (let f = 0; f < outputs; f++) {
    const [from, to] = [offsets[f], offsets[f + 1]];
    if (from === to) continue;
    const rows = { of: stored, list: new Uint32Array(indices.subarray(from, to)) };
    const amounts = new Float64Array(values.subarray(from, to));
    addFixedSums(yield* blocks.multiply(points, rows, amounts, largest), sums.subarray(f), places);
    yield { fraction: (f + 1) / outputs };
  }
  return sums;
}
