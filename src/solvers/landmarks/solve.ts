import type { Steps } from '../../core/steps.ts';
import { auditTerms } from '../primal/audit.ts';
import { inWorkspace } from '../primal/design.ts';
import { Newton } from '../primal/newton.ts';
import type { Problem } from '../primal/problem.ts';
import type { Terms } from '../primal/terms.ts';
import type { LandmarkDesign } from './design.ts';
import { SampledHessian } from './hessian.ts';

export type LandmarkProblem = Problem<LandmarkDesign>;

const ROUGH_TOLERANCE = 0.02;
/** With rows to spare, the first steps are taken on this many terms for each landmark, or on a tenth of all. */
const SAMPLE_TERMS = 20;
/** At a far larger cost, each step from a poor start finds only one more row on the margin. So the cost rises by stages. */
const FIRST_COST = 500;

/** Minimises the squared hinge, to the tolerance or roughly. It leaves the residuals up to date. */
export function solveLandmarks(problem: LandmarkProblem, roughly = false): Steps<void> {
  const { design, terms, weights, monitor } = problem;
  return inWorkspace(problem.workspace.pool, function* (workspace) {
    if (monitor.stop) return;
    yield* design.prepare();
    const newton = new Newton(design, new SampledHessian(design, workspace), weights, workspace);
    const count = Math.ceil(Math.max(SAMPLE_TERMS * design.width, terms.count / 10));
    const sampled = 4 * count <= terms.count;
    const first = sampled ? terms.sample(count, workspace) : terms;
    const meanCost = auditTerms(terms, problem.loss, workspace).totalCost / terms.count;
    for (let easing = meanCost / FIRST_COST; easing > 2 && !monitor.stop; easing /= 10) {
      yield* minimise(problem, newton, first, ROUGH_TOLERANCE, easing);
    }
    if (sampled) yield* minimise(problem, newton, first, ROUGH_TOLERANCE);
    if (sampled && roughly) yield* terms.locate(design, weights);
    else yield* minimise(problem, newton, terms, roughly ? ROUGH_TOLERANCE : monitor.tolerance);
  });
}

/** Takes Newton's steps until one promises less than the given share of the objective, with the costs over `easing`. */
function* minimise(problem: LandmarkProblem, newton: Newton, terms: Terms, tolerance: number, easing = 1): Steps<void> {
  const { design, weights, monitor, workspace } = problem;
  const loss = { ...problem.loss, softness: problem.loss.softness * easing };
  yield* terms.locate(design, weights);
  yield* monitor.attempt(newton.restart(terms, loss));
  for (;;) {
    yield* monitor.attempt(newton.aim(terms, loss));
    if (monitor.stop) return;
    const { promise } = yield* newton.slide(terms, loss);
    const objective = design.squaredNorm(weights) / 2 + auditTerms(terms, loss, workspace).loss / easing;
    const gap = promise && promise / objective;
    monitor.count();
    if (terms === problem.terms && easing === 1) monitor.record(objective);
    yield* monitor.pause(gap);
    if (gap <= tolerance) return;
    yield* monitor.attempt(newton.follow(terms));
  }
}
