import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Stop } from '../job.ts';
import type { Matrices } from './matrices.ts';
import type { Run } from './run-state.ts';
import { solve } from './solver.ts';
import type { State } from './state.ts';

/** An estimated error this far below the tolerance needs no check. */
const SURELY_SMALL = 1 / 30;
/** The errors of the worst pair of points add up to about this many times the largest in the sample. */
const WORST_PAIR = 3;
/** The true gap is kept below this many tolerances. */
const ALLOWED_GAP = 1.6;
const SAMPLE = 32;
/** When the sums have been made exact this often, float32 is not enough. */
const MOST_REFRESHES = 3;

export interface Outcome {
  stop: Stop;
  /** About how far a sum that matters may be from the truth. */
  error: number;
  /** Whether every sum is still what the solver's own matrix gives, so that another fit can start from them. */
  pure: boolean;
}

/**
 * Solves until the true gap, not just the computed one, is below the tolerance, by iterative refinement.
 * The solver halts when its gap is down to the estimated error of its sums. That error is then measured in float64 on a
 * sample. If it matters, the sums near the margin are recomputed in float64, and the solver goes on in float32: what is
 * left to do is small, and so is its error. Where that does not work, the whole matrix goes to float64.
 * `watched` are further points whose sums are wanted.
 */
export function* solveExactly(state: State, run: Run, matrices: Matrices, watched: number[]): Steps<Outcome> {
  let refreshes = 0;
  run.noise = matrices.error;
  run.exactNoise = matrices.exactError;
  run.reach = matrices.reach;
  const outcome = (stop: Stop, error: number): Outcome => ({ stop, error, pure: !run.doubts });
  for (;;) {
    const halt = yield* solve(state, run);
    const estimate = matrices.error * Math.sqrt(run.travel);
    if (halt === 'time-limit' || halt === 'iteration-limit') return outcome(halt, estimate);
    const isSure = !state.gram.neighbourhood && !run.doubts && estimate < SURELY_SMALL * run.tolerance;
    if (halt === 'converged' && isSure) return outcome(halt, 4 * estimate);

    const coefficients = state.pointCoefficients();
    run.size = state.beta.reduce((sum, beta) => sum + beta * beta, 0);
    const goal = Math.max(run.tolerance, run.floor);
    let points = doubtfulPoints(state, run, watched);
    if (points.length === 0) {
      const error = yield* measureError(state, matrices, coefficients, goal);

      if (error < 0) return outcome('time-limit', estimate);
      // The gap that leaves room for the error.
      const needed = ALLOWED_GAP * run.tolerance - WORST_PAIR * error;
      if (run.floor < run.tolerance && state.gap < Math.min(needed, run.tolerance))
        return outcome('converged', 4 * error);
      if (halt !== 'stalled' && run.floor < 0.25 * run.tolerance && needed > 0.3 * run.tolerance) {
        run.strictness = Math.min(run.strictness, (0.9 * needed) / run.tolerance);
        run.noise = Math.min(run.noise / 2, (0.2 * run.tolerance) / Math.sqrt(run.travel));
        continue;
      }
      if (halt === 'noisy' && state.gap > goal && error < state.gap / 8) {
        // The estimate was too gloomy.
        run.noise = Math.min(run.noise / 2, (2 * error) / Math.sqrt(run.travel));
        continue;
      }
      const isHopeless = halt === 'stalled' || run.floor >= run.tolerance || refreshes >= MOST_REFRESHES;
      if (matrices.isExact && isHopeless && (refreshes > 0 || error < goal)) return outcome('precision', 4 * error);
      refreshes++;
      run.strictness = 1;
      run.travel = 0;
      run.doubts = (run.doubts ?? new Float64Array(coefficients.length)).map(
        (doubt) => doubt + 8 * error + Number.MIN_VALUE,
      );
      if (!matrices.isExact && (isHopeless || error > 100 * run.tolerance)) {
        matrices.raise();
        state.gram = matrices.gram;
        run.noise = matrices.error;
        refreshes = 0;
        points = Uint32Array.from(sequence(coefficients.length));
      } else points = doubtfulPoints(state, run, watched);
    }
    const blocks = refreshes > 1 || matrices.isExact ? matrices.exact : matrices.finer;
    if (!(yield* matrices.recompute(points, coefficients, state.sums, goal / 100, blocks)))
      return outcome('time-limit', estimate);
    for (const point of points) (run.doubts as Float64Array)[point] = 0;
  }
}

/** The points whose sums are in doubt and matter: they have a coefficient, may need one, or are watched. */
function doubtfulPoints(state: State, { doubts }: Run, watched: number[]): Uint32Array {
  if (!doubts) return new Uint32Array(0);
  const slacks = state.pointSlacks(state.levels);
  for (const point of watched) slacks[point] = 0;
  const points: number[] = [];
  for (let point = 0; point < doubts.length; point++) {
    if (doubts[point] > 0 && slacks[point] < doubts[point] + state.gap) points.push(point);
  }
  return Uint32Array.from(points);
}

/** The largest error among a sample of the sums nearest the margin, or −1 if time ran out. */
function* measureError(state: State, matrices: Matrices, coefficients: Float64Array, goal: number): Steps<number> {
  const near = state.candidates(goal);
  const size = Math.min(near.length, near.length > 32 * SAMPLE ? 4 * SAMPLE : SAMPLE);
  const sample = Uint32Array.from(
    { length: size },
    (_, k) => state.point[near[Math.floor(((k + 0.5) * near.length) / size)]],
  );
  const exact = new Float64Array(coefficients.length);
  if (!(yield* matrices.recompute(sample, coefficients, exact, goal / 100))) return -1;
  return sample.reduce((most, point) => Math.max(most, Math.abs(exact[point] - state.sums[point])), 0);
}
