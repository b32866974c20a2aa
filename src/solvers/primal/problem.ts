import type { Steps } from '../../core/steps.ts';
import { type Audit, auditTerms } from './audit.ts';
import type { Design, RowDesign, Workspace } from './design.ts';
import type { Monitor } from './monitor.ts';
import type { Shape, Terms } from './terms.ts';

/** One fit on its way: minimise ½ wᵀRw + Σ |cost| × loss(slack). The solvers change `weights` and the terms' shares. */
export interface Problem<D extends Design = RowDesign> {
  design: D;
  terms: Terms;
  loss: Shape;
  /** With the bias among them. */
  weights: Float64Array;
  /** The size of the decision values: the mean slack of the best constant. 0 when a constant has no loss. */
  scale: number;
  /** Whether the weights come from an earlier solution. */
  warm: boolean;
  monitor: Monitor;
  workspace: Workspace;
}

/** Judges the weights and shares as they stand, with residuals computed afresh. */
export function* examine({ design, terms, loss, weights, workspace }: Problem<Design>): Steps<Audit> {
  yield* terms.locate(design, weights);
  return auditTerms(terms, loss, workspace);
}

export function primalObjective({ design, weights }: Problem<Design>, audit: Audit): number {
  return design.squaredNorm(weights) / 2 + audit.loss;
}

/** Adds the present objective to the history, if one is kept. It works on a copy, so the solver's path is the same. */
export function* recordHistory(problem: Problem<Design>): Steps<void> {
  const { terms, monitor } = problem;
  if (!monitor.history) return;
  const residuals = terms.residuals.slice();
  monitor.record(primalObjective(problem, yield* examine(problem)));
  terms.residuals.set(residuals);
}
