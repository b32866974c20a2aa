import type { Steps } from '../../core/steps.ts';
import { addScaled, type Design, dot, type Workspace } from './design.ts';

/** The matrix softness × H = softness × R + Σ weights[k] x xᵀ, over the listed rows. */
export interface System {
  rows: Int32Array;
  weights: Float64Array;
  softness: number;
  /** Divides a vector, in place, by something like the matrix. */
  precondition(vector: Float64Array): void;
  /** The share of the first residual at which to stop. */
  forcing: number;
}

const MOST_ITERATIONS = 500;

/** Preconditioned conjugate gradients for Newton's step. However early they stop, the step leads downhill. */
export class ConjugateGradients {
  private readonly design: Design;
  private readonly workspace: Workspace;
  private readonly vectors: Float64Array[];

  constructor(design: Design, workspace: Workspace) {
    this.design = design;
    this.workspace = workspace;
    this.vectors = Array.from({ length: 3 }, () => workspace.arena.array(Float64Array, design.width));
  }

  /** step ← −H⁻¹ gradient. False if the iterations ran out first. */
  *solve(system: System, gradient: Float64Array, step: Float64Array): Steps<boolean> {
    const { design, workspace } = this;
    const [residual, direction, image] = this.vectors;
    addScaled(workspace, residual.fill(0), -system.softness, gradient);
    if (system.rows.length === 0) {
      step.set(residual);
      system.precondition(step);
      return true;
    }
    step.fill(0);
    direction.fill(0);
    for (let iteration = 0, previous = Infinity, goal = 0; iteration < MOST_ITERATIONS; iteration++) {
      image.set(residual);
      system.precondition(image);
      const size = dot(workspace, residual, image);
      goal ||= size * system.forcing ** 2;
      if (size <= goal) return true;
      addScaled(workspace, image, size / previous, direction);
      direction.set(image);
      previous = size;

      design.regularise(image.fill(0), system.softness, direction);
      yield* design.accumulate(system.rows, system.weights, image, direction);
      const length = size / dot(workspace, direction, image);
      if (!(length > 0 && length < Infinity)) return true;
      addScaled(workspace, step, length, direction);
      addScaled(workspace, residual, -length, image);
    }
    return false;
  }
}
