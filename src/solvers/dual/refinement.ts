import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Stop } from '../job.ts';
import { solve } from './decomposition.ts';
import type { Matrices } from './precisions.ts';
import type { Halt, Run } from './run.ts';
import { doubtfulPoints } from './screening.ts';
import type { State } from './state.ts';

/** An estimated error this far below the tolerance needs no check. */
const SURELY_SMALL = 1 / 30;
/** The errors of the worst pair of points add up to about this many times the largest in the sample. */
const WORST_PAIR = 3;
/** The true gap is kept below this many tolerances, and the objective's likely error below this share of it. */
const ALLOWED_GAP = 1.6;
const ALLOWED_IN_OBJECTIVE = 2e-6;
const SAMPLE = 32;
/** With an estimate of this many tolerances, a small error in a sample says that errors are uneven, so the last check takes all. */
const TOO_UNEVEN = 30;
/** When the sums have been recomputed this often, the matrix is too coarse. */
const MOST_REFRESHES = 3;

export interface Outcome {
  stop: Stop;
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
  private readonly matrices: Matrices;
  /** Further points whose sums are wanted. */
  private readonly watched: Uint32Array;
  private readonly arena: Arena;
  private refreshes = 0;
  /** Each point's coefficient at the last refresh. Only what changed since then has gone through the solver's matrix. */
  private refreshed?: Float64Array;
  private error = 0;
  /** The error in the last sample, and the run's travel then. */
  private measured?: { error: number; travel: number };

  constructor(state: State, run: Run, matrices: Matrices, watched: Uint32Array) {
    this.state = state;
    this.run = run;
    this.matrices = matrices;
    this.watched = watched;
    this.arena = matrices.exact.pool.engine.arena();
    run.noise = matrices.error;
    run.exactNoise = matrices.exactError;
  }

  *solve(wantsObjective: boolean): Steps<Outcome> {
    try {
      let stop: Stop | undefined;
      while (!stop) {
        this.arena.release();
        stop = yield* this.review(yield* solve(this.state, this.run));
      }
      if (stop !== 'time-limit') this.run.objective = this.state.summarise().objective;
      if (stop === 'converged' && wantsObjective) yield* this.polishObjective();
      return { stop, error: 4 * this.error, pure: !this.run.doubts };
    } finally {
      this.arena.release();
    }
  }

  /** Says why the fit ends, or prepares the solver to go on. */
  private *review(halt: Halt): Steps<Stop | undefined> {
    const { state, run, matrices } = this;
    this.error = matrices.error * Math.sqrt(run.travel);
    if (halt === 'time-limit' || halt === 'iteration-limit') return halt;
    const { tolerance } = run;
    if (halt === 'converged' && !state.gram.neighbourhood && !run.doubts && this.error < SURELY_SMALL * tolerance)
      return halt;
    run.size = state.summarise().size;
    const doubtful = doubtfulPoints(this.arena, state, run, this.watched);
    if (doubtful.length > 0) return yield* this.recompute(doubtful);
    if (!(yield* this.measure())) return 'time-limit';

    const { error } = this;
    const needed = ALLOWED_GAP * tolerance - WORST_PAIR * error;
    if (run.floor < tolerance && state.gap < Math.min(needed, tolerance)) return 'converged';
    if (halt !== 'stalled' && run.floor < 0.25 * tolerance && needed > 0.3 * tolerance) {
      run.strictness = Math.min(run.strictness, (0.9 * needed) / tolerance);
      run.noise = Math.min(run.noise / 2, (0.2 * tolerance) / Math.sqrt(run.travel));
      return undefined;
    }
    if (halt === 'noisy' && state.gap > this.goal && error < state.gap / 8) {
      // The estimate was too gloomy.
      run.noise = Math.min(run.noise / 2, (2 * error) / Math.sqrt(run.travel));
      return undefined;
    }
    return yield* this.refresh(halt === 'stalled' || run.floor >= tolerance || this.refreshes >= MOST_REFRESHES);
  }

  private get goal(): number {
    return Math.max(this.run.tolerance, this.run.floor);
  }

