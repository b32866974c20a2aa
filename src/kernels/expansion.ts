import { MaxMarginError } from '../core/errors.ts';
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
import type { Arena } from '../engine/arena.ts';
import { currentEngine } from '../engine/engine.ts';
import { Kept } from '../engine/keep.ts';
import { Team } from '../engine/team.ts';
import { valueError } from './accuracy.ts';
import { Blocks } from './blocks.ts';
import { pairFunction } from './custom.ts';
import { isDistanceKernel, type Kernel } from './kernel.ts';
import { Projection } from './projection.ts';
import { type Format, padded } from './rows.ts';
import { createStore, packLike, type Store } from './store.ts';

export interface Support {
  /** Each once, as the kernel saw it in training. With a precomputed kernel they have no columns. */
  vectors: Features;
  /** Their row numbers in the training data, from 0. */
  rows: Int32Array;
  /** A row for each function and a column for each support vector. */
  coefficients: SparseMatrix;
}

/** A decision value is computed in float32 when the bound on its error is below this, the default tolerance. */
const ALLOWED_ERROR = 1e-3;
/** With fewer support vectors than this, float64 costs next to nothing. */
const FEW_VECTORS = 128;
const VALUES_IN_A_BATCH = 2 ** 20;

interface Packed {
  kept: Kept;
  projection: Projection;
  /** The support vectors as suits them, and, if that is as integers, as floats for the rows that are not. */
  stores: [best?: Store, float?: Store];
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
    const overflow = results.findIndex((value) => !Number.isFinite(value));
    if (overflow < 0) return results;
    throw new MaxMarginError(
      'overflow',
      `The kernel overflows on row ${Math.floor(overflow / outputs) + 1}. Scale it as the training data was.`,
    );
  }

  private enter({ engine }: Team): Packed {
    if (!this.packed || this.packed.kept.released || this.packed.kept.arena.heap !== engine.heap) {
      const { rows, coefficients } = this.support;
      const kept = new Kept(engine.arena());
      const ids = this.kernel.type === 'precomputed' ? rows : sequence(rows.length);
      this.packed = { kept, projection: new Projection(kept.arena, ids, coefficients), stores: [] };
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
    packed.stores[tier] ??= yield* createStore(team, packed.kept.arena, kernel, support.vectors, {
      open: true,
      lane: tier === 0 ? 'binary' : 'float64',
    });
    const vectors = packed.stores[tier];
    const arena = team.engine.arena();
    try {
      const points = yield* packLike(team, arena, kernel, vectors.basis, x, from, to);
      const groups = { fast: [] as number[], exact: [] as number[], misfit: [] as number[] };
      const fastNorm = this.largestFastNorm(vectors, packed.projection.gain);
      for (let k = 0; k < to - from; k++) {
        const norm = points.norms?.[k] ?? 1;
        groups[norm === Infinity ? 'misfit' : norm <= fastNorm && points.fast ? 'fast' : 'exact'].push(k);
      }
      for (const name of ['fast', 'exact'] as const) {
        if (groups[name].length === 0) continue;
        const custom = pairFunction(kernel, support.vectors, x, from);
        const blocks = new Blocks(team, arena, kernel, vectors[name] as Format, points[name]?.rows, custom);
        yield* project(arena, blocks, packed.projection, groups[name], results);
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

  /** Rows up to this norm are accurate enough in float32. */
  private largestFastNorm({ fast }: Store, gain: number): number {
    if (this.exact || !fast || fast.rows.count < FEW_VECTORS) return -1;
    const usual = fast.rows.largestNorm;
    // Small functions, such as those of one class with a tiny nu, need a small error too.
    const allowed = ALLOWED_ERROR * Math.min(1, gain);
    if (!(valueError(this.kernel, fast) * gain <= allowed)) return -1;
    // Far from every support vector a distance kernel is 0 in any precision.
    if (isDistanceKernel(this.kernel)) return 1e15;
    return valueError(this.kernel, fast, 4 * usual) * gain <= allowed ? 4 * usual : usual;
  }
}

function* project(
  arena: Arena,
  blocks: Blocks,
  projection: Projection,
  points: number[],
  results: Float64Array,
): Steps<void> {
  const { outputs } = projection;
  const sums = arena.zeros(Float64Array, padded(points.length) * outputs);
  yield* projection.apply(blocks, arena.copy(Uint32Array, points), sums);
  for (let at = 0; at < points.length; at++) {
    const first = (at & ~31) * outputs + (at & 31);
    for (let output = 0; output < outputs; output++) results[points[at] * outputs + output] = sums[first + 32 * output];
  }
}
