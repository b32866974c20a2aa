import type { Fit, FitResult, Job, Task } from '../../solvers/job.ts';
import type { Plan } from '../../train/plan.ts';

/** Where a fit is in a job. */
type Place = [task: number, fit: number];

/**
 * Gathers the plans of many folds and settings into one job on the same rows. Fits that have the same kernel and
 * classes go in one task, and so share kernel values; each starts from its fold's fit at the cost before.
 */
export class FoldJob {
  readonly job: Job;
  private readonly tasks = new Map<string, number>();
  private readonly pathEnds = new Map<string, number>();

  constructor(rows: Omit<Job, 'tasks'>) {
    this.job = { x: rows.x, y: rows.y, weights: rows.weights, tasks: [] };
  }

  /**
   * Add the costs in rising order. Gives a function that finds the plan's fits among the job's results. Those of pairs
   * have their solutions, and any others the values of the held-out rows.
   */
  add(plan: Plan, fold: number, rows: Int32Array): (results: FitResult[][]) => FitResult[] {
    const discard = !hasPairs(plan);
    const { weights } = this.job;
    // A pair needs to be told only of its own rows, and not of those that have no weight anyway.
    const toLeaveOut = new Set(discard ? [] : rows.filter((row) => weights?.[row] !== 0));
    const heldOutOf = (task: Task): Int32Array | undefined =>
      discard ? rows : toLeaveOut.size > 0 ? task.rows?.filter((row) => toLeaveOut.has(row)) : undefined;
    const places = plan.tasks.flatMap((task, position) => {
      const number = this.taskLike(task, position, fold);
      const { fits } = this.job.tasks[number];
      const heldOut = heldOutOf(task);
      return task.fits.map((fit): Place => {
        const path = JSON.stringify([number, fold, fit.positive, { ...fit.formulation, cost: undefined }]);
        const start = takesWarmStart(task, fit) ? this.pathEnds.get(path) : undefined;
        this.pathEnds.set(path, fits.length);
        return [number, fits.push({ ...fit, heldOut, start, discard }) - 1];
      });
    });
    return (results) => places.map(([task, fit]) => results[task][fit]);
  }

  private taskLike(task: Task, position: number, fold: number): number {
    // The other solvers keep no kernel values, so their folds are better off on threads of their own.
    const sharesValues = task.solver.type === 'smo' || task.solver.type === 'platt-smo';
    const key = JSON.stringify([task.kernel, position, sharesValues || fold]);
    if (!this.tasks.has(key)) this.tasks.set(key, this.job.tasks.push({ ...task, history: false, fits: [] }) - 1);
    return this.tasks.get(key) as number;
  }
}

/**
 * Whether there is a task for each pair of several classes. The pairs share their support vectors, so one model
 * predicts the held-out rows with far fewer kernel values than each pair would by itself.
 */
export function hasPairs({ tasks }: Plan): boolean {
  return tasks[0].rows !== undefined;
}

/** Only a solver that runs to the optimum ends where it would have from any other start. */
function takesWarmStart({ solver, maxIterations }: Task, { formulation }: Fit): boolean {
  return 'cost' in formulation && maxIterations === undefined && (solver.type === 'smo' || solver.type === 'linear');
}
