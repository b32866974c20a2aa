import type { Progress } from '../../core/steps.ts';
import { isPositive } from '../../kernels/kernel.ts';
import type { Task } from '../job.ts';
import type { DualProblem } from './problem.ts';
import { RoundingError } from './rounding-error.ts';
import type { Screening } from './screening.ts';
import type { Smo } from './smo.ts';
import type { Moves, State } from './state.ts';

/** What all the subproblems of one fit have in common: the tolerance, and the account of the work. Its methods keep it. */
export class Run {
  readonly smo: Smo;
  readonly screening: Screening;
  readonly rounding: RoundingError;
  /** Whether the kernel is positive semi-definite. */
  readonly isPositive: boolean;
  /** Called at each look at the whole problem. */
  readonly onRound?: (state: State, steps: number) => void;
  steps = 0;
  /** How often a variable has changed. */
  moves = 0;
  /** Kept up step by step, for when time runs out before the sums are. */
  objective: number;
  /** As of the last look. */
  gap = Infinity;
  biases: number[];
  tolerance: number;
  private readonly problem: DualProblem;
  private readonly asked: number;
  private readonly limit: number;
  private firstGap = 0;
  private fraction = 0;

  /** The state is at its start. */
  constructor(problem: DualProblem, task: Task, state: State, parts: Pick<Run, 'smo' | 'screening' | 'onRound'>) {
    const { objective, size } = state.summarise();
    this.problem = problem;
    this.isPositive = isPositive(task.kernel);
    this.smo = parts.smo;
    this.screening = parts.screening;
    this.onRound = parts.onRound;
    this.rounding = new RoundingError(size, task.tolerance);
    this.objective = objective;
    this.tolerance = this.asked = task.tolerance;
    this.limit = task.maxIterations ?? Math.max(1e7, 100 * state.count);
    this.biases = problem.totals.map(() => 0);
  }

  get stepsLeft(): number {
    return Math.max(0, this.limit - this.steps);
  }

  /** The gap that is worth working for: the tolerance, or the rounding if that is larger. */
  get target(): number {
    const { strictness, floor, likely } = this.rounding;
    return Math.max(strictness * this.tolerance, floor, likely);
  }

  /** Looks at a feasible state whose extremes are up to date. */
  observe(state: State, isWhole: boolean, isRough: boolean): void {
    this.biases = state.biases;
    if (!isRough) this.gap = state.gap;
    if (isWhole) this.onRound?.(state, this.steps);
    this.tolerance = this.asked * this.problem.toleranceScale(state.biases, state.gap, this.steps);
  }

  /** Notes steps that lowered the objective by `gain`. */
  note(steps: number, gain = 0, moves?: Moves): void {
    this.steps += steps;
    this.objective -= gain;
    if (!moves) return;
    this.moves += moves.moved;
    this.rounding.note(moves);
  }

  progress(): Progress {
    if (this.gap === Infinity) return { fraction: 0 };
    this.firstGap = Math.max(this.firstGap, this.gap);
    const done = Math.log(this.firstGap / this.gap) / Math.log(this.firstGap / this.tolerance);
    if (done > this.fraction) this.fraction = Math.min(1, done);
    return { fraction: this.fraction, gap: this.gap };
  }
}
