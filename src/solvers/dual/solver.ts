import type { Steps } from '../../core/steps.ts';
import type { Changes } from '../../kernels/gram.ts';
import type { Halt, Run } from './run-state.ts';
import { Selection, WHOLE } from './selection.ts';
import type { State } from './state.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
/** When no more than this share of the variables can still move, they are solved as a problem of their own. */
const SHRINK_BELOW = E('SHRINK', 0.4);
/** A working set is solved until its gap is this share of the whole gap, since the rest will move it again. */
const INNER = E('INNER', 0.1);
/** The share of a gap that one working set can resolve, whose own sums may be float32. */
const RESOLUTION = 1e-4;

/** Improves one working set after another, until the run says to halt. */
export function* solve(state: State, run: Run): Steps<Halt> {
  const arena = state.gram.blocks.team.engine.arena();
  try {
    const selection = new Selection(arena, state);
    for (let idle = 0; ; ) {
      state.survey();
      const halt = run.review(state);
      if (halt) return halt;
      if (yield run.progress()) return 'time-limit';
      const candidates = run.isFeasible ? state.candidates() : state.candidates(run.reach(state));
      if (run.isFeasible && candidates.length > WHOLE && candidates.length < SHRINK_BELOW * state.count) {
        const result = yield* shrink(state, run, candidates);
        if (result === 'time-limit' || result === 'stalled') return result;
        continue;
      }
      const members = selection.next(candidates, !run.isFeasible || idle > 0);
      const moved = yield* improve(state, run, members, members.length === candidates.length);
      if (moved < 0) return 'time-limit';
      if (run.workingSet.crawled) selection.growth = Math.min(2 * selection.growth, 16);
      idle = moved ? 0 : idle + 1;
      if (idle > 1) return 'stalled';
    }
  } finally {
    arena.release();
  }
}

/** One round. Returns how many variables moved, or −1 if time ran out. */
function* improve(state: State, run: Run, members: Uint32Array, isWhole: boolean): Steps<number> {
  const { workingSet } = run;
  if (!(yield* workingSet.load(state, members))) return -1;
  if (!run.isFeasible) run.makeUp(state);
  const tolerance = Math.max(0.9 * run.target, (isWhole ? RESOLUTION : INNER) * state.gap);
  run.steps += workingSet.optimise(state, tolerance, Math.min(run.stepsLeft, (isWhole ? 200 : 20) * members.length));
  run.objective -= workingSet.gain;
  run.noteMoves(state, members, workingSet.beta);
  const changes = assign(state, members, workingSet.beta);
  return (yield* state.gram.accumulate(changes, state.sums)) ? changes.count + changes.cancelled : -1;
}

/** Shrinking, as recursion: solves for the members alone, then tells the other points of the change. */
function* shrink(state: State, run: Run, members: Uint32Array): Steps<Halt> {
  const arena = state.gram.blocks.team.engine.arena();
  try {
    const { part, points } = state.part(arena, members);
    run.depth++;
    const halt = yield* solve(part, run);
    run.depth--;
    const changes = assign(state, members, part.beta);
    const sums = part.sums.slice();
    arena.release();
    const done =
      halt !== 'time-limit' &&
      (yield* state.gram.accumulate(changes, state.sums, others(points, state.gram.rows.length)));
    for (let k = 0; k < points.length; k++) state.sums[points[k]] = sums[k];
    return done ? halt : 'time-limit';
  } finally {
    arena.release();
  }
}

/** Gives the members their new values, and lists the changes by point. */
function assign(state: State, members: Uint32Array, values: Float64Array): Changes & { cancelled: number } {
  const points = new Uint32Array(members.length);
  const amounts = new Float64Array(members.length);
  const likely = new Uint8Array(members.length);
  let count = 0;
  let cancelled = 0;
  for (let k = 0; k < members.length; k++) {
    const v = members[k];
    const amount = values[k] - state.beta[v];
    if (amount === 0) continue;
    state.beta[v] = values[k];
    if (count === 0 || points[count - 1] !== state.point[v]) points[count++] = state.point[v];
    amounts[count - 1] += amount;
    likely[count - 1] = +state.isFree(v);
    if (amounts[count - 1] !== 0) continue;
    count--;
    cancelled++;
  }
  return { count, points, amounts, likely, cancelled };
}

/** The numbers below `count` that a rising list lacks. */
function others(list: Uint32Array, count: number): Uint32Array {
  const rest = new Uint32Array(count - list.length);
  for (let point = 0, at = 0; point < count; point++) {
    if (at < list.length && list[at] === point) at++;
    else rest[point - at] = point;
  }
  return rest;
}
