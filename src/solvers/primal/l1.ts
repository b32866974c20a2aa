// min ‖w‖₁ + Σ |cost| × slack², with a free bias, by the proximal Newton method (Lee, Sun and Saunders, 2014). Each
// step replaces the loss by its quadratic at the present weights, solves that lasso, and searches the line to its answer.
import type { Steps } from '../../core/steps.ts';
import type { Fit, FitResult } from '../job.ts';
import { type Audit, auditTerms } from './audit.ts';
import { addScaled, dot } from './design.ts';
import { linearModel, summarise } from './fits.ts';
import { Lasso } from './lasso.ts';
import type { Problem } from './problem.ts';

/** Armijo's rule: a step must gain this share of what its slope promises. */
const SUFFICIENT_GAIN = 0.01;
const SHORTEST_STEP = 1e-12;
/** On wide data the penalty starts high and falls to 1, this far below the largest pull, so few columns are in play. */
const CONTINUATION = 3;

interface Standing {
  audit: Audit;
  objective: number;
  /** The most by which the objective can exceed the optimum, as a share of itself. */
  gap: number;
  largestPull: number;
}

/** `formsHessian` says whether the Hessian is small enough to be formed. */
export function* solveL1(problem: Problem, fit: Fit, formsHessian: boolean, seed: number): Steps<FitResult> {
  const { design, terms, weights, monitor, workspace } = problem;
  const [pulls, step] = [0, 1].map(() => workspace.arena.array(Float64Array, design.width));
  const lasso = new Lasso(problem, formsHessian, seed);
  if (problem.warm) yield* terms.locate(design, weights);
  for (let penalty = formsHessian ? 1 : Infinity; ; ) {
    const { audit, objective, gap, largestPull } = yield* assess(problem, pulls);
    monitor.record(objective);
    if (gap <= monitor.tolerance) monitor.stop = 'converged';
    yield* monitor.pause(gap);
    if (monitor.stop || !Number.isFinite(objective))
      return { ...(yield* summarise(problem, fit, audit, objective)), ...linearModel(problem), gap };
    penalty = Math.max(1, Math.min(penalty, largestPull / CONTINUATION));
    yield* monitor.attempt(lasso.solve(pulls, penalty, step));
    if (!monitor.stop) yield* searchLine(problem, pulls, penalty, step);
    monitor.count();
  }
}

/** Moves the bias to its best, and writes the pulls: minus the loss's gradient. */
function* assess(problem: Problem, pulls: Float64Array): Steps<Standing> {
  const { design, terms, loss, weights, workspace } = problem;
  const { wasm } = workspace;
  const shift = wasm.bestShift(terms.pointer);
  weights[design.biasAt] += shift;
  terms.moves.fill(shift);
  terms.advance(loss, 1);
  yield* terms.addCoefficients(design, pulls.fill(0));
  const audit = auditTerms(terms, loss, workspace);
  const objective = wasm.totalSize(weights.byteOffset, design.biasAt) + audit.loss;
  // The coefficients α solve the dual once no pull is above 1. Its objective is Σ α × target − Σ α² / 4 |cost|.
  const largestPull = wasm.largestSize(pulls.byteOffset, design.biasAt);
  const scale = 1 / Math.max(1, largestPull);
  const bound = scale * audit.gain - scale ** 2 * audit.loss;
  return { audit, objective, largestPull, gap: objective > 0 ? Math.max(0, 1 - bound / objective) : 0 };
}

/** Halves the step until it gains enough, and takes it. */
function* searchLine(problem: Problem, pulls: Float64Array, penalty: number, step: Float64Array): Steps<void> {
  const { design, terms, loss, weights, monitor, workspace } = problem;
  const { wasm } = workspace;
  const penaltyRise = (length: number): number =>
    penalty * wasm.penaltyRise(weights.byteOffset, step.byteOffset, design.biasAt, length);
  const slope = penaltyRise(1) - dot(workspace, pulls, step);
  yield* design.multiply(terms.rows, step, terms.moves);
  for (let length = 1; slope < 0 && length > SHORTEST_STEP; length /= 2) {
    if (penaltyRise(length) + wasm.lossRise(terms.pointer, length) <= SUFFICIENT_GAIN * length * slope) {
      addScaled(workspace, weights, length, step);
      terms.advance(loss, length);
      return;
    }
    yield;
  }
  monitor.stop = 'precision';
}
