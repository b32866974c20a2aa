import type { State } from './state.ts';

/** The share of all the variables that may move before the sums are brought up to date. */
const BATCH = 1 / 32;

/**
 * Moves each group's sum towards its total, by the variables that it costs least to move, and lowers the state's
 * shortfalls. Writes the variables' new values, and returns the fall in the objective to first order.
 */
export function fillTowardsTotals(state: State, values: Float64Array): number {
  const { shortfalls, beta } = state;
  values.set(beta);
  let gain = 0;
  for (let group = 0; group < state.groups; group++) {
    const sign = Math.sign(shortfalls[group]);
    if (sign === 0) continue;
    const ends = sign > 0 ? state.upper : state.lower;
    const movable: number[] = [];
    for (let v = 0; v < state.count; v++) if (beta[v] !== ends[v] && state.groupOf(v) === group) movable.push(v);
    movable.sort((a, b) => sign * (state.gradient(b) - state.gradient(a)));
    for (const v of movable.slice(0, 4 + BATCH * state.count)) {
      const room = ends[v] - beta[v];
      const step = sign * Math.min(sign * room, sign * shortfalls[group]);
      values[v] = step === room ? ends[v] : beta[v] + step;
      gain += step * state.gradient(v);
      state.makeUp(group, step);
    }
    // With no room left, what remains is rounding.
    if (movable.length === 0) shortfalls[group] = 0;
  }
  return gain;
}

/** Hands a subproblem `share` of the state's shortfalls, as far as it has room to spare. */
export function delegateTotals(state: State, subproblem: State, share = 1): void {
  const [ours, theirs] = [state.summarise().groups, subproblem.summarise().groups];
  for (const [group, shortfall] of state.shortfalls.entries()) {
    const way = shortfall > 0 ? 'roomUp' : 'roomDown';
    const needed = Math.abs(shortfall);
    // A subproblem filled to the brim has no choice left, so it takes half its room, unless the whole must be fuller.
    const usable = theirs[group][way] > 0 ? Math.max(0.5, needed / ours[group][way]) * theirs[group][way] : 0;
    const taken =
      subproblem.count === state.count || ours[group][way] === 0 ? needed : Math.min(share * needed, usable);
    subproblem.shortfalls[group] = Math.sign(shortfall) * taken;
    state.makeUp(group, subproblem.shortfalls[group]);
  }
}
