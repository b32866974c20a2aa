import { type Steps, untimed } from '../core/steps.ts';
import {
  type Features,
  isSparse,
  isTexts,
  rowCount,
  type SparseMatrix,
  selectRows,
  sequence,
} from '../data/features.ts';
import { currentEngine } from '../engine/engine.ts';
import { Kept } from '../engine/keep.ts';
import { Team } from '../engine/team.ts';
import { valueError } from './accuracy.ts';
import { pairFunction } from './custom.ts';
import { Evaluator } from './evaluator.ts';
import { isDistanceKernel, type Kernel } from './kernel.ts';
import { Projection } from './projection.ts';
import { type Format, padded } from './rows.ts';
import { Sheet } from './sheet.ts';
import type { ExactLane } from './space.ts';
import { createStore, packLike, type Store } from './store.ts';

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
  store: Store;
  /** Rows up to this norm are accurate enough in float32. */
  fastNorm: number;
  sheets: { fast?: Sheet; exact?: Sheet };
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
    const team = new Team(currentEngine(), threads);
    const packed = this.enter(team);
    try {
      const valuesInRow = isTexts(x) ? 256 : isSparse(x) ? x.values.length / count : x.columns;
      const batch = padded(Math.max(64 * team.threads, VALUES_IN_A_BATCH / (valuesInRow + outputs + 8)));
      for (let from = 0; from < count; from += batch) {
        const to = Math.min(count, from + batch);
        yield* untimed(this.evaluateBatch(team, packed, x, from, to, results.subarray(from * outputs)));
        if (to < count) yield { fraction: to / count };
      }
    } finally {
      packed.kept.leave();
    }
    return results;
  }

  private enter({ engine }: Team): Packed {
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
    team: Team,
    packed: Packed,
    x: Features,
    from: number,
    to: number,
    results: Float64Array,
    tier = 0,
  ): Steps<void> {
    const { kernel, support } = this;
    const { outputs } = packed.projection;
    packed.tiers[tier] ??= yield* this.packVectors(team, packed, tier === 0 ? 'binary' : 'float64');
    const { store, fastNorm, sheets } = packed.tiers[tier];
    const arena = team.engine.arena();
    try {
      const points = yield* packLike(team, arena, kernel, store.basis, x, from, to);
      const groups = { fast: [] as number[], exact: [] as number[], misfit: [] as number[] };

      for (let k = 0; k < to - from; k++) {
        const norm = points.norms?.[k] ?? 1;
        groups[norm === Infinity ? 'misfit' : norm <= fastNorm && points.fast ? 'fast' : 'exact'].push(k);
      }
      for (const name of ['fast', 'exact'] as const) {
        if (groups[name].length === 0) continue;
        const [format, theirs] = [store[name] as Format, points[name] as Format];
        if (groups[name].length === 1 && Sheet.suits({ kernel, format }, support.rows.length, SHEET_BYTES)) {
          const evaluator = new Evaluator(
            team,
            arena,
            kernel,
            { ...format, rows: { ...theirs.rows, largestNorm: format.rows.largestNorm } },
            format.rows,
          );
          sheets[name] ??= new Sheet(packed.kept.arena, evaluator, packed.projection.rows);
          const [row] = groups[name];
          results.set(packed.projection.applyToOne(arena, evaluator, sheets[name], row), row * outputs);
        } else {
          const evaluator = new Evaluator(
            team,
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
      yield* this.evaluateBatch(team, packed, rows, 0, misfit.length, theirs, 1);
      for (const [at, k] of misfit.entries())
        results.set(theirs.subarray(at * outputs, (at + 1) * outputs), k * outputs);
    } finally {
      arena.release();
    }
  }

  /** Packs the support vectors, and finds how far float32 can be trusted with them. */
  private *packVectors(team: Team, { kept, projection }: Packed, lane: ExactLane): Steps<Vectors> {
    const { kernel, support } = this;
    const store = yield* createStore(team, kept.arena, kernel, support.vectors, { open: true, lane });
    const vectors: Vectors = { store, fastNorm: -1, sheets: {} };
    const { fast } = store;
    if (this.exact || !fast || fast.rows.count < FEW_VECTORS || fast.rows.lane === 'binary') return vectors;
    const usual = fast.rows.largestNorm;
    // Small functions, such as those of one class with a tiny nu, need a small error too.
    const allowed = ALLOWED_ERROR * Math.min(1, projection.gain);
    const share = (norm: number): number => (valueError(kernel, fast, norm) * projection.gain) / allowed;
    // The estimate is gloomy. Where it is not far over, a sample of the support vectors themselves decides.
    if (
      !(share(usual) <= 1 || (share(usual) < 30 && 2 * (yield* this.sampleError(team, store, projection)) <= allowed))
    )
      return vectors;
    // Far from every support vector a distance kernel is 0 in any precision.
    vectors.fastNorm = isDistanceKernel(kernel) ? 1e15 : share(4 * usual) <= 1 ? 4 * usual : usual;
    return vectors;
  }

  private *sampleError(team: Team, { fast, exact }: Store, projection: Projection): Steps<number> {
    const { count } = exact.rows;
    const sample = Array.from({ length: 64 }, (_, k) => Math.floor((k * count) / 64));
    const [rough, fine] = [0, 1].map(() => new Float64Array(64 * projection.outputs));
    const arena = team.engine.arena();
    try {
      yield* projection.apply(
        arena,
        new Evaluator(team, arena, this.kernel, fast as Format),
        sample,
        rough,
        (at) => at,
      );
      yield* projection.apply(arena, new Evaluator(team, arena, this.kernel, exact), sample, fine, (at) => at);
    } finally {
      arena.release();
    }
    return rough.reduce((most, value, at) => Math.max(most, Math.abs(value - fine[at])), 0);
  }
}
