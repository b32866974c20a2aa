// What every primal solver does before and after its own work.
import { MaxMarginError } from '../../core/errors.ts';
import { asPart, type Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import type { Fit, FitResult, Task } from '../job.ts';
import { type Labels, trainingRows } from '../rows.ts';
import { type Audit, auditTerms } from './audit.ts';
import { type Design, inWorkspace, type RowDesign, type Workspace } from './design.ts';
import type { Monitor } from './monitor.ts';
import { type Problem, primalObjective } from './problem.ts';
import { type Shape, Terms } from './terms.ts';

export type Start = Exclude<Fit['start'], number | undefined>;

export function termsOf(labels: Labels, task: Task, fit: Fit, workspace: Workspace): Terms {
  const { formulation, positive, classWeights, heldOut } = fit;
  if ((formulation.type !== 'c-svc' && formulation.type !== 'epsilon-svr') || formulation.cost === Infinity) {
    const cure = 'Use the smo solver for nu, for one class and for a hard margin.';
    throw new MaxMarginError('unsupported', `This solver needs a finite cost. ${cure}`);
  }
  const takesAll = !task.rows && !labels.weights && !classWeights && !heldOut && typeof positive !== 'object';
  const some = takesAll ? undefined : trainingRows(labels, task.rows ?? sequence(labels.y.length), fit);
  const targets = some?.targets ?? labels.y;
  const terms = new Terms(targets.length * (formulation.type === 'c-svc' ? 1 : 2), workspace);
  terms.targets.set(targets);
  if (some) {
    terms.rows.set(some.rows);
    terms.costs.set(some.weights);
  } else {
    workspace.wasm.numberRows(terms.pointer);
    terms.costs.fill(1);
  }
  if (formulation.type === 'c-svc')
    workspace.wasm.labelClasses(terms.pointer, some ? 1 : ((positive ?? 1) as number), formulation.cost);
  else workspace.wasm.labelTube(terms.pointer, formulation.epsilon, formulation.cost);
  return terms;
}

/** Solves a task's fits in order, each with memory of its own. */
export function* eachFit(
  task: Task,
  pool: ThreadPool,
  solve: (fit: Fit, workspace: Workspace, start?: Start) => Steps<FitResult>,
): Steps<FitResult[]> {
  const { fits } = task;
  const results: FitResult[] = [];
  for (const [index, fit] of fits.entries()) {
    const start = typeof fit.start === 'number' ? results[fit.start] : fit.start;
    const steps = inWorkspace(pool, (workspace) => solve(fit, workspace, start));
    results.push(yield* asPart(steps, index / fits.length, (index + 1) / fits.length));
  }
  return results.map((result, index) => {
    const { coefficients: _coefficients, weights: _weights, ...rest } = result;
    return fits[index].discard ? rest : result;
  });
}

/** A fit at the constant that is best under the squared error, and marked as converged if that has no loss. */
export function openProblem<D extends Design>(
  design: D,
  terms: Terms,
  loss: Shape,
  monitor: Monitor,
  workspace: Workspace,
): Problem<D> {
  const weights = workspace.arena.zeros(Float64Array, design.width);
  terms.residuals.set(terms.targets);
  const { floor, ceiling, gap, residual } = auditTerms(terms, loss, workspace);
  weights[design.biasAt] = gap > 0 ? residual : middleOf(floor, ceiling);
  terms.shiftResiduals(-weights[design.biasAt]);
  if (gap === 0) monitor.stop = 'converged';
  const scale = gap > 0 ? auditTerms(terms, loss, workspace).slack : 0;
  return { design, terms, loss, weights, scale, warm: false, monitor, workspace };
}

/** The middle of a range, or its one finite end, or 0. */
export function middleOf(floor: number, ceiling: number): number {
  if (Number.isFinite(floor)) return Number.isFinite(ceiling) ? (floor + ceiling) / 2 : floor;
  return Number.isFinite(ceiling) ? ceiling : 0;
}

function centreOf({ design, workspace }: Problem): Float64Array {
  return workspace.arena.view(Float64Array, design.x.centre, design.biasAt);
}

/** The part of the bias that centring the rows moved: w · centre. */
function centringShift(problem: Problem): number {
  const centre = centreOf(problem);
  return problem.workspace.wasm.dot(centre.byteOffset, problem.weights.byteOffset, problem.design.width);
}

export function* startFrom(problem: Problem, { coefficients, weights, bias = 0 }: Start): Steps<void> {
  const { design, terms, loss } = problem;
  if (coefficients) terms.setShares(coefficients, loss.top);
  problem.warm = true;
  problem.weights.fill(0);
  if (weights) problem.weights.set(weights.subarray(0, design.biasAt));
  else yield* terms.addCoefficients(design, problem.weights);
  problem.weights[design.biasAt] = bias + centringShift(problem);
}

/** The weights and the bias for the rows as the user gave them. */
export function linearModel(problem: Problem<RowDesign>): Pick<FitResult, 'weights' | 'bias'> {
  const { design, weights } = problem;
  return { weights: weights.slice(0, design.biasAt), bias: weights[design.biasAt] - centringShift(problem) };
}

/** The parts of a result that do not depend on the kind of model. */
export function* summarise(
  problem: Problem<Design>,
  fit: Fit,
  audit: Audit,
  primal = primalObjective(problem, audit),
): Steps<Omit<FitResult, 'bias'>> {
  const { monitor } = problem;
  if (!Number.isFinite(primal)) {
    throw new MaxMarginError('overflow', 'The objective overflows. Scale the features and targets, or lower the cost.');
  }
  const { iterations, stop = 'converged', history } = monitor;
  const result: Omit<FitResult, 'bias'> = { objective: primal, primal, gap: audit.gap, iterations, stop };
  if (history) result.history = history;
  if (fit.formulation.type === 'c-svc' && problem.terms.count > 0) result.accuracy = audit.accuracy;
  if (fit.heldOut) result.heldOut = yield* decide(problem, fit.heldOut);
  return result;
}

function* decide({ design, weights, workspace }: Problem<Design>, rows: Int32Array): Steps<Float64Array> {
  const decisions = workspace.arena.array(Float64Array, rows.length);
  yield* design.multiply(workspace.arena.copy(Int32Array, rows), weights, decisions);
  return decisions.slice();
}
