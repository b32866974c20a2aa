import { sum, sumOf } from '../../core/statistics.ts';
import { type Steps, untilTimeIsUp } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Stop } from '../job.ts';
import { solve } from './decomposition.ts';
import type { Precisions } from './precisions.ts';
import type { Run } from './run.ts';
import type { State } from './state.ts';
import type { Halt } from './stopping.ts';
import { recompute, supportOf, suspects } from './sums.ts';

/** An estimated error this far below the tolerance needs no check. */
const SURELY_SMALL = 1 / 30;
/** The errors of the worst pair of points add up to about this many times the largest in the sample. */
const WORST_PAIR = 3;
/** The true gap is kept below this many tolerances, and the objective's likely error below this share of it. */
const ALLOWED_GAP = 1.6;
const ALLOWED_IN_OBJECTIVE = 2e-6;
const SAMPLE = 32;
/**
 * With an estimate of this many tolerances, a small error in a sample says that errors are uneven, so the last check
 * takes all.
 */
const TOO_UNEVEN = 30;
/** When the sums have been recomputed this often, the matrix is too coarse. */
const MOST_REFRESHES = 3;
/** The floor is lowered only where the terms are this many times smaller than it assumes, and keeps that much room. */
const OUTLIER_ROOM = 10;

export interface Outcome {
  stop: Stop;
  objective: number;
  /** About how far a sum that matters may be from the truth. */
  error: number;
  /** Whether every sum is still what the solver's own matrix gives, so that another fit can start from them. */
  pure: boolean;
}

/**
 * Solves until the true gap, not just the computed one, is within bounds, by iterative refinement.
 * The solver halts when its gap is down to the estimated error of its sums. That error is then measured in float64 on a
 * sample. A small one is made room for by solving further. For a larger one the sums near the margin are recomputed, and
 * the solver goes on as it was: what is left to do is small, and so is its error. Failing that, all goes to float64.
 */
export class Refinement {
  private readonly state: State;
  private readonly run: Run;
  private readonly precisions: Precisions;
  /** Further points whose sums are wanted. */
  private readonly watched: Uint32Array;
  private readonly arena: Arena;
  private refreshes = 0;
  /** Each point's coefficient at the last refresh. Only what changed since then has gone through the solver's matrix. */
  private refreshed?: Float64Array;
  private error = 0;
  /** The error in the last sample, and how far β had moved by then. */
  private measured?: { error: number; squaredChange: number };

  constructor(state: State, run: Run, precisions: Precisions, watched: Uint32Array) {
    this.state = state;
    this.run = run;
    this.precisions = precisions;
    this.watched = watched;
    this.arena = state.pool.engine.arena();
    this.usePrecision();
  }

  *solve(wantsObjective: boolean): Steps<Outcome> {
    const { state, run } = this;
    try {
      const stop = (yield* untilTimeIsUp(this.iterate())) ?? 'time-limit';
      if (stop === 'time-limit') this.error = this.estimate(run.rounding.squaredChange);
      let { objective } = stop === 'time-limit' ? run : state.summarise();
      if (stop === 'converged' && wantsObjective && this.spoilsObjective()) {
        objective +=
          (yield* untilTimeIsUp(state.pool.traced('recompute the objective', 1, this.objectiveError()))) ?? 0;
      }
      return { stop, objective, error: 4 * this.error, pure: run.screening.isUnused };
    } finally {
      this.arena.release();
    }
  }

  private *iterate(): Steps<Stop> {
    for (;;) {
      this.arena.release();
      const halt = yield* solve(this.state, this.run);
      const stop = yield* this.state.pool.traced('refine', 1, this.review(halt));
      if (stop) return stop;
    }
  }

  /** Says why the fit ends, or prepares the solver to go on. */
  private *review(halt: Halt): Steps<Stop | undefined> {
    const { state, run } = this;
    const { tolerance, rounding, screening } = run;
    this.error = this.estimate(rounding.squaredChange);
    if (halt === 'iteration-limit') return halt;
    const isEstimated = !state.matrix.traits.isNarrow && screening.isUnused;
    if (halt === 'converged' && isEstimated && this.error < SURELY_SMALL * tolerance) return halt;
    rounding.correctSize(state.summarise().size);
    if (run.isPositive && (rounding.floor >= 0.25 * tolerance || rounding.usualShare < 1)) yield* this.weighOutliers();
    const stale = screening.stalePoints(this.arena, state, this.watched);
    if (stale.length > 0) return yield* this.renew(stale);
    yield* this.measure();

    const { error } = this;
    const needed = ALLOWED_GAP * tolerance - WORST_PAIR * error;
    if (rounding.floor < tolerance && state.gap < Math.min(needed, tolerance)) return 'converged';
    if (halt !== 'stalled' && rounding.floor < 0.25 * tolerance && needed > 0.3 * tolerance) {
      return void rounding.lowerTo(0.2 * tolerance, (0.9 * needed) / tolerance);
    }
    // The estimate was too gloomy.
    if (halt === 'noisy' && state.gap > this.goal && error < state.gap / 8) return void rounding.lowerTo(2 * error);
    return yield* this.refresh(halt === 'stalled' || rounding.floor >= tolerance || this.refreshes >= MOST_REFRESHES);
  }

