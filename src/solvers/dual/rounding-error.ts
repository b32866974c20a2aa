import type { Moves } from './state.ts';

/** The share of the tolerance that one skipped term may be. Their sum is measured like any other error. */
export const NEGLIGIBLE = 1e-3;

/** How far rounding has moved the sums Kβ. The errors of kernel values add up as a random walk, so it grows as ‖Δβ‖. */
export class RoundingError {
  /** The share of the tolerance to reach, when the rest is needed for rounding. */
  strictness = 1;
  /** Σ ‖Δβ‖² since the sums were last exact. */
  squaredChange: number;
  /** The size of a term that a product may leave out. */
  negligible: number;
  /** The share of the largest kernel value that sets the floor. Under 1 where only far outliers come near it. */
  usualShare = 1;
  private readonly tolerance: number;
  /** ‖β‖². */
  private size: number;
  /** The error of one value in the solver's matrix, and in float64. */
  private ofValue = 0;
  private ofExactValue = 0;

  constructor(size: number, tolerance: number) {
    this.size = this.squaredChange = size;
    this.tolerance = tolerance;
    this.negligible = NEGLIGIBLE * tolerance;
  }

  get likely(): number {
    return this.ofValue * Math.sqrt(this.squaredChange);
  }

  /** What float64 itself leaves in a sum. */
  get floor(): number {
    return this.usualShare * this.ofExactValue * Math.sqrt(Math.max(0, this.size));
  }

  /** `wasRaised` says that float32 has proved too coarse, as the skipping of terms may have. */
  usePrecision(ofValue: number, ofExactValue: number, wasRaised: boolean): void {
    this.ofValue = ofValue;
    this.ofExactValue = ofExactValue;
    this.negligible = (wasRaised ? NEGLIGIBLE ** 2 : NEGLIGIBLE) * this.tolerance;
  }

  note({ growth, squaredChange }: Moves): void {
    this.size += growth;
    this.squaredChange += squaredChange;
  }

  /** Replaces the running ‖β‖², which drifts. */
  correctSize(size: number): void {
    this.size = size;
  }

  /** A measurement has shown that the solver can go on until the gap is `error`, and should reach `strictness`. */
  lowerTo(error: number, strictness = 1): void {
    this.ofValue = Math.min(this.ofValue / 2, error / Math.sqrt(this.squaredChange));
    this.strictness = Math.min(this.strictness, strictness);
  }

  /** The sums that matter are being recomputed. */
  reset(): void {
    this.strictness = 1;
    this.squaredChange = 0;
  }
}
