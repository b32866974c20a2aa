import type { Progress } from '../../core/steps.ts';
import type { Task } from '../job.ts';
import type { DualProblem } from './problem.ts';
import type { DirectSolver } from './smo.ts';
import type { Moves, State } from './state.ts';

/** `noisy`: the gap is above the tolerance, but no longer above the rounding. `stalled`: nothing moves. */
export type Halt = 'converged' | 'noisy' | 'stalled' | 'iteration-limit' | 'time-limit';

/** What all the parts of one fit have in common: the stopping rule and the count of work. */
export class Run {
  readonly direct: DirectSolver;
  steps = 0;
  /** How often a variable has changed. */
  moves = 0;
  /** Kept up step by step, for when time runs out before the sums are. */
  objective = 0;
  /** As of the last review. */
  gap = Infinity;
  biases: number[];
  tolerance: number;
  /** The share of the tolerance to reach, when the rest is needed for rounding. */
  strictness = 1;
  /** The gap that is worth working for: the tolerance, or the rounding if that is larger. */
  target = 0;
  /** ‖β‖², and Σ ‖Δβ‖² since the sums were last exact. Rounding in the sums grows with their roots. */
  size = 0;
  travel = 0;
  /** The error of a sum for each unit of √travel, and for each unit of √size even in float64. */
  noise = 0;
  exactNoise = 0;
  /** For each point whose sum was left behind on purpose, the most that it may be off by. */
  doubts?: Float64Array;
  /** The greatest √K(x, x), or Infinity where there is to be no screening. */
  reach = Infinity;
  /** Called at each review of the whole problem. */
  onRound?: (state: State) => void;
  private readonly problem: DualProblem;
  private readonly asked: number;
  private readonly limit: number;
  /** How many parts deep the solver is, and how many of those are solved only roughly. */
  private depth = 0;
  private rough = 0;
  private firstGap = 0;
  private fraction = 0;

  constructor(problem: DualProblem, task: Task, direct: DirectSolver) {
    const { start, totals } = problem;
    this.problem = problem;
    this.direct = direct;
    direct.credit = 0;
    this.tolerance = this.asked = task.tolerance;
    this.limit = task.maxIterations ?? Math.max(1e7, 100 * start.length);
    this.biases = totals.map(() => 0);
  }

  get mayScreen(): boolean {
    return this.depth === 0 && this.reach < Infinity;
  }

  /** Takes its bearings from the state at the start. */
  begin(state: State): void {
    const { objective, size } = state.summarise();
    this.objective = objective;
    this.size = this.travel = size;
  }

  get stepsLeft(): number {
    return Math.max(0, this.limit - this.steps);
  }

  /** The rounding that float64 itself leaves in a sum. */
  get floor(): number {
    return this.exactNoise * Math.sqrt(Math.max(0, this.size));
  }

  /** Notes that the solver goes into a subproblem. Call the result on the way out. */
  enter(isProper: boolean, isRough: boolean): () => void {
    this.depth += +isProper;
    this.rough += +isRough;
    return () => {
      this.depth -= +isProper;
      this.rough -= +isRough;
    };
  }

  review(state: State): Halt | undefined {
    const { gap, biases } = state;
    if (!state.isFeasible) return undefined;
    this.biases = biases;
    if (this.rough === 0) this.gap = gap;
    if (this.depth === 0) this.onRound?.(state);
    this.tolerance = this.asked * this.problem.toleranceScale(biases, gap);
    this.target = Math.max(this.strictness * this.tolerance, this.floor, this.noise * Math.sqrt(this.travel));
    if (gap < this.strictness * this.tolerance || gap === 0) return 'converged';
    if (!(gap >= this.target)) return 'noisy';
    return this.steps >= this.limit ? 'iteration-limit' : undefined;
  }

  progress(): Progress {
    if (this.gap === Infinity) return { fraction: 0 };
    this.firstGap = Math.max(this.firstGap, this.gap);
    const done = Math.log(this.firstGap / this.gap) / Math.log(this.firstGap / this.tolerance);
    if (done > this.fraction) this.fraction = Math.min(1, done);
    return { fraction: this.fraction, gap: this.gap };
  }

  /** Notes moves that lowered the objective by `gain`. */
  note(moves: Moves, gain: number): Moves {
    this.objective -= gain;
    this.moves += moves.moved;
    this.size += moves.growth;
    this.travel += moves.travel;
    return moves;
  }
}
