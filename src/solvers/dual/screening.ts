import type { Arena } from '../../engine/memory/arena.ts';
import type { Changes } from '../../kernels/cpu/cpu-matrix.ts';
import type { Run } from './run.ts';
import type { State } from './state.ts';

// Safe screening. When w changes by Δw, no sum changes by more than ‖Δw‖ √K(x, x). A point without a coefficient that is
// further than that from the margin needs no update: a note of the doubt about its sum is enough.

/** ‖Δw‖ = √(Δβᵀ K Δβ), from the sums of all points before, and those of the subproblem's `points` after. */
export function weightChange(
  { points: changed, amounts }: Changes,
  points: Uint32Array,
  before: Float64Array,
  after: Float64Array,
): number {
  let square = 0;
  for (let k = 0, at = 0; k < changed.length; k++) {
    while (points[at] < changed[k]) at++;
    square += amounts[k] * (after[at] - before[changed[k]]);
  }
  return Math.sqrt(Math.abs(square));
}

/** Notes the doubt about the points that `drift` cannot bring to the margin, and keeps the others in the list. */
export function leaveBehind(
  arena: Arena,
  state: State,
  run: Run,
  points: Uint32Array,
  biases: number[],
  drift: number,
): Uint32Array {
  const slacks = state.pointSlacks(arena, biases);
  const doubts = run.doubts ?? new Float64Array(slacks.length);
  let count = 0;
  for (let k = 0; k < points.length; k++) {
    const point = points[k];
    // The margin of safety is for what is still to come.
    if (slacks[point] < doubts[point] + 1.5 * drift + 0.1) points[count++] = point;
    else doubts[point] += drift;
  }
  if (count < points.length) run.doubts = doubts;
  return points.subarray(0, count);
}

/** The points whose sums are in doubt and matter: they have a coefficient, may need one, or are watched. */
export function doubtfulPoints(arena: Arena, state: State, { doubts }: Run, watched: Uint32Array): Uint32Array {
  if (!doubts) return new Uint32Array(0);
  const slacks = state.pointSlacks(arena, state.biases);
  for (let k = 0; k < watched.length; k++) slacks[watched[k]] = 0;
  const points = arena.array(Uint32Array, doubts.length);
  let count = 0;
  for (let point = 0; point < doubts.length; point++) {
    if (doubts[point] > 0 && slacks[point] < doubts[point] + state.gap) points[count++] = point;
  }
  return points.subarray(0, count);
}
