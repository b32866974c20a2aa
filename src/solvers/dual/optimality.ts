import type { State } from './state.ts';

/** Each group's mean descent over its free variables or, where it has none, the middle of the optimal interval. */
export function freeLevels(state: State): number[] {
  return state.levels.map((middle, group) => {
    let sum = 0;
    let count = 0;
    for (let v = 0; v < state.count; v++) {
      if (!state.isFree(v) || state.groupOf(v) !== group) continue;
      sum += state.descent(v) - middle;
      count++;
    }
    return count > 0 ? middle + sum / count : middle;
  });
}

/** ½ ‖w‖² + Σ bound × loss at the given bias, for a problem with one group. A hard margin has no loss. */
export function primalObjective(state: State, bias: number): number {
  let total = 0;
  for (let v = 0; v < state.count; v++) {
    const excess = state.descent(v) - bias;
    const bound = excess > 0 ? state.upper[v] : state.lower[v];
    total += (state.beta[v] * state.sums[state.point[v]]) / 2 + (Number.isFinite(bound) ? bound * excess : 0);
  }
  return total;
}
