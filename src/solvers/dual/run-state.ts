import type { Progress } from '../../core/steps.ts';
import type { Task } from '../job.ts';
import type { DualProblem } from './problem.ts';
import type { State } from './state.ts';
import type { WorkingSet } from './working-set.ts';

/** `noisy`: the gap is above the tolerance, but no longer above the rounding. `stalled`: nothing moves. */
export type Halt = 'converged' | 'noisy' | 'stalled' | 'iteration-limit' | 'time-limit';

/** What all the parts of one fit have in common: the stopping rule and the count of work. */
export class Run {
  readonly workingSet: WorkingSet;
  steps = 0;
  depth = 0;
  /** Kept up step by step, for when time runs out before the sums are. */
  objective = 0;
  /** As of the last review. */
  gap = Infinity;
  levels: number[];
  tolerance: number;
  /** The gap that is worth working for: the tolerance, or the rounding if that is larger. */
  target = 0;
  /** ‖β‖², and Σ ‖Δβ‖² since the sums were last exact. Rounding in the sums grows with their roots. */
  size = 0;
  travel = 0;
  /** The error of a sum for each unit of √travel, and for each unit of √size even in float64. */
  noise = 0;
  exactNoise = 0;
  /** Called at each review of the whole problem. */
  onRound?: (state: State) => void;
  private readonly problem: DualProblem;
  private readonly asked: number;
  private readonly limit: number;
  private readonly shortfalls: number[];
  private firstGap = 0;
  private fraction = 0;

  constructor(problem: DualProblem, task: Task, workingSet: WorkingSet) {
    const { start, upper, totals } = problem;
    this.problem = problem;
    this.workingSet = workingSet;
    this.tolerance = this.asked = task.tolerance;
    this.limit = task.maxIterations ?? Math.max(1e7, 100 * start.length);
    this.levels = totals.map(() => 0);
    this.shortfalls = [...totals];
    for (let v = 0; v < start.length; v++) {
      this.shortfalls[totals.length === 2 && upper[v] <= 0 ? 1 : 0] -= start[v];
      this.size += start[v] ** 2;
    }
    this.travel = this.size;
    this.forgiveRounding();
  }

  /** Whether the groups have their totals. */
  get isFeasible(): boolean {
    return this.shortfalls[0] === 0 && !this.shortfalls[1];
  }

  get stepsLeft(): number {
    return Math.max(0, this.limit - this.steps);
  }

  /** The rounding that float64 itself leaves in a sum. */
  get floor(): number {
    return this.exactNoise * Math.sqrt(Math.max(0, this.size));
  }

  review(state: State): Halt | undefined {
    const { gap } = state;
    this.gap = gap;
    this.levels = state.levels;
    if (!this.isFeasible) {
      this.target = this.asked;
      return undefined;
    }
    if (this.depth === 0) this.onRound?.(state);
    this.tolerance = this.asked * this.problem.toleranceScale(state.levels, gap);
    this.target = Math.max(this.tolerance, this.floor, this.noise * Math.sqrt(this.travel));
    if (gap < this.tolerance || gap === 0) return 'converged';
    if (!(gap >= this.target)) return 'noisy';
    return this.steps >= this.limit ? 'iteration-limit' : undefined;
  }

  progress(): Progress {
    if (!this.isFeasible) return { fraction: 0 };
    this.firstGap = Math.max(this.firstGap, this.gap);
    const done = Math.log(this.firstGap / this.gap) / Math.log(this.firstGap / this.tolerance);
    if (done > this.fraction) this.fraction = done;
    return { fraction: this.fraction, gap: this.gap };
  }

  /** A slack that makes every variable a candidate. */
  reach(state: State): number {
    let reach = 0;
    for (let v = 0; v < state.count; v++)
      reach = Math.max(reach, Math.abs(state.descent(v) - state.levels[state.groupOf(v)]));
    return 1.01 * reach;
  }

  makeUp(state: State): void {
    // With no room left, what remains is rounding.
    if (this.workingSet.makeUp(state, this.shortfalls) === 0) this.shortfalls.fill(0);
    this.forgiveRounding();
  }

  noteMoves(state: State, members: Uint32Array, values: Float64Array): void {
    for (let k = 0; k < members.length; k++) {
      const old = state.beta[members[k]];
      this.size += values[k] * values[k] - old * old;
      this.travel += (values[k] - old) * (values[k] - old);
    }
  }

  private forgiveRounding(): void {
    const rounding = 1e-12 * Math.max(Math.sqrt(this.size), Math.abs(this.problem.totals[0]));
    for (const [group, shortfall] of this.shortfalls.entries())
      if (Math.abs(shortfall) <= rounding) this.shortfalls[group] = 0;
  }
}
