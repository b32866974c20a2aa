import type { Steps } from '../../core/steps.ts';
import { auditTerms } from './audit.ts';
import { dot, inWorkspace, type Workspace } from './design.ts';
import type { Newton } from './newton.ts';
import { type Problem, recordHistory } from './problem.ts';
import { HINGE, type Shape, type Terms } from './terms.ts';

/** A term is watched when its slack is within this many widths of the curved part. */
const WATCHED = 3;
/** The watched terms are solved by themselves when they are at most this share of all. */
const FEW = 0.4;
/** A step that changes no decision value by this share of the width, and gains nothing, is rounding noise. */
const NEGLIGIBLE = 1e-9;
const MOST_NEGLIGIBLE_STEPS = 3;
/** A sketch has about this many terms for each weight, within these shares of all, and is not worth making with fewer. */
const SKETCH = { termsPerWeight: 100, leastShare: 1 / 32, mostShare: 1 / 5, leastPerWeight: 10, leastTerms: 1000 };

/** The minimisation of one piecewise quadratic objective. */
export class Round {
  private readonly problem: Problem;
  private readonly newton: Newton;
  private readonly shape: Shape;

  constructor(problem: Problem, newton: Newton, shape: Shape) {
    this.problem = problem;
    this.newton = newton;
    this.shape = shape;
  }

  /** Takes the first, rough steps on a sample of the terms, where they are cheap. */
  *sketch(): Steps<void> {
    const { design, terms, weights, scale } = this.problem;
    const wanted = Math.max(SKETCH.termsPerWeight * design.width, SKETCH.leastShare * terms.count);
    const count = Math.floor(Math.min(wanted, SKETCH.mostShare * terms.count));
    if (count < Math.max(SKETCH.leastTerms, SKETCH.leastPerWeight * design.width)) return;
    yield* inWorkspace(this.problem.workspace.pool, (workspace) =>
      this.solveAfresh(terms.sample(count, workspace), 0.5 * scale),
    );
    yield* terms.locate(design, weights);
  }

  /**
   * Steps from the terms' residuals to the optimum, or until a whole step reaches no further than `enough`.
   * Says whether it is at the optimum.
   */
  solve(enough = 0): Steps<boolean> {
    return this.solveAfresh(this.problem.terms, enough, this.problem.loss === HINGE);
  }

  private *solveAfresh(terms: Terms, enough: number, screens = false): Steps<boolean> {
    yield* this.newton.restart(terms, this.shape);
    return yield* this.minimise(this.newton, terms, enough, screens);
  }

  private *minimise(newton: Newton, terms: Terms, enough: number, screens = false): Steps<boolean> {
    const { problem, shape } = this;
    const { monitor, workspace, scale } = problem;
    if (screens) terms.watched.fill(0);
    for (let negligible = 0, least = Infinity; negligible < MOST_NEGLIGIBLE_STEPS; ) {
      const screened = screens && (yield* inWorkspace(workspace.pool, (own) => this.aimByFew(terms, enough, own)));
      if (!screened) yield* monitor.attempt(newton.aim(terms, shape));
      if (monitor.stop) return false;
      const { length, reach } = yield* newton.slide(terms, shape);
      yield* newton.follow(terms);
      if (!screened) monitor.count();
      if (terms === problem.terms) yield* recordHistory(problem);
      const size = Math.sqrt(dot(workspace, newton.gradient, newton.gradient));
      if (this.isStationary(size, newton.gradient[problem.design.biasAt])) return true;
      yield* monitor.pause(problem.loss === HINGE ? undefined : reach);
      const isShort = enough > 0 && length > 0.8 && (screened || reach <= enough);
      if (monitor.stop || (isShort && (terms !== problem.terms || this.isRoughlySolved(size)))) return false;
      negligible = reach > NEGLIGIBLE * Math.min(shape.softness, scale) || size < least / 2 ? 0 : negligible + 1;
      least = Math.min(least, size);
    }
    return true;
  }

  /** If few terms are near the curved part, aims at their optimum, with the other shares held at their bounds. */
  private *aimByFew(terms: Terms, enough: number, workspace: Workspace): Steps<boolean> {
    const { softness } = this.shape;
    const { newton } = this;
    const count = workspace.wasm.listNear(
      terms.pointer,
      softness / 2,
      (WATCHED + 0.5) * softness,
      terms.watched.byteOffset,
    );
    if (count > FEW * terms.count) return false;
    const few = terms.copyListed(count, workspace);
    // Unless they can bring Σ coefficient to 0 by themselves, their problem has no best bias.
    const { imbalance, netCost, totalCost } = auditTerms(few, HINGE, workspace);
    const needed = imbalance + newton.gradient[newton.design.biasAt];
    if (!(Math.abs(2 * needed - netCost) < 0.999 * totalCost)) return false;
    const branch = newton.branch(workspace);
    yield* this.minimise(branch, few, enough);
    newton.step.set(branch.weights);
    return true;
  }

  /** Half the squared gradient bounds what is left to gain, and Σ |coefficient| × scale is about the objective. */
  private isRoughlySolved(gradientNorm: number): boolean {
    const { terms, scale, workspace } = this.problem;
    return gradientNorm ** 2 <= 0.01 * scale * auditTerms(terms, this.shape, workspace).mass;
  }

  /**
   * The gradient is the difference between the weights and those that the dual coefficients give. Here it can move no
   * decision value by a tenth of the tolerance, it is small beside the weights, and the coefficients sum to 0.
   */
  private isStationary(gradientNorm: number, biasGradient: number): boolean {
    const { design, weights, monitor } = this.problem;
    const { radius } = design.x;
    const norm = Math.sqrt(design.squaredNorm(weights));
    if (gradientNorm > monitor.tolerance * Math.min(0.1 / radius, 0.001 * norm)) return false;
    // Σ |coefficient| is at least norm / radius.
    return Math.abs(biasGradient) <= (1e-10 * norm) / radius;
  }
}
