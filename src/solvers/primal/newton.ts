import type { Steps } from '../../core/steps.ts';
import { addScaled, type Design, dot, type Workspace } from './design.ts';
import { type Shape, TERM_CHUNK, type Terms } from './terms.ts';

/** A way to solve with H = R + Σ |cost| x xᵀ / softness, the sum being over the terms whose loss is curved. */
export interface Hessian {
  /** step ← −H⁻¹ gradient. It may use the terms' scratch arrays. */
  solve(terms: Terms, shape: Shape, gradient: Float64Array, step: Float64Array): Steps<void>;
}

/** What a step did. */
export interface Move {
  /** The share of the step that was taken. */
  length: number;
  /** The most that the whole step would change a decision value. */
  reach: number;
  /** The fall in the objective that the quadratic model gave for the whole step, or for a longer one if taken. */
  promise: number;
}

/** A line search ends when the slope is down to this share of its first value. */
const FLAT = 0.01;
const MOST_PROBES = 100;

/**
 * Newton's method for ½ wᵀRw + Σ loss(term), where each loss is piecewise quadratic.
 * The gradient, R w − Σ cost × share × x, is updated from the terms whose share changed and from no others. So a
 * subset of the terms can stand for all, for as long as the rest would keep their shares.
 */
export class Newton {
  readonly design: Design;
  readonly weights: Float64Array;
  readonly gradient: Float64Array;
  readonly step: Float64Array;
  private readonly hessian: Hessian;
  private readonly workspace: Workspace;
  /** The rows whose shares the last step changed. */
  private changed: Int32Array = new Int32Array(0);

  constructor(design: Design, hessian: Hessian, weights: Float64Array, workspace: Workspace) {
    this.design = design;
    this.hessian = hessian;
    this.workspace = workspace;
    this.weights = weights;
    this.gradient = workspace.arena.zeros(Float64Array, design.width);
    this.step = workspace.arena.zeros(Float64Array, design.width);
  }

  /** The same problem with its origin moved here: the copy's weights are the way that it has come. */
  branch(workspace: Workspace): Newton {
    const copy = new Newton(
      this.design,
      this.hessian,
      workspace.arena.zeros(Float64Array, this.design.width),
      workspace,
    );
    copy.gradient.set(this.gradient);
    return copy;
  }

  /** Computes the shares and the gradient afresh from the residuals. */
  *restart(terms: Terms, shape: Shape): Steps<void> {
    terms.shares.fill(0);
    this.design.regularise(this.gradient.fill(0), 1, this.weights);
    this.changed = terms.advance(shape, 0);
    yield* this.follow(terms);
  }

  /** Sets `step` to Newton's. */
  aim(terms: Terms, shape: Shape): Steps<void> {
    return this.hessian.solve(terms, shape, this.gradient, this.step);
  }

  /** Goes to the lowest point along `step`. Until `follow` is called, the gradient lags behind. */
  *slide(terms: Terms, shape: Shape): Steps<Move> {
    const { design, step, workspace } = this;
    yield* design.multiply(terms.rows, step, terms.moves);
    const move = this.search(terms, shape);
    addScaled(workspace, this.weights, move.length, step);
    design.regularise(this.gradient, move.length, step);
    this.changed = terms.advance(shape, move.length);
    return move;
  }

  /** Brings the gradient up to date with the terms' shares. */
  follow(terms: Terms): Steps<void> {
    return this.design.accumulate(this.changed, terms.moves, this.gradient);
  }

  /** The slope along the step rises piecewise linearly. Its root is found by Newton's method, kept within a bracket. */
  private search(terms: Terms, shape: Shape): Move {
    const firstSlope = dot(this.workspace, this.gradient, this.step);
    const bend = this.design.squaredNorm(this.step);
    if (!(firstSlope < 0)) return { length: 0, reach: 0, promise: 0 };
    let [below, above, length] = [0, Infinity, 1];
    for (let probes = 1; ; probes++) {
      const { rise, curvature, reach } = this.probe(terms, shape, length);
      const slope = firstSlope + length * bend + rise;
      if (Math.abs(slope) <= -FLAT * firstSlope || probes === MOST_PROBES) {
        return { length, reach, promise: (-firstSlope * Math.max(1, length)) / 2 };
      }
      if (slope < 0) below = length;
      else above = length;
      const next = length - slope / (bend + curvature);
      if (next > below && next < above) length = next;
      else if (above === Infinity) length *= 4;
      else length = below === 0 ? above / 4 : (below + above) / 2;
    }
  }

  private probe({ count, pointer, partials }: Terms, { softness, top }: Shape, length: number) {
    const { pool, wasm } = this.workspace;
    pool.run(
      wasm.probeLine,
      count,
      TERM_CHUNK,
      count,
      pointer,
      length,
      1 / softness,
      top,
      partials.byteOffset,
      TERM_CHUNK,
    );
    const total = { rise: 0, curvature: 0, reach: 0 };
    for (let chunk = 0; chunk * TERM_CHUNK < count; chunk++) {
      total.rise += partials[3 * chunk];
      total.curvature += partials[3 * chunk + 1] / softness;
      total.reach = Math.max(total.reach, partials[3 * chunk + 2]);
    }
    return total;
  }
}
