import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Stop } from '../job.ts';
import type { Matrices } from './matrices.ts';
import type { Run } from './run-state.ts';
import { solve } from './solver.ts';
import type { State } from './state.ts';

/** An estimated error this far below the tolerance needs no check. */
const SURELY_SMALL = 1 / 30;
/** A measured error this far below it passes. The worst of all points may be a few times that of the sample. */
const SMALL = 1 / 5;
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
  /** The points whose sums were recomputed, and the largest error left in the others. */
  const fresh = new Uint8Array(state.gram.rows.length);
  let stale = 0;
  let refreshes = 0;
  run.noise = matrices.error;
  run.exactNoise = matrices.exactError;
  const outcome = (stop: Stop, error: number): Outcome => ({ stop, error, pure: stale === 0 });
  for (;;) {
    const halt = yield* solve(state, run);
    const estimate = matrices.error * Math.sqrt(run.travel);
    if (halt === 'time-limit' || halt === 'iteration-limit') return outcome(halt, estimate);
    const skips = state.gram.neighbourhood !== undefined;
    if (halt === 'converged' && !skips && stale === 0 && estimate < SURELY_SMALL * run.tolerance)
      return outcome(halt, 4 * estimate);

    const coefficients = state.pointCoefficients();
    run.size = state.beta.reduce((sum, beta) => sum + beta * beta, 0);
    const goal = Math.max(run.tolerance, run.floor);
    const unchecked = stale ? criticalPoints(state, stale, watched).filter((point) => !fresh[point]) : [];
    let points: Uint32Array = Uint32Array.from(unchecked);
    if (points.length === 0) {
      const error = yield* measureError(state, matrices, coefficients, goal);
      if (error < 0) return outcome('time-limit', estimate);
      if (halt === 'converged' && run.floor < run.tolerance && error < SMALL * run.tolerance)
        return outcome(halt, 4 * error);
      if (halt === 'noisy' && state.gap > goal && error < state.gap / 8) {
        // The estimate was too gloomy.
        run.noise = Math.min(run.noise / 2, (2 * error) / Math.sqrt(run.travel));
        continue;
      }
      const isHopeless = halt === 'stalled' || run.floor >= run.tolerance || ++refreshes > MOST_REFRESHES;
      if (matrices.isExact && isHopeless && (refreshes > 0 || error < goal)) return outcome('precision', 4 * error);
      if (!matrices.isExact && (isHopeless || error > 100 * run.tolerance)) {
        matrices.raise();
        state.gram = matrices.gram;
        run.noise = matrices.error;
        refreshes = 0;
        points = Uint32Array.from(sequence(fresh.length));
      } else {
        if (isHopeless) refreshes++;
        points = criticalPoints(state, Math.max(stale, 8 * error), watched);
      }
      stale = Math.max(stale, 8 * error, Number.MIN_VALUE);
      run.travel = 0;
    }
    if (!(yield* matrices.recompute(points, coefficients, state.sums, goal / 100)))
      return outcome('time-limit', estimate);
    for (const point of points) fresh[point] = 1;
  }
}

/** The points that have a coefficient, or are within `slack` of needing one, or are watched. */
function criticalPoints(state: State, slack: number, watched: number[]): Uint32Array {
  const marks = new Uint8Array(state.gram.rows.length);
  for (const v of state.candidates(slack)) marks[state.point[v]] = 1;
  for (let v = 0; v < state.count; v++) if (state.beta[v] !== 0) marks[state.point[v]] = 1;
  for (const point of watched) marks[point] = 1;
  const points = new Uint32Array(marks.length);
  let count = 0;
  for (let point = 0; point < marks.length; point++) if (marks[point]) points[count++] = point;
  return points.subarray(0, count);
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
