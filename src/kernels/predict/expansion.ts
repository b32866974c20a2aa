import type { Steps } from '../../core/steps.ts';
import {
  type Features,
  isSparse,
  isTexts,
  rowCount,
  type SparseMatrix,
  selectRows,
  sequence,
} from '../../data/features.ts';
import { currentEngine } from '../../engine/engine.ts';
import { padded } from '../../engine/memory/arena.ts';
import { Kept } from '../../engine/memory/keep.ts';
import { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { valueError } from '../accuracy.ts';
import { pairFunction } from '../evaluation/custom.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import { PackedMatrix } from '../evaluation/packed-matrix.ts';
import { isDistanceKernel, type Kernel } from '../kernel.ts';
import { type PackedData, packData, packLike } from '../packing/data.ts';
import type { ExactLane } from '../packing/layout.ts';
import type { Format } from '../rows.ts';
import { Projection } from './projection.ts';

export interface Support {
  /** Each once, as the kernel saw it in training. With a precomputed kernel they have no columns. */
  vectors: Features;
  /** Their row numbers in the training data, from 0. */
  rows: Int32Array;
  /** A row for each function and a column for each support vector. */
  coefficients: SparseMatrix;
}

/** A decision value is computed in float32 when its error is below this, the default tolerance. */
const ALLOWED_ERROR = 1e-3;
/** With fewer support vectors than this, float64 costs next to nothing. */
const FEW_VECTORS = 128;
/** The most memory to spend on making single rows quick. */
const SHEET_BYTES = 2 ** 26;
const VALUES_IN_A_BATCH = 2 ** 20;

interface Vectors {
  store: PackedData;
  /** Rows up to this norm are accurate enough in float32. */
  fastNorm: number;
  sheets: { fast?: PackedMatrix; exact?: PackedMatrix };
}

interface Packed {
  kept: Kept;
  projection: Projection;
  /** The support vectors as suits them, and, if that is as integers, as floats for the rows that are not. */
  tiers: [best?: Vectors, float?: Vectors];
}

/** Functions of the form Σ coefficient × K(support vector, ·). A row's result never depends on the rows beside it. */
export class Expansion {
  private readonly kernel: Kernel;
  private readonly support: Support;
  /** Whether to use float64 even where float32 is within the tolerance. */
  private readonly exact: boolean;
  private packed?: Packed;

  constructor(kernel: Kernel, support: Support, exact = false) {
    this.exact = exact;
    this.kernel = kernel;
    this.support = support;
  }

  /** The value of every function for each row in turn. */
  *evaluate(x: Features, threads?: number): Steps<Float64Array> {
    const outputs = this.support.coefficients.rows;
    const count = rowCount(x);
    const results = new Float64Array(count * outputs);
    if (this.support.rows.length === 0) return results;
    const pool = new ThreadPool(currentEngine(), threads);
    const packed = this.enter(pool);
    try {
      const valuesInRow = isTexts(x) ? 256 : isSparse(x) ? x.values.length / count : x.columns;
      const batch = padded(Math.max(64 * pool.threads, VALUES_IN_A_BATCH / (valuesInRow + outputs + 8)));
      for (let from = 0; from < count; from += batch) {
        const to = Math.min(count, from + batch);
        yield* this.evaluateBatch(pool, packed, x, from, to, results.subarray(from * outputs));
        if (to < count) yield { fraction: to / count };
      }
    } finally {
      packed.kept.leave();
    }
    return results;
  }

  private enter({ engine }: ThreadPool): Packed {
    if (!this.packed || this.packed.kept.released || this.packed.kept.arena.heap !== engine.heap) {
      const { rows, coefficients } = this.support;
      const kept = new Kept(engine.arena());
      const ids = this.kernel.type === 'precomputed' ? rows : sequence(rows.length);
      this.packed = { kept, projection: new Projection(kept.arena, ids, coefficients), tiers: [] };
    }
    this.packed.kept.enter();
    return this.packed;
  }

  private *evaluateBatch(
    pool: ThreadPool,
    packed: Packed,
    x: Features,
    from: number,
    to: number,
    results: Float64Array,
    tier = 0,
  ): Steps<void> {
    const { kernel, support } = this;
    const { outputs } = packed.projection;
    packed.tiers[tier] ??= yield* this.packVectors(pool, packed, tier === 0 ? 'binary' : 'float64');
    const { store, fastNorm, sheets } = packed.tiers[tier];
    const arena = pool.engine.arena();
    try {
      const points = yield* packLike(pool, arena, kernel, store.basis, x, from, to);
      const groups = { fast: [] as number[], exact: [] as number[], misfit: [] as number[] };

      for (let k = 0; k < to - from; k++) {
        const norm = points.norms?.[k] ?? 1;
        groups[norm === Infinity ? 'misfit' : norm <= fastNorm && points.fast ? 'fast' : 'exact'].push(k);
      }
      for (const name of ['fast', 'exact'] as const) {
        if (groups[name].length === 0) continue;
        const [format, theirs] = [store[name] as Format, points[name] as Format];
        if (groups[name].length === 1 && PackedMatrix.suits({ kernel, format }, support.rows.length, SHEET_BYTES)) {
          const evaluator = new Evaluator(
            pool,
            arena,
            kernel,
            { ...format, rows: { ...theirs.rows, largestNorm: format.rows.largestNorm } },
            format.rows,
          );
          sheets[name] ??= new PackedMatrix(packed.kept.arena, evaluator, packed.projection.rows);
          const [row] = groups[name];
          results.set(packed.projection.applyToOne(arena, evaluator, sheets[name], row), row * outputs);
        } else {
          const evaluator = new Evaluator(
            pool,
            arena,
            kernel,
            format,
            theirs.rows,
            pairFunction(kernel, support.vectors, x, from),
          );
          yield* packed.projection.apply(arena, evaluator, groups[name], results, (at) => groups[name][at]);
        }
      }
      const { misfit } = groups;
      if (misfit.length === 0) return;
      const theirs = new Float64Array(misfit.length * outputs);
      const rows = selectRows(
        x,
        misfit.map((k) => from + k),
      );
      yield* this.evaluateBatch(pool, packed, rows, 0, misfit.length, theirs, 1);
      for (const [at, k] of misfit.entries())
        results.set(theirs.subarray(at * outputs, (at + 1) * outputs), k * outputs);
    } finally {
      arena.release();
    }
  }

  /** Packs the support vectors, and finds how far float32 can be trusted with them. */
  private *packVectors(pool: ThreadPool, { kept, projection }: Packed, lane: ExactLane): Steps<Vectors> {
    const { kernel, support } = this;
    const store = yield* packData(pool, kept.arena, kernel, support.vectors, { open: true, lane });
    const vectors: Vectors = { store, fastNorm: -1, sheets: {} };
    const { fast } = store;
    if (this.exact || !fast || fast.rows.count < FEW_VECTORS || fast.rows.lane === 'binary') return vectors;
    const usual = fast.rows.largestNorm;
    // Small functions, such as those of one class with a tiny nu, need a small error too.
    const allowed = ALLOWED_ERROR * Math.min(1, projection.gain);
    const share = (norm: number): number => (valueError(kernel, fast, norm) * projection.gain) / allowed;
    // The estimate is gloomy. Where it is not far over, a sample of the support vectors themselves decides.
    if (
      !(share(usual) <= 1 || (share(usual) < 30 && 2 * (yield* this.sampleError(pool, store, projection)) <= allowed))
    )
      return vectors;
    // Far from every support vector a distance kernel is 0 in any precision.
    vectors.fastNorm = isDistanceKernel(kernel) ? 1e15 : share(4 * usual) <= 1 ? 4 * usual : usual;
    return vectors;
  }

  private *sampleError(pool: ThreadPool, { fast, exact }: PackedData, projection: Projection): Steps<number> {
    const { count } = exact.rows;
    const sample = Array.from({ length: 64 }, (_, k) => Math.floor((k * count) / 64));
    const [rough, fine] = [0, 1].map(() => new Float64Array(64 * projection.outputs));
    const arena = pool.engine.arena();
    try {
      yield* projection.apply(
        arena,
        new Evaluator(pool, arena, this.kernel, fast as Format),
        sample,
        rough,
        (at) => at,
      );
      yield* projection.apply(arena, new Evaluator(pool, arena, this.kernel, exact), sample, fine, (at) => at);
    } finally {
      arena.release();
    }
    return rough.reduce((most, value, at) => Math.max(most, Math.abs(value - fine[at])), 0);
  }
}
