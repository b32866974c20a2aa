import type { Steps } from '../../core/steps.ts';
import { ConjugateGradients } from '../primal/conjugate-gradients.ts';
import type { Workspace } from '../primal/design.ts';
import { FactoredHessian } from '../primal/factored-hessian.ts';
import type { Hessian } from '../primal/newton.ts';
import type { Shape, Terms } from '../primal/terms.ts';
import type { LandmarkDesign } from './design.ts';

const FORCING = 0.1;
/** The sample has at least this many terms for each landmark, and may cost this many passes over the curved terms. */
const TERMS_PER_LANDMARK = 2;
const PASSES_PER_SAMPLE = 3;

/** Conjugate gradients, preconditioned by the Hessian of a sample of the curved terms. Few or sparse ones are all taken. */
export class SampledHessian implements Hessian {
  private readonly design: LandmarkDesign;
  private readonly factored: FactoredHessian;
  private readonly solver: ConjugateGradients;

  constructor(design: LandmarkDesign, workspace: Workspace) {
    this.design = design;
    this.factored = new FactoredHessian(design, workspace);
    this.solver = new ConjugateGradients(design, workspace);
  }

  *solve(terms: Terms, shape: Shape, gradient: Float64Array, step: Float64Array): Steps<void> {
    const { design, factored } = this;
    const affordable = (PASSES_PER_SAMPLE * design.rowNanoseconds) / design.outerNanoseconds;
    const rate = Math.max(affordable, (TERMS_PER_LANDMARK * design.width) / terms.findCurved(shape).curved);
    if (rate > 0.5 || design.isSparse) return yield* factored.solve(terms, shape, gradient, step);
    yield* factored.prepare(terms, shape, rate);
    const precondition = (vector: Float64Array): void => factored.divide(vector);
    const system = { ...terms.allCurved(shape), softness: shape.softness, precondition, forcing: FORCING };
    yield* this.solver.solve(system, gradient, step);
  }
}
