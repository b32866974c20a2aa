import type { Run } from './run.ts';
import type { State } from './state.ts';
import type { WorkingSet } from './working-set.ts';

/** `noisy`: the gap is above the tolerance, but no longer above the rounding. `stalled`: nothing moves. */
export type Halt = 'converged' | 'noisy' | 'stalled' | 'iteration-limit';

/** How a problem stands to the fit's whole problem. */
export interface Scope {
  /** The share of its first gap that is good enough. With 0 it is solved to the end. */
  reduction: number;
  /** Whether it has all the variables. */
  isWhole: boolean;
  /** Whether it, or a problem around it, is not solved to the end. Its gap then says nothing of the progress. */
  isRough: boolean;
}

export const WHOLE: Scope = { reduction: 0, isWhole: true, isRough: false };

/** The share of a gap that one call of SMO can resolve, whose own sums may be float32. */
const RESOLUTION = 1e-4;
/** A subproblem that need not be solved to the end gets this many steps for each variable. */
const PATIENCE = 20;
const MOST_IDLE_ROUNDS = 3;

/** When to stop working on one problem or subproblem. */
export class StoppingRule {
  readonly scope: Scope;
  /** Why it stopped, once `isMet` says so. */
  halt: Halt = 'stalled';
  private readonly state: State;
  private readonly run: Run;
  private readonly lastStep: number;
  /** The gap that is good enough, once the first is known. */
  private goal?: number;
  private idleRounds = 0;
  private moves = -1;

  constructor(state: State, run: Run, scope: Scope) {
    this.state = state;
    this.run = run;
    this.scope = scope;
    this.lastStep = scope.reduction > 0 ? run.steps + PATIENCE * state.count : Infinity;
  }

  /** Whether the last round moved nothing. */
  get isStuck(): boolean {
    return this.idleRounds > 0;
  }

  get smoTolerance(): number {
    return Math.max(0.9 * this.run.target, 0.9 * (this.goal ?? 0), RESOLUTION * this.state.gap);
  }

  /** How many steps SMO may take before the next check. A history wants many points. */
  get smoSteps(): number {
    const { run } = this;
    const forHistory = run.onRound ? Math.ceil((run.steps + 1) / 4) : Infinity;
    return Math.min(run.stepsLeft, this.lastStep - run.steps + 1, forHistory);
  }

  /** To be asked once before each round. It brings the state's gap up to date. */
  isMet(): boolean {
    const { state, run, scope } = this;
    this.idleRounds = run.moves > this.moves ? 0 : this.idleRounds + 1;
    this.moves = run.moves;
    if (this.idleRounds === MOST_IDLE_ROUNDS) return true;
    state.findExtremes();
    if (!state.isFeasible) return false;
    this.goal ??= scope.reduction * state.gap;
    run.observe(state, scope.isWhole, scope.isRough);
    if (state.gap < run.rounding.strictness * run.tolerance || state.gap === 0) this.halt = 'converged';
    else if (!(state.gap >= run.target)) this.halt = 'noisy';
    else if (run.stepsLeft === 0) this.halt = 'iteration-limit';
    else if (state.gap < this.goal || run.steps > this.lastStep) this.halt = 'converged';
    else return false;
    return true;
  }

  /** A working set that is to be solved to the end need go no further than this problem does. */
  scopeOf(workingSet: WorkingSet): Scope {
    const { scope, state, goal } = this;
    const reduction = workingSet.reduction || (goal ? goal / state.gap : 0);
    const isWhole = scope.isWhole && workingSet.members.length === state.count;
    return { reduction, isWhole, isRough: scope.isRough || reduction > 0 };
  }
}
