import type { Steps } from '../../core/steps.ts';
import { auditTerms } from './audit.ts';
import { type Hessian, Newton } from './newton.ts';
import { examine, type Problem } from './problem.ts';
import { Round } from './round.ts';
import { HINGE } from './terms.ts';

/** Each round's smoothing is this share of the last's, or its cube while far wider than the margin. */
const NARROWING = 0.35;
/** The first round is no stiffer than this, in cost × ‖x‖² / softness, or its coefficients would drown the later ones. */
const FIRST_STIFFNESS = 1e4;

/**
 * The linear SVM by the method of multipliers. Each round minimises the loss smoothed over some width, by Newton's
 * method, with the smoothed part placed so that a term on the margin keeps its share. The new shares are a feasible dual
 * point, one proximal step from the old ones. So the hinge's gap is at most twice the smoothing, and far less once the
 * terms on the margin are known. The squared hinge is smooth already, and takes one round unless it is stiff.
 */
export function* solveByNewton(problem: Problem, hessian: Hessian): Steps<void> {
  const { design, terms, loss, weights, monitor, workspace, scale } = problem;
  const newton = new Newton(design, hessian, weights, workspace);
  let gap = Infinity;
  for (let smoothing = firstSmoothing(problem); !monitor.stop; ) {
    if (smoothing < loss.softness) smoothing = 0;
    const round = new Round(problem, newton, { softness: loss.softness + smoothing, top: loss.top });
    if (gap === Infinity && !problem.warm) yield* round.sketch();
    terms.shiftResiduals(0, smoothing);
    const mayBeLast = gap * NARROWING < 2 * monitor.tolerance;
    const exact = yield* round.solve(mayBeLast ? 0 : Math.min(smoothing, 2 * scale));
    if (exact && smoothing === 0) monitor.stop = 'converged';
    if (monitor.stop) return;
    if (exact && loss === HINGE) snapShares(problem);
    gap = (yield* examine(problem)).gap;
    if (exact && gap <= monitor.tolerance) monitor.stop = 'converged';
    else if (loss === HINGE && (gap > 4 * smoothing || smoothing < Number.EPSILON * scale)) monitor.stop = 'precision';
    yield* monitor.pause(gap);
    smoothing *= smoothing > 100 * scale ? NARROWING ** 3 : NARROWING;
  }
}

function firstSmoothing({ design, terms, loss, monitor, workspace, scale, warm }: Problem): number {
  const { gap, totalCost } = auditTerms(terms, loss, workspace);
  const least = ((totalCost / terms.count) * design.x.radius ** 2) / FIRST_STIFFNESS;
  if (loss !== HINGE) return least;
  return Math.max(least, warm ? Math.min(gap, 0.3 * scale) + monitor.tolerance : 1.5 * scale);
}

/** Puts on its bound a share that only rounding keeps from it. Such a term would otherwise pin the bias. */
function snapShares({ terms, workspace }: Problem): void {
  const { shares, costs } = terms;
  const noise = 1e-13 * auditTerms(terms, HINGE, workspace).mass;
  for (let term = 0; term < terms.count; term++) {
    const distance = shares[term] * (1 - shares[term]);
    if (distance > 0 && distance < 1e-10 && distance * Math.abs(costs[term]) < noise) {
      shares[term] = Math.round(shares[term]);
    }
  }
}
