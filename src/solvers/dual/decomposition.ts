// The decomposition method: solve for a working set of variables while the others are held still, then update the gradient.
import type { Steps } from '../../core/steps.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Changes } from '../../kernels/matrix.ts';
import type { Run } from './run.ts';
import type { State } from './state.ts';
import { type Halt, type Scope, StoppingRule, WHOLE } from './stopping.ts';
import { delegateTotals, fillTowardsTotals } from './totals.ts';
import { Selector, type WorkingSet } from './working-set.ts';

/** Improves the state until the stopping rule holds. */
export function solve(state: State, run: Run, scope: Scope = WHOLE): Steps<Halt> {
  const stopping = new StoppingRule(state, run, scope);
  return state.isSmall ? solveBySmo(state, run, stopping) : decompose(state, run, stopping);
}

/** The outer loop. A working set that is too large for SMO comes back here, which is how the problem shrinks. */
function* decompose(state: State, run: Run, stopping: StoppingRule): Steps<Halt> {
  const selector = new Selector(state);
  try {
    while (!stopping.isMet()) {
      yield run.progress();
      // Select.
      const workingSet = selector.select(stopping.isStuck);
      // Take its block of K.
      const block = state.matrix.subset(workingSet.points);
      const subproblem = state.restrict(selector.scratch, workingSet, block);
      if (!state.isFeasible) delegateTotals(state, subproblem, workingSet.share);
      // Run SMO on it. What it has done by then counts even if time runs out.
      const firstStep = run.steps;
      let changes: Changes;
      try {
        yield* solve(subproblem, run, stopping.scopeOf(workingSet));
      } finally {
        block.release();
        changes = state.adopt(subproblem, workingSet.members);
      }
      selector.learnFrom(subproblem, run.steps - firstStep);
      // Update the gradient.
      const update = updateGradient(state, run, workingSet, subproblem, changes, stopping.scope.isWhole);
      yield* state.pool.traced('update', changes.points.length, update);
    }
    return stopping.halt;
  } finally {
    selector.release();
  }
}

/** A small problem is its own working set. SMO's gradient may be float32, so the sums are updated between its runs. */
function* solveBySmo(state: State, run: Run, stopping: StoppingRule): Steps<Halt> {
  const { smo } = run;
  const { matrix, pool } = state;
  while (!stopping.isMet()) {
    yield run.progress();
    const block = yield* matrix.block();
    const outcome = state.isFeasible
      ? yield* pool.traced('SMO', state.count, smo.optimise(state, block, stopping.smoTolerance, stopping.smoSteps))
      : { steps: 0, gain: fillTowardsTotals(state, smo.beta) };
    const changes = state.assign(smo.beta);
    run.note(outcome.steps, outcome.gain, changes);
    yield* matrix.addProduct(changes, state.sums);
  }
  return stopping.halt;
}

/** Kβ += K Δβ. The subproblem has the new sums of its own points already. */
function* updateGradient(
  state: State,
  { screening, rounding }: Run,
  { points, isActiveSet }: WorkingSet,
  subproblem: State,
  changes: Changes,
  isWhole: boolean,
): Steps<void> {
  const { matrix, sums, pool } = state;
  const arena = pool.engine.arena();
  try {
    const lists = new Lists(pool.engine, arena);
    // Listing the other points pays only when the working set is a fair share of all.
    let targets = isActiveSet || points.length > matrix.size / 8 ? lists.others(points, matrix.size) : undefined;
    if (targets && isActiveSet && isWhole) targets = screening.filter(targets, state, subproblem, points, changes);
    // There are too few active sets for a cached row to pay.
    const likely = isActiveSet ? undefined : changes.likely;
    yield* matrix.addProduct({ ...changes, likely }, sums, { targets, negligible: rounding.negligible });
    lists.put(sums, points, subproblem.sums);
  } finally {
    arena.release();
  }
}
