import type { Arena } from '../../engine/memory/arena.ts';
import type { Changes } from '../../kernels/matrix.ts';
import type { State } from './state.ts';

/**
 * Safe screening. When w changes by Δw, no sum changes by more than ‖Δw‖ √K(x, x). A point without a coefficient that is
 * further than that from the margin needs no update: a bound on the error of its sum is enough.
 */
export class Screening {
  /** The greatest √K(x, x), or Infinity where no point is to be screened out. */
  private readonly radius: number;
  /** For each point, the most that its sum may be off by. */
  private bounds?: Float64Array;

  constructor(radius: number) {
    this.radius = radius;
  }

  /** Whether every sum is what the solver's matrix gives. */
  get isUnused(): boolean {
    return !this.bounds;
  }

  /** Keeps those of the targets that the changes of a subproblem, on these `points`, may bring to the margin. */
  filter(targets: Uint32Array, state: State, subproblem: State, points: Uint32Array, changes: Changes): Uint32Array {
    if (this.radius === Infinity) return targets;
    const drift = this.radius * weightChange(changes, points, state.sums, subproblem.sums);
    const slacks = state.pointSlacks(subproblem.biases);
    const bounds = this.bounds ?? new Float64Array(slacks.length);
    let count = 0;
    for (let k = 0; k < targets.length; k++) {
      const point = targets[k];
      // The margin of safety is for what is still to come.
      if (slacks[point] < bounds[point] + 1.5 * drift + 0.1) targets[count++] = point;
      else bounds[point] += drift;
    }
    if (count === targets.length) return targets;
    this.bounds = bounds;
    state.pool.trace?.count('screening', targets.length - count);
    return targets.subarray(0, count);
  }

  /** The points whose sums may be off and matter: they have a coefficient, may need one, or are watched. */
  stalePoints(arena: Arena, state: State, watched: Uint32Array): Uint32Array {
    const { bounds } = this;
    if (!bounds) return new Uint32Array(0);
    const slacks = state.pointSlacks(state.biases);
    for (let k = 0; k < watched.length; k++) slacks[watched[k]] = 0;
    const points = arena.array(Uint32Array, bounds.length);
    let count = 0;
    for (let point = 0; point < bounds.length; point++) {
      if (bounds[point] > 0 && slacks[point] < bounds[point] + state.gap) points[count++] = point;
    }
    return points.subarray(0, count);
  }

  /** Notes that each of the `count` sums may be off by this much more. */
  widen(count: number, error: number): void {
    this.bounds = (this.bounds ?? new Float64Array(count)).map((bound) => bound + error + Number.MIN_VALUE);
  }

  /** Notes that these sums were recomputed. */
  clear(points: Uint32Array): void {
    for (const point of points) (this.bounds as Float64Array)[point] = 0;
  }
}

/** ‖Δw‖ = √(Δβᵀ K Δβ), from the sums of all points before, and those of the subproblem's `points` after. */
function weightChange(changes: Changes, points: Uint32Array, before: Float64Array, after: Float64Array): number {
  const { points: changed, amounts } = changes;
  let square = 0;
  for (let k = 0, at = 0; k < changed.length; k++) {
    while (points[at] < changed[k]) at++;
    square += amounts[k] * (after[at] - before[changed[k]]);
  }
  return Math.sqrt(Math.abs(square));
}
