import type { Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import { choleskyNanoseconds, STEP_NS, visitNanoseconds } from '../../engine/costs.ts';
import { program } from '../../generated/linear.ts';
import type { Backend } from '../backend.ts';
import type { Fit, FitResult, Solver, Task } from '../job.ts';
import { auditTerms } from './audit.ts';
import { CoordinateDescent } from './coordinate-descent.ts';
import { RowDesign } from './design.ts';
import { FactoredHessian, WIDEST_FACTORED } from './factored-hessian.ts';
import { eachFit, linearModel, middleOf, openProblem, startFrom, summarise, termsOf } from './fits.ts';
import { IterativeHessian } from './iterative-hessian.ts';
import { solveL1 } from './l1.ts';
import { Monitor } from './monitor.ts';
import { solveByNewton } from './multipliers.ts';
import { type PackedRows, packRows } from './pack.ts';
import { examine, type Problem } from './problem.ts';
import { HINGE, SQUARED_HINGE } from './terms.ts';

type LinearTask = Task & { solver: Extract<Solver, { type: 'linear' }> };

const MOST_ITERATIONS = 10_000;
/** Sweeps that coordinate descent takes on the data that suits it. On other data it takes thousands. */
const USUAL_SWEEPS = 30;
/** Newton's method is surer, so it is taken whenever it is this brief. */
const BRIEF_NS = STEP_NS / 4;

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
  return USUAL_SWEEPS * (task.rows?.length ?? x.rows) * visitNanoseconds(x);
}

/**
 * How long coordinate descent may try. It is first wherever Newton's method is expensive, and hands over unless it will be
 * done for half of what that would cost, so that a wrong guess costs little.
 */
function descentBudget(x: PackedRows, task: LinearTask): number {
  if (task.solver.method) return task.solver.method === 'newton' ? 0 : Infinity;
  const newton = planNewton(x, task).nanoseconds;
  return newton < Math.max(BRIEF_NS, 3 * descentNanoseconds(x, task)) ? 0 : newton / 2;
}

function* finish(problem: Problem, fit: Fit): Steps<FitResult> {
  const { design, terms, loss, weights, monitor, workspace } = problem;
  const solved = monitor.stop === 'converged' || monitor.stop === 'precision';
  // A solver that is done leaves its residuals up to date.
  let audit = solved ? auditTerms(terms, loss, workspace) : yield* examine(problem);
  if (solved && loss === HINGE) {
    // When no row is on the margin, a range of biases is optimal. LIBSVM takes its middle.
    const shift = middleOf(audit.floor, audit.ceiling);
    weights[design.biasAt] += shift;
    terms.shiftResiduals(-shift);
    audit = auditTerms(terms, loss, workspace);
  }
  const result: FitResult = { ...(yield* summarise(problem, fit, audit)), ...linearModel(problem) };
  monitor.record(result.objective);
  if (!solved) return { ...result, gap: Math.max(result.gap, monitor.gap) };
  const { rows, values } = terms.coefficients();
  result.coefficients = { rows: rows.slice(), values: values.slice() };
  if (loss === HINGE) {
    result.objective = design.squaredNorm(weights) / 2 - audit.gain;
    monitor.record(result.primal as number, result.objective);
    result.support = { count: rows.length, bounded: audit.bounded };
  }
  return result;
}

function* solve(problem: Problem, task: LinearTask): Steps<void> {
  const { design, terms, weights, monitor, workspace } = problem;
  const budget = descentBudget(design.x, task);
  if (budget > 0) {
    yield* new CoordinateDescent(problem, task.seed).run(budget);
    if (monitor.stop) return;
    problem.warm = true;
  }
  if (problem.warm) yield* terms.locate(design, weights);
  const { factored } = planNewton(design.x, task);
  yield* solveByNewton(problem, factored ? new FactoredHessian(design, workspace) : new IterativeHessian(problem));
}

/** The linear SVM for classes and regression, under the hinge or its square, in time linear in the non-zeros. */
export const linearBackend: Backend<PackedRows> = {
  programs: [program],
  pack: (job, pool, arena) => packRows(job.x as Matrix, pool, arena),
  nanoseconds: (x, task) => {
    return task.fits.length * Math.min(planNewton(x, task as LinearTask).nanoseconds, 3 * descentNanoseconds(x, task));
  },
  solve: (x, labels, task, { pool }) =>
    eachFit(task, pool, function* (fit, workspace, start) {
      const loss = (task as LinearTask).solver.loss === 'hinge' ? HINGE : SQUARED_HINGE;
      const monitor = new Monitor(task, MOST_ITERATIONS);
      const problem = openProblem(
        new RowDesign(x, workspace),
        termsOf(labels, task, fit, workspace),
        loss,
        monitor,
        workspace,
      );
      if (start && !monitor.stop) yield* startFrom(problem, start);
      yield* monitor.pause();
      if ((task as LinearTask).solver.penalty)
        return yield* solveL1(problem, fit, planNewton(x, task as LinearTask).factored, task.seed);
      if (!monitor.stop) yield* solve(problem, task as LinearTask);
      return yield* finish(problem, fit);
    }),
};
