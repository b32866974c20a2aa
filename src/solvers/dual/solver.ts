import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import { type Changes, SMALL_GRAM } from '../../kernels/gram.ts';
import type { Halt, Run } from './run-state.ts';
import { type Choice, Selection, SHRINK_BELOW } from './selection.ts';
import type { State } from './state.ts';
import { fillTowardsTotals } from './totals.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
/** The share of a gap that one call of SMO can resolve, whose own sums may be float32. */
const RESOLUTION = 1e-4;
/** Fewer variables than this are not worth shrinking. */
const TINY = E('TINY', 256);
const BETWEEN = E('BETWEEN', 1);
/** A part that need not be solved to the end gets this many steps for each variable. */
const PATIENCE = E('PATIENCE', 20);

/**
 * Improves the state until the run says to halt, or its gap has fallen to `reduction` times the first.
 * A small state is solved directly. A large one is solved by parts, and so is a small one in which few variables can
 * still move: working sets and shrinking are the same recursion.
 */
export function* solve(state: State, run: Run, reduction = 0, enough = 0): Steps<Halt> {
  const arena = state.gram.blocks.team.engine.arena();
  try {
    const selection = state.count > SMALL_GRAM ? new Selection(arena, state) : undefined;
    const firstStep = run.steps;
    let goal = -1;
    for (let idle = 0; idle < 3; ) {
      state.survey();
      if (goal < 0 && state.isFeasible) goal = Math.max(enough, reduction * state.gap);
      const halt = run.review(state);
      if (halt) return halt;
      if (reduction > 0 && state.isFeasible && (state.gap < goal || run.steps - firstStep > PATIENCE * state.count))
        return 'converged';
      if (yield run.progress()) return 'time-limit';
      const before = run.moves;
      const choice = selection?.next(idle > 0) ?? smallChoice(state, run, run.steps > firstStep && idle === 0);
      if (choice && choice.reduction === 0 && goal > 0) choice.reduction = goal / state.gap;
      const inTime = choice ? yield* solvePart(state, run, choice, selection) : yield* solveDirectly(state, run, goal);
      if (!inTime) return 'time-limit';
      idle = run.moves > before ? 0 : idle + 1;
    }
    return 'stalled';
  } finally {
    arena.release();
  }
}

/** The part of a small state to solve in its place, if any. */
function smallChoice(state: State, run: Run, mayShrink: boolean): Choice | undefined {
  if (!state.hasOwnPoints) return { members: Uint32Array.from(sequence(state.count)), reduction: 0 };
  if (!mayShrink || state.count <= TINY || !state.isFeasible || run.onRound) return undefined;
  const candidates = state.candidates();
  return candidates.length < SHRINK_BELOW * state.count ? { members: candidates.slice(), reduction: 0 } : undefined;
}

function* solveDirectly(state: State, run: Run, goal: number): Steps<boolean> {
  const { direct } = run;
  if (!state.isFeasible) {
    const { values, gain } = fillTowardsTotals(state);
    run.noteMoves(state, values, gain);
    return yield* state.gram.accumulate(state.assign(values), state.sums);
  }
  const tolerance = Math.max(0.9 * run.target, 0.9 * goal, RESOLUTION * state.gap);
  // A history wants many points, and shrinking a look now and then.
  const steps = run.onRound ? Math.ceil((run.steps + 1) / 4) : state.count > TINY ? BETWEEN * state.count : Infinity;
  const inTime = yield* direct.optimise(state, tolerance, Math.min(run.stepsLeft, steps));
  run.steps += direct.steps;
  run.noteMoves(state, direct.beta, direct.gain);
  const changes = state.assign(direct.beta);
  return inTime && (yield* state.gram.accumulate(changes, state.sums));
}

/** Solves for the members alone, then tells the other points of the change. Returns false if time ran out. */
function* solvePart(
  state: State,
  run: Run,
  { members, reduction, enough, share, isTier }: Choice,
  selection?: Selection,
): Steps<boolean> {
  const arena = state.gram.blocks.team.engine.arena();
  try {
    const { part, points } = state.part(arena, members, share);
    const leave = run.enter(members.length < state.count, reduction > 0);
    const halt = yield* solve(part, run, reduction, enough);
    leave();
    if (selection) selection.levels = part.levels;
    const changes = state.adopt(part, members);
    const sums = part.sums.slice();
    arena.release();
    // A tier is solved for long, so there are too few of them for a stored row to pay.
    if (isTier) changes.likely = undefined;
    // Listing the other points pays only when the part is a fair share of all.
    const all = state.gram.rows.length;
    let rest = isTier || points.length > all / 8 ? others(points, all) : undefined;
    if (rest && isTier && run.isAtTop && !state.gram.isShared) {
      const drift = run.reach * weightChange(changes, points, state.sums, sums);
      if (drift < Infinity) rest = leaveBehind(state, run, rest, part.levels, drift);
    }
    const inTime =
      halt !== 'time-limit' && (rest?.length === 0 || (yield* state.gram.accumulate(changes, state.sums, rest)));
    for (let k = 0; k < points.length; k++) state.sums[points[k]] = sums[k];
    return inTime;
  } finally {
    arena.release();
  }
}

/** ‖Δw‖ = √(Δβᵀ K Δβ), from the sums of the changed points before and after. */
function weightChange(changes: Changes, points: Uint32Array, before: Float64Array, after: Float64Array): number {
  let square = 0;
  for (let k = 0, at = 0; k < changes.count; k++) {
    while (points[at] < changes.points[k]) at++;
    square += changes.amounts[k] * (after[at] - before[points[at]]);
  }
  return Math.sqrt(Math.abs(square));
}

/**
 * Safe screening. A point that has no coefficient, and is too far from the margin for `drift` to bring it there, needs no
 * update. This notes the doubt about each such point, and returns the others.
 */
function leaveBehind(state: State, run: Run, points: Uint32Array, levels: number[], drift: number): Uint32Array {
  const doubts = run.doubts ?? new Float64Array(state.gram.rows.length);
  const slacks = state.pointSlacks(levels);
  const needed = points.filter((point) => {
    // The margin of safety is for what is still to come.
    if (slacks[point] < doubts[point] + 1.5 * drift + 0.1) return true;
    doubts[point] += drift;
    return false;
  });
  if (needed.length < points.length) run.doubts = doubts;
  return needed;
}

/** The numbers below `count` that a list lacks. */
function others(list: Uint32Array, count: number): Uint32Array {
  const rest = new Uint32Array(count);
  let found = 0;
  for (let point = 0, at = 0; point < count; point++) {
    while (at < list.length && list[at] < point) at++;
    if (at === list.length || list[at] !== point) rest[found++] = point;
  }
  return rest.subarray(0, found);
}
