import type { Steps } from '../../core/steps.ts';
import { factorise, substitute } from './cholesky.ts';
import { addScaled, type Design, type Workspace } from './design.ts';
import type { Hessian } from './newton.ts';
import type { Shape, Terms } from './terms.ts';

/** Two matrices of this width take 256 MiB. */
export const WIDEST_FACTORED = 4096;
/** A Gram matrix is formed afresh once taking rows out has cost an entry all but this share of its digits. */
const CANCELLED = 1e-8;

/** Stands in for the bias's curvature when no term is curved. It is so small that the bias moves first, up to a term. */
export function flatCurvature(terms: Terms): number {
  return 1e-8 * Math.abs(terms.costs[0]);
}

/** Forms the Hessian and factorises it. Exact however the columns are scaled, and the fastest way when they are few. */
export class FactoredHessian implements Hessian {
  private readonly design: Design;
  private readonly workspace: Workspace;
  /** Σ |cost| x xᵀ over the terms that `owner` has marked as curved. */
  private readonly gram: Float64Array;
  private readonly factor: Float64Array;
  /** The most that each diagonal entry has held. */
  private readonly peaks: Float64Array;
  private owner: Terms | undefined;

  constructor(design: Design, workspace: Workspace) {
    this.design = design;
    this.workspace = workspace;
    this.gram = workspace.arena.array(Float64Array, design.width ** 2);
    this.factor = workspace.arena.array(Float64Array, design.width ** 2);
    this.peaks = new Float64Array(design.width);
  }

  *solve(terms: Terms, shape: Shape, gradient: Float64Array, step: Float64Array): Steps<void> {
    yield* this.prepare(terms, shape, 1);
    addScaled(this.workspace, step.fill(0), -shape.softness, gradient);
    this.divide(step);
  }

  /** Factorises softness × H, as estimated from a sample of the terms at the given rate. */
  *prepare(terms: Terms, shape: Shape, rate: number): Steps<void> {
    const { design, factor, workspace } = this;
    const { width, biasAt } = design;
    const gram = yield* this.gramOf(terms, shape, rate);
    addScaled(workspace, factor.fill(0), 1 / rate, gram);
    design.addRegulariser(factor, shape.softness);
    for (let k = 0; k < width; k++) factor[k * (width + 1)] ||= k === biasAt ? flatCurvature(terms) : 1;
    yield* factorise(factor, width, workspace);
  }

  /** Σ |cost| x xᵀ over a sample of the curved terms, in the lower triangle. */
  *gramOf(terms: Terms, shape: Shape, rate: number): Steps<Float64Array> {
    if (terms !== this.owner || !(yield* this.update(terms, shape, rate))) yield* this.rebuild(terms, shape, rate);
    return this.gram;
  }

  /** Divides a vector, in place, by the matrix that was last prepared. */
  divide(vector: Float64Array): void {
    substitute(this.factor, vector, this.workspace);
  }

  private *rebuild(terms: Terms, shape: Shape, rate: number): Steps<void> {
    this.owner = terms;
    const { entered } = terms.findCurved(shape, rate, terms.curved.fill(0));
    yield* this.design.addOuterProducts(terms.list.subarray(0, entered), terms.moves, 1, this.gram.fill(0));
    this.peaks.fill(0);
    this.notePeaks();
  }

  /** Adds and removes the terms that changed. False when a fresh start is cheaper or more exact. */
  private *update(terms: Terms, shape: Shape, rate: number): Steps<boolean> {
    const { design, gram } = this;
    const { entered, left, curved } = terms.findCurved(shape, rate, terms.curved);
    if (entered + left >= curved) return false;
    const back = terms.count - left;
    yield* design.addOuterProducts(terms.list.subarray(0, entered), terms.moves, 1, gram);
    this.notePeaks();
    yield* design.addOuterProducts(terms.list.subarray(back), terms.moves.subarray(back), -1, gram);
    return this.peaks.every((peak, k) => CANCELLED * peak <= gram[k * (design.width + 1)] + shape.softness);
  }

  private notePeaks(): void {
    const { peaks, gram } = this;
    for (let k = 0; k < peaks.length; k++) peaks[k] = Math.max(peaks[k], gram[k * (peaks.length + 1)]);
  }
}