  private *refresh(isHopeless: boolean): Steps<Stop | undefined> {
    const { state, run, matrices, arena, error } = this;
    if (matrices.isExact && isHopeless && (this.refreshes > 0 || error < this.goal)) return 'precision';
    const count = state.gram.rows.length;
    this.refreshes++;
    this.refreshed = state.pointCoefficients(arena).slice();
    run.strictness = 1;
    run.travel = 0;
    this.measured = undefined;
    run.doubts = (run.doubts ?? new Float64Array(count)).map((doubt) => doubt + 8 * error + Number.MIN_VALUE);
    if (matrices.isExact || !(isHopeless || error > 100 * run.tolerance)) {
      return yield* this.recompute(doubtfulPoints(arena, state, run, this.watched));
    }
    matrices.raise();
    state.gram = matrices.gram;
    run.noise = matrices.error;
    this.refreshes = 0;
    return yield* this.recompute(arena.copy(Uint32Array, sequence(count)));
  }

  private *recompute(points: Uint32Array): Steps<Stop | undefined> {
    const { state, run, matrices } = this;
    const blocks = this.refreshes > 1 ? matrices.exact : matrices.finer;
    if (!(yield* matrices.recompute(points, state.pointCoefficients(this.arena), state.sums, this.goal / 100, blocks)))
      return 'time-limit';
    for (const point of points) (run.doubts as Float64Array)[point] = 0;
    return undefined;
  }

  /** Replaces the estimate in `error` by the largest among a sample of the sums nearest the margin. Returns false if time ran out. */
  private *measure(): Steps<boolean> {
    const { state, run, matrices, arena, measured, refreshed } = this;
    const isLast = state.gap < this.goal && this.error > TOO_UNEVEN * this.goal;
    // What the solver has done since the last look may be too little to matter.
    const isKnown = measured && matrices.error * Math.sqrt(run.travel - measured.travel) < measured.error / 10;
    if (isKnown && !isLast && !state.gram.neighbourhood) {
      this.error = measured.error;
      return true;
    }
    const near = new Lists(matrices.exact.pool, arena).pickIds(state.point, state.candidates(this.goal));
    // With nothing to measure, the estimate stands.
    if (near.length === 0) return true;
    const size = isLast ? near.length : near.length > 32 * SAMPLE ? 4 * SAMPLE : SAMPLE;
    const coefficients = state.pointCoefficients(arena);
    const changes = refreshed ? coefficients.map((value, point) => value - refreshed[point]) : coefficients;
    const sample = yield* matrices.suspects(arena, near, changes, size);
    const exact = arena.array(Float64Array, state.sums.length);
    if (!sample || !(yield* matrices.recompute(sample, coefficients, exact, this.goal / 100, matrices.exact)))
      return false;
    this.error = sample.reduce((most, point) => Math.max(most, Math.abs(exact[point] - state.sums[point])), 0);
    this.measured = { error: this.error, travel: run.travel };
    return true;
  }

  /** The objective is off by about ‖β‖ times the usual error of a sum. Where that shows, those sums are recomputed. */
  private *polishObjective(): Steps<void> {
    const { state, run, matrices, arena } = this;
    const { objective, size } = state.summarise();

    // Rounded rows move the function as a whole, and much of that cancels between coefficients of opposite signs.
    const usual = (state.gram.blocks.format.rows.lane === 'rounded' ? 0.12 : 0.28) * this.error;
    if (matrices.isExact || usual * Math.sqrt(size) < ALLOWED_IN_OBJECTIVE * Math.abs(objective)) return;
    const coefficients = state.pointCoefficients(arena);
    const support = arena.copy(
      Uint32Array,
      sequence(coefficients.length).filter((point) => coefficients[point] !== 0),
    );
    const exact = arena.array(Float64Array, state.sums.length);
    if (!(yield* matrices.recompute(support, coefficients, exact, this.goal / 100, matrices.finer))) return;
    run.objective += support.reduce(
      (sum, point) => sum + (coefficients[point] * (exact[point] - state.sums[point])) / 2,
      0,
    );
  }
}
