import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import { Lists } from '../../engine/memory/lists.ts';
import { SMALL_GRAM } from '../../kernels/cpu/cpu-matrix.ts';
import type { Halt, Run } from './run.ts';
import { leaveBehind, weightChange } from './screening.ts';
import type { State } from './state.ts';
import { delegateTotals, fillTowardsTotals } from './totals.ts';
import { type Choice, Selection, SHRINK_BELOW } from './working-set.ts';

/** The share of a gap that one call of SMO can resolve, whose own sums may be float32. */
const RESOLUTION = 1e-4;
/** Fewer variables than this are not worth shrinking. */
const TINY = 256;
/** A subproblem that need not be solved to the end gets this many steps for each variable. */
const PATIENCE = 20;

/**
 * Improves the state until the run says to halt, or its gap has fallen to `reduction` times the first.
 * A small state is solved directly. A large one is solved by parts, and so is a small one in which few variables can
 * still move: working sets and shrinking are the same recursion.
 */
export function* solve(state: State, run: Run, reduction = 0): Steps<Halt> {
  const arena = state.gram.blocks.pool.engine.arena();
  try {
    const isSmall = state.count <= SMALL_GRAM || (state.gram.isSmall && state.hasOwnPoints);
    const selection = isSmall ? undefined : new Selection(arena, state);
    const lastStep = reduction > 0 ? run.steps + PATIENCE * state.count : Infinity;
    let goal = -1;
    for (let idle = 0, round = 0; idle < 3; round++) {
      state.findExtremes();
      if (goal < 0 && state.isFeasible) goal = reduction * state.gap;
      const halt = run.review(state);
      if (halt) return halt;
      if (state.isFeasible && (state.gap < goal || run.steps > lastStep)) return 'converged';
      if (yield run.progress()) return 'time-limit';
      const before = run.moves;
      const choice = selection?.next(idle > 0) ?? smallChoice(arena, state, run, round > 0 && idle === 0);
      if (choice?.reduction === 0 && goal > 0) choice.reduction = goal / state.gap;
      if (!(choice ? yield* solvePart(state, run, choice, selection) : yield* solveDirectly(state, run, goal)))
        return 'time-limit';
      idle = run.moves > before ? 0 : idle + 1;
    }
    return 'stalled';
  } finally {
    arena.release();
  }
}

/** The subproblem of a small state to solve in its place, if any. */
function smallChoice(arena: Arena, state: State, run: Run, mayShrink: boolean): Choice | undefined {
  if (!state.hasOwnPoints) return { members: arena.copy(Uint32Array, sequence(state.count)), reduction: 0 };
  if (!mayShrink || state.count <= TINY || !state.isFeasible || run.onRound) return undefined;
  const members = state.candidates();
  return members.length < SHRINK_BELOW * state.count ? { members, reduction: 0, isSmall: true } : undefined;
}

/** Returns false if time ran out, as does `solvePart`. */
function* solveDirectly(state: State, run: Run, goal: number): Steps<boolean> {
  const { direct } = run;
  if (!state.isFeasible) {
    const gain = fillTowardsTotals(state, direct.beta);
    return yield* state.gram.accumulate(run.note(state.assign(direct.beta), gain), state.sums);
  }
  const tolerance = Math.max(0.9 * run.target, 0.9 * goal, RESOLUTION * state.gap);
  // A history wants many points, and shrinking a look now and then.
  const steps = run.onRound ? Math.ceil((run.steps + 1) / 4) : state.count > TINY ? state.count : Infinity;
  const inTime = yield* direct.optimise(state, tolerance, Math.min(run.stepsLeft, steps));
  run.steps += direct.steps;
  const moves = run.note(state.assign(direct.beta), direct.gain);
  return inTime && (yield* state.gram.accumulate(moves, state.sums));
}

/** Solves for the members alone, then tells the other points of the change. */
function* solvePart(
  state: State,
  run: Run,
  { members, reduction, share, isTier, isSmall = members.length <= SMALL_GRAM }: Choice,
  selection?: Selection,
): Steps<boolean> {
  const { pool } = state.gram.blocks;
  const [arena, partArena] = [pool.engine.arena(), pool.engine.arena()];
  try {
    const { subproblem, points: theirs } = state.subproblem(partArena, members, isSmall);
    if (!state.isFeasible) delegateTotals(state, subproblem, share);
    const leave = run.enter(members.length < state.count, reduction > 0);
    const firstStep = run.steps;
    const halt = yield* solve(subproblem, run, reduction);
    leave();
    selection?.learnFrom(subproblem, run.steps - firstStep);
    const changes = state.adopt(subproblem, members);
    const points = arena.copy(Uint32Array, theirs);
    const sums = arena.copy(Float64Array, subproblem.sums);
    partArena.release();

    const lists = new Lists(pool, arena);
    const all = state.gram.rows.length;
    // Listing the other points pays only when the subproblem is a fair share of all.
    let others = isTier || points.length > all / 8 ? lists.others(points, all) : undefined;
    // There are too few tiers for a stored row to pay.
    if (isTier) changes.likely = undefined;
    if (others && isTier && run.mayScreen) {
      others = leaveBehind(
        arena,
        state,
        run,
        others,
        subproblem.biases,
        run.reach * weightChange(changes, points, state.sums, sums),
      );
    }
    const inTime =
      halt !== 'time-limit' && (others?.length === 0 || (yield* state.gram.accumulate(changes, state.sums, others)));
    lists.put(state.sums, points, sums);
    return inTime;
  } finally {
    arena.release();
    partArena.release();
  }
}
