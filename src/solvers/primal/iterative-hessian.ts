import type { Steps } from '../../core/steps.ts';
import { ConjugateGradients } from './conjugate-gradients.ts';
import type { RowDesign, Workshop } from './design.ts';
import { flatCurvature } from './factored-hessian.ts';
import type { Hessian } from './newton.ts';
import type { Shape, Terms } from './terms.ts';

/** Conjugate gradients stop at this share of their first residual, or lower if the matrix is stiff. */
const FORCING = 0.03;
/** The preconditioner's weight on the diagonal of the rows' part of the Hessian. */
const DIAGONAL_WEIGHT = 0.01;

/** Never forms the Hessian, so its cost follows the non-zeros. */
export class IterativeHessian implements Hessian {
  private readonly design: RowDesign;
  private readonly solver: ConjugateGradients;
  private readonly diagonal: Float64Array;

  constructor(design: RowDesign, shop: Workshop) {
    this.design = design;
    this.solver = new ConjugateGradients(design, shop);
    this.diagonal = shop.arena.array(Float64Array, design.width);
  }

  *solve(terms: Terms, shape: Shape, gradient: Float64Array, step: Float64Array): Steps<void> {
    const { design, diagonal } = this;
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
    yield* this.solver.solve({ rows, weights, softness, precondition, forcing }, gradient, step);
  }
}
