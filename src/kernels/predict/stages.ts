// The precisions in which a row is tried, from the quickest on, and how far each can be trusted with the support vectors.
import type { Steps } from '../../core/steps.ts';
import type { Features } from '../../data/features.ts';
import { ROUNDED_FROM } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { INTEGER_NORM } from '../../generated/layouts.ts';
import { valueError } from '../accuracy.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import { type Basis, packData, packLike } from '../packing/data.ts';
import type { ExactLane } from '../packing/layout.ts';
import type { Format } from '../rows.ts';
import type { Projection } from './projection.ts';

/** A decision value is computed in float32 when its error is below this, the default tolerance. */
const ALLOWED_ERROR = 1e-3;
/** With fewer support vectors than this, float64 costs next to nothing. */
const FEW_VECTORS = 128;
/** With a wider band, times the number of functions, too many rows would be computed twice. */
const WIDEST_BAND = 0.3;

/** The support vectors in one precision. */
export interface Stage {
  basis: Basis;
  format: Format;
  /** The largest packed norm of a row that it can take. */
  norm: number;
  /** For a stage that gives only signs, the most that a value may be off by. */
  band?: number;
  /** The same vectors in float32, if that is too coarse for decision values. */
  coarse?: Format;
}

export interface Context {
  pool: ThreadPool;
  arena: Arena;
  kernel: Kernel;
  vectors: Features;
  projection: Projection;
}

/** Small functions, such as those of one class with a tiny nu, need a small error too. */
export function allowedError(gain: number): number {
  return ALLOWED_ERROR * Math.min(1, gain);
}

/** Float32 if it is accurate enough, and then float64, for rows that fit the lane. */
export function* valueStages(context: Context, lane: ExactLane, isExact: boolean): Steps<Stage[]> {
  const { pool, arena, kernel, vectors, projection } = context;
  const { basis, fast, exact } = yield* packData(pool, arena, kernel, vectors, { open: true, lane });
  const last = { basis, format: exact, norm: 1e300 };
  if (isExact || !fast || fast.rows.count < FEW_VECTORS || fast.rows.lane === 'binary') return [last];
  const usual = fast.rows.largestNorm;
  const allowed = allowedError(projection.gain);
  const share = (norm: number): number => (valueError(kernel, fast, norm) * projection.gain) / allowed;
  // The estimate is gloomy. Where it is not far over, a sample of the support vectors themselves decides.
  if (!(share(usual) <= 1 || (share(usual) < 30 && 2 * (yield* sampleError(context, fast, exact)) <= allowed)))
    return [{ ...last, coarse: fast }];
  // Far from every support vector a distance kernel is 0 in any precision.
  const norm = isDistanceKernel(kernel) ? 1e15 : share(4 * usual) <= 1 ? 4 * usual : usual;
  return [{ basis, format: fast, norm }, last];
}

/**
 * A stage that is quicker than the first, and tells the sign of all values but those near 0: 16-bit integers, or
 * float32.
 */
export function* signStage(context: Context, stages: Stage[]): Steps<Stage | undefined> {
  const { pool, arena, kernel, vectors, projection } = context;
  const [{ basis, coarse }] = stages;
  const { format: exact } = stages.find(({ format }) => format.valueBytes === 8) as Stage;
  const { storage, lane, words, count, largestNorm } = exact.rows;
  // Other rows may be a little larger than any support vector.
  const norm = 2 * largestNorm;
  const candidates: Stage[] = coarse ? [{ basis, format: coarse, norm }] : [];
  if (
    basis.layout &&
    count >= FEW_VECTORS &&
    storage === 'dense' &&
    lane === 'float64' &&
    words >= ROUNDED_FROM.columnsInLargeFit
  ) {
    const unit = Math.sqrt(norm / INTEGER_NORM);
    const scaled = { ...basis, layout: { ...basis.layout, lane: 'int16' as const, scale: 1 / unit } };
    const { rows } = (yield* packLike(pool, arena, kernel, scaled, vectors, 0, count)).exact;
    candidates.unshift({ basis: scaled, format: { rows: { ...rows, unit }, valueBytes: 4 }, norm: INTEGER_NORM });
  }
  for (const stage of candidates) {
    // The sample shows the usual error. The estimate covers what it may miss,
    // such as the surroundings of a large coefficient.
    const estimate = valueError(kernel, stage.format, norm) * (projection.gain / 2 + 16 * projection.largest);
    const band = 6 * (yield* sampleError(context, stage.format, exact)) + estimate + allowedError(projection.gain);
    if (band * projection.outputs < WIDEST_BAND) return { ...stage, band };
  }
}

function* sampleError({ pool, kernel, projection }: Context, fast: Format, exact: Format): Steps<number> {
  const sample = Array.from({ length: 64 }, (_, k) => Math.floor((k * exact.rows.count) / 64));
  const arena = pool.engine.arena();
  try {
    const rough = yield* projection.apply(arena, new Evaluator(pool, arena, kernel, fast), sample);
    const fine = yield* projection.apply(arena, new Evaluator(pool, arena, kernel, exact), sample);
    return rough.reduce((most, value, at) => Math.max(most, Math.abs(value - fine[at])), 0);
  } finally {
    arena.release();
  }
}
