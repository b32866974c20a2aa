import { asPart, type Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import { program } from '../../generated/linear.ts';
import type { Backend, Resources } from '../backend.ts';
import type { Fit, FitResult, Solver, Task } from '../job.ts';
import type { Labels } from '../rows.ts';
import { choleskyNanoseconds } from './cholesky.ts';
import { descendCoordinates } from './coordinate-descent.ts';
import { auditTerms } from './audit.ts';
import { openWorkshop, RowDesign, type Workshop } from './design.ts';
import { solveByNewton } from './exact-newton.ts';
import {
  linearModel,
  middleOf,
  startFrom,
  openProblem,
  startOf,
  summarise,
  termsOf,
  withoutDiscarded,
} from './fits.ts';
import { FactoredHessian, IterativeHessian } from './hessians.ts';
import { Monitor } from './monitor.ts';
import { type PackedRows, packRows } from './pack.ts';
import { examine, type Problem } from './problem.ts';
import { HINGE, SQUARED_HINGE } from './terms.ts';

type LinearTask = Task & { solver: Extract<Solver, { type: 'linear' }> };

const MOST_ITERATIONS = 10_000;
const WIDEST_FACTORED = 4096;
/** Sweeps that coordinate descent takes on the data that suits it. On other data it takes thousands. */
const USUAL_SWEEPS = 30;
const BRIEF_NS = 5e6;
/** The most fits that are solved side by side. */
const BATCH = 32;

/** Whether Newton's method should form the Hessian, and about how long it would take. */
function planNewton(x: PackedRows, { rows, solver }: LinearTask): { factored: boolean; nanoseconds: number } {
  const count = rows?.length ?? x.rows;
  const steps = solver.loss === 'hinge' ? 60 : 8;
  const passes = (solver.loss === 'hinge' ? 40 : 16) * count * x.dotNanoseconds;
  const factored = passes + 2 * count * x.outerNanoseconds + steps * choleskyNanoseconds(x.width);
  const iterative = 50 * passes;
  if (x.width <= 256 || (x.width <= WIDEST_FACTORED && factored < iterative)) {
    return { factored: true, nanoseconds: factored };
  }
  return { factored: false, nanoseconds: iterative };
}

function descentNanoseconds(x: PackedRows, task: Task): number {
  return USUAL_SWEEPS * (task.rows?.length ?? x.rows) * (30 + 2 * x.dotNanoseconds);
}

/**
 * How long coordinate descent may try. It is first wherever Newton's method is dear, and hands over once it has spent
 * half of what that would cost, so that a wrong guess costs little.
 */
function descentBudget(x: PackedRows, task: LinearTask): number {
  if (task.solver.method) return task.solver.method === 'newton' ? 0 : Infinity;
  const newton = planNewton(x, task).nanoseconds;
  return newton < Math.max(BRIEF_NS, 3 * descentNanoseconds(x, task)) ? 0 : newton / 2;
}

function* finish(problem: Problem, fit: Fit): Steps<FitResult> {
  const { design, terms, loss, weights, monitor, shop } = problem;
  const solved = monitor.stop === 'converged' || monitor.stop === 'precision';
  // A solver that is done leaves its residuals up to date.
  let audit = solved ? auditTerms(terms, loss, shop) : yield* examine(problem);
  if (solved && loss === HINGE) {
    // When no row is on the margin, a range of biases is optimal. LIBSVM takes its middle.
    const shift = middleOf(audit.floor, audit.ceiling);
    weights[design.biasAt] += shift;
    terms.shiftResiduals(-shift);
    audit = auditTerms(terms, loss, shop);
  }
  const result: FitResult = { ...(yield* summarise(problem, fit, audit)), ...linearModel(problem) };
  monitor.record(result.objective);
  if (!solved) return result;
  const { rows, values } = terms.coefficients();
  result.coefficients = { rows: rows.slice(), values: values.slice() };
  if (loss === HINGE) {
    result.objective = design.squaredNorm(weights) / 2 - audit.gain;
    monitor.record(result.primal as number, result.objective);
    result.support = { count: rows.length, bounded: audit.bounded };
  }
  return result;
}

function* solveByAnyMeans(problems: Problem[], task: LinearTask, shop: Workshop): Steps<void> {
  const { design } = problems[0];
  const budget = descentBudget(design.x, task);
  if (budget > 0) yield* descendCoordinates(problems, task.seed, budget);
  for (const problem of problems) {
    if (problem.monitor.stop) continue;
    const own = openWorkshop(shop.team);
    try {
      const hessian = new (planNewton(design.x, task).factored ? FactoredHessian : IterativeHessian)(design, own);
      problem.warm ||= budget > 0;
      if (problem.warm) yield* problem.terms.locate(design, problem.weights);
      yield* solveByNewton(problem, hessian);
    } finally {
      own.arena.release();
    }
  }
}

/** The end of the run of fits, from `first` on, that can be solved side by side. */
function batchEnd(x: PackedRows, task: LinearTask, first: number, memory: number): number {
  const bytes = 8 * x.width + 100 * (task.rows?.length ?? x.rows);
  const most = descentBudget(x, task) > 0 ? Math.min(BATCH, memory / bytes) : 1;
  const waits = ({ start }: Fit): boolean => typeof start === 'number' && start >= first;
  let end = first + 1;
  while (end < task.fits.length && end - first < most && !waits(task.fits[end])) end++;
  return end;
}

function* solveTask(x: PackedRows, labels: Labels, task: LinearTask, { team, memory }: Resources): Steps<FitResult[]> {
  const loss = task.solver.loss === 'hinge' ? HINGE : SQUARED_HINGE;
  const results: FitResult[] = [];
  while (results.length < task.fits.length) {
    const first = results.length;
    const fits = task.fits.slice(first, batchEnd(x, task, first, memory));
    const shop = openWorkshop(team);
    try {
      const design = new RowDesign(x, shop);
      const problems: Problem[] = [];
      for (const fit of fits) {
        const monitor = new Monitor(task.tolerance, task.maxIterations ?? MOST_ITERATIONS, task.history);
        const problem = openProblem(design, termsOf(labels, task, fit, shop), loss, monitor, shop);
        const start = startOf(fit, results);
        if (start && !monitor.stop) yield* startFrom(problem, start);
        problems.push(problem);
        yield* monitor.pause();
      }
      const open = problems.filter(({ monitor }) => !monitor.stop);
      const [from, to] = [first / task.fits.length, (first + fits.length) / task.fits.length];
      if (open.length > 0) yield* asPart(solveByAnyMeans(open, task, shop), from, to);
      for (const [index, problem] of problems.entries()) results.push(yield* finish(problem, fits[index]));
    } finally {
      shop.arena.release();
    }
  }
  return withoutDiscarded(results, task);
}

/** The linear SVM for classes and regression, under the hinge or its square, in time linear in the non-zeros. */
export const linearBackend: Backend<PackedRows> = {
  programs: [program],
  pack: (job, team, arena) => packRows(job.x as Matrix, team, arena),
  nanoseconds: (x, task) => {
    return task.fits.length * Math.min(planNewton(x, task as LinearTask).nanoseconds, 3 * descentNanoseconds(x, task));
  },
  solve: (x, labels, task, resources) => solveTask(x, labels, task as LinearTask, resources),
};