  /**
   * The floor takes every kernel value to be the largest. But |Kᵢⱼ| ≤ √(Kᵢᵢ Kⱼⱼ), and a far outlier has a tiny β, so the
   * terms of a sum may all be much smaller.
   */
  private *weighOutliers(): Steps<void> {
    const { state, arena } = this;
    const diagonal = yield* this.precisions.exact.diagonal();
    const squares = state.pointCoefficients(arena).map((value) => value ** 2);
    const usual = sumOf(squares, (square, point) => square * diagonal[point]) / sum(squares);
    const share = OUTLIER_ROOM * Math.sqrt(usual / state.matrix.traits.largest);
    this.run.rounding.usualShare = Math.min(1, share || 1);
  }

  private get goal(): number {
    return Math.max(this.run.tolerance, this.run.rounding.floor);
  }

  private estimate(squaredChange: number): number {
    return this.state.matrix.traits.error * Math.sqrt(squaredChange);
  }

  private usePrecision(): void {
    const { current, exact, isExact, wasRaised } = this.precisions;
    this.state.matrix = current;
    this.run.rounding.usePrecision(current.traits.error, exact.traits.error, isExact && wasRaised);
  }

  private *refresh(isHopeless: boolean): Steps<Stop | undefined> {
    const { state, run, precisions, arena, error } = this;
    if (precisions.isExact && isHopeless && (this.refreshes > 0 || error < this.goal)) return 'precision';
    const { size } = state.matrix;
    this.refreshes++;
    this.refreshed = state.pointCoefficients(arena).slice();
    this.measured = undefined;
    run.rounding.reset();
    run.screening.widen(size, 8 * error);
    if (precisions.isExact || !(isHopeless || error > 100 * run.tolerance)) {
      return yield* this.renew(run.screening.stalePoints(arena, state, this.watched));
    }
    state.pool.trace?.count('raise the precision', 1);
    precisions.raise();
    this.usePrecision();
    this.refreshes = 0;
    return yield* this.renew(arena.copy(Uint32Array, sequence(size)));
  }

  private *renew(points: Uint32Array): Steps<undefined> {
    const { state, precisions, arena } = this;
    // Before any refresh, the others are no better than the solver's own matrix either.
    const matrix = this.refreshes > 1 ? precisions.exact : this.refreshed ? precisions.finer : precisions.current;
    state.pool.trace?.count('recompute sums', points.length);
    yield* recompute(matrix, supportOf(arena, state.pointCoefficients(arena)), state.sums, points, this.goal / 100);
    this.run.screening.clear(points);
  }

  /** Replaces the estimate in `error` by the largest among a sample of the sums nearest the margin. */
  private *measure(): Steps<void> {
    const { state, precisions, arena, measured, refreshed } = this;
    const { squaredChange } = this.run.rounding;
    const isLast = state.gap < this.goal && this.error > TOO_UNEVEN * this.goal;
    // What the solver has done since the last look may be too little to matter.
    const isKnown = measured && this.estimate(squaredChange - measured.squaredChange) < measured.error / 10;
    if (isKnown && !isLast && !state.matrix.traits.isNarrow) {
      this.error = measured.error;
      return;
    }
    const near = new Lists(state.pool.engine, arena).pickIds(state.point, state.candidates(this.goal));
    // With nothing to measure, the estimate stands.
    if (near.length === 0) return;
    const size = isLast ? near.length : near.length > 32 * SAMPLE ? 4 * SAMPLE : SAMPLE;
    const coefficients = state.pointCoefficients(arena);
    const changes = refreshed ? coefficients.map((value, point) => value - refreshed[point]) : coefficients;
    const sample = yield* suspects(arena, precisions, near, changes, size);
    const exact = arena.array(Float64Array, state.sums.length);
    yield* recompute(precisions.exact, supportOf(arena, coefficients), exact, sample, this.goal / 100);
    this.error = sample.reduce((most, point) => Math.max(most, Math.abs(exact[point] - state.sums[point])), 0);
    this.measured = { error: this.error, squaredChange };
  }

  /** The objective is off by about ‖β‖ times the usual error of a sum. */
  private spoilsObjective(): boolean {
    const { objective, size } = this.state.summarise();
    // Much of the error of rounded points cancels between coefficients of opposite signs.
    const usual = (this.state.matrix.traits.isRounded ? 0.12 : 0.28) * this.error;
    return !this.precisions.isExact && usual * Math.sqrt(size) >= ALLOWED_IN_OBJECTIVE * Math.abs(objective);
  }

  /** What the objective lacks, going by the support vectors' sums in a finer precision. */
  private *objectiveError(): Steps<number> {
    const { state, arena } = this;
    const support = supportOf(arena, state.pointCoefficients(arena));
    const finer = arena.array(Float64Array, padded(state.matrix.size));
    yield* recompute(this.precisions.finer, support, finer, support.points, this.goal / 100);
    return support.points.reduce(
      (total, point, k) => total + (support.amounts[k] * (finer[point] - state.sums[point])) / 2,
      0,
    );
  }
}
