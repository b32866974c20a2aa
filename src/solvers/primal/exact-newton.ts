// The linear SVM by Newton's method: directly for the squared hinge, and by the method of multipliers for the hinge.
import type { Steps } from '../../core/steps.ts';
import { auditTerms } from './audit.ts';
import { type Hessian, Newton } from './newton.ts';
import { examine, type Problem } from './problem.ts';
import { Round } from './round.ts';
import { HINGE } from './terms.ts';

/** Each round smooths the hinge over this share of the last round's width. */
const NARROWING = 0.2;
/** The first round is no stiffer than this, in cost × ‖x‖² / width, or its coefficients would drown the later ones. */
const FIRST_STIFFNESS = 1e4;

function leastSoftness({ design, terms, loss, shop }: Problem): number {
  return ((auditTerms(terms, loss, shop).totalCost / terms.count) * design.x.radius ** 2) / FIRST_STIFFNESS;
}

export function* solveByNewton(problem: Problem, hessian: Hessian): Steps<void> {
  const newton = new Newton(problem.design, hessian, problem.weights, problem.shop);
  if (problem.loss === HINGE) return yield* solveHinge(problem, newton);
  const round = new Round(problem, newton, problem.loss);
  if (!problem.warm) yield* round.sketch();
  if (!(yield* round.solve())) return;
  // The first coefficients were so large that their rounding is still in the gradient.
  if (leastSoftness(problem) > problem.loss.softness && !(yield* round.solve())) return;
  problem.monitor.stop = 'converged';
}

/**
 * Each round minimises the hinge smoothed over a narrower width, with the smoothed part placed so that a term on the
 * margin keeps its share. The new shares are a feasible dual point, one proximal step from the old ones. So the gap is
 * at most twice the width, and far less once the terms on the margin are known.
 */
function* solveHinge(problem: Problem, newton: Newton): Steps<void> {
  const { terms, monitor, shop, scale, warm } = problem;
  let { gap } = auditTerms(terms, HINGE, shop);
  let softness = Math.max(leastSoftness(problem), warm ? Math.min(gap, 0.3 * scale) + monitor.tolerance : 1.5 * scale);
  for (
    let first = !warm;
    !monitor.stop;
    softness *= softness > 100 * scale ? NARROWING ** 2 : NARROWING, first = false
  ) {
    const round = new Round(problem, newton, { softness, top: 1 });
    if (first) yield* round.sketch();
    terms.shiftResiduals(0, softness);
    const mayBeLast = gap * NARROWING < 2 * monitor.tolerance;
    const exact = yield* round.solve(mayBeLast ? 0 : 0.5 * Math.min(softness, 2 * scale));
    if (exact) snapShares(problem);
    gap = (yield* examine(problem)).gap;
    if (exact && gap <= monitor.tolerance) monitor.stop = 'converged';
    else if (gap > 4 * softness || softness < Number.EPSILON * scale) monitor.stop ??= 'precision';
    yield* monitor.pause(gap);
  }
}

/** Puts on its bound a share that only rounding keeps from it. Such a term would otherwise pin the bias. */
function snapShares({ terms, shop }: Problem): void {
  const { shares, costs } = terms;
  const noise = 1e-13 * auditTerms(terms, HINGE, shop).mass;
  for (let term = 0; term < terms.count; term++) {
    const distance = shares[term] * (1 - shares[term]);
    if (distance > 0 && distance < 1e-10 && distance * Math.abs(costs[term]) < noise) {
      shares[term] = Math.round(shares[term]);
    }
  }
}
