import type { Steps } from '../../core/steps.ts';
import { ConjugateGradients, type System } from './conjugate-gradients.ts';
import { FactoredHessian, flatCurvature, WIDEST_FACTORED } from './factored-hessian.ts';
import type { Hessian } from './newton.ts';
import type { Problem } from './problem.ts';
import type { Shape, Terms } from './terms.ts';

/** Conjugate gradients stop at this share of their first residual, or lower if the matrix is stiff. */
const FORCING = 0.03;
/** The preconditioner's weight on the diagonal of the rows' part of the Hessian. */
const DIAGONAL_WEIGHT = 0.01;
/** Solves that may fall short before the fit is given up, when the Hessian is too wide to form. */
const MOST_FAILURES = 50;

/** Solves by conjugate gradients, whose cost follows the non-zeros. If they fail, it forms the Hessian after all. */
export class IterativeHessian implements Hessian {
  private readonly problem: Problem;
  private readonly solver: ConjugateGradients;
  private readonly diagonal: Float64Array;
  private factored: FactoredHessian | undefined;
  private failures = 0;

  constructor(problem: Problem) {
    const { design, workspace } = problem;
    this.problem = problem;
    this.solver = new ConjugateGradients(design, workspace);
    this.diagonal = workspace.arena.array(Float64Array, design.width);
  }

  *solve(terms: Terms, shape: Shape, gradient: Float64Array, step: Float64Array): Steps<void> {
    const { design, monitor, workspace } = this.problem;
    if (this.factored) return yield* this.factored.solve(terms, shape, gradient, step);
    if (yield* this.solver.solve(yield* this.systemOf(terms, shape), gradient, step)) return;
    if (design.width <= WIDEST_FACTORED) this.factored = new FactoredHessian(design, workspace);
    else if (++this.failures === MOST_FAILURES) monitor.stop = 'iteration-limit';
  }

  private *systemOf(terms: Terms, shape: Shape): Steps<System> {
    const { diagonal } = this;
    const { design } = this.problem;
    const { softness } = shape;
    const { rows, weights } = terms.allCurved(shape);
    yield* design.accumulateSquares(rows, weights, diagonal.fill(0));
    const totalWeight = diagonal[design.biasAt];
    const trace = diagonal.subarray(0, design.biasAt).reduce((sum, entry) => sum + entry, 0);
    // With fewer rows than columns, H is the identity plus a matrix of low rank. Scaling the columns would spoil that.
    const share = rows.length < design.biasAt ? 0 : DIAGONAL_WEIGHT;
    for (let k = 0; k < diagonal.length; k++) diagonal[k] = softness + share * diagonal[k];
    // The bias is scaled as one more column, with a tenth of the others' total size.
    diagonal[design.biasAt] = totalWeight * (share || softness / (0.1 * trace + softness)) || flatCurvature(terms);
    const precondition = (vector: Float64Array): void => {
      for (let k = 0; k < vector.length; k++) vector[k] /= diagonal[k];
    };
    // The step's error can be the residual times the root of the condition number.
    const forcing = Math.min(FORCING, 3 * Math.sqrt(softness / trace));
    return { rows, weights, softness, precondition, forcing };
  }
}
