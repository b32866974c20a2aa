import type { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import type { State } from '../dual/state.ts';
import type { ErrorCache } from './error-cache.ts';

/** The paper's `examineExample` and `takeStep`, in β = yα: a step raises β₂ by t and lowers β₁ by as much. */
export class Stepper {
  /** The threshold, as a bias: f = Kβ + b. */
  bias = 0;
  /** A step below this share of the multiplier is none. The paper's 1e-3 stalls on unscaled data. */
  leastStep = 1e-8;
  steps = 0;
  /** About how many kernel values have been read. */
  work = 0;
  private readonly state: State;
  private readonly errors: ErrorCache;
  private readonly diagonal: Float64Array;
  private readonly random: Random;

  constructor(state: State, errors: ErrorCache, diagonal: Float64Array, random: Random) {
    this.state = state;
    this.errors = errors;
    this.diagonal = diagonal;
    this.random = random;
  }

  /** Whether the variable's error calls for a move that its bounds allow. */
  violates(v: number, tolerance: number): boolean {
    const { beta, lower, upper } = this.state;
    const error = this.bias - this.errors.gradient(v);
    return (error < -tolerance && beta[v] < upper[v]) || (error > tolerance && beta[v] > lower[v]);
  }

  /** Tries the non-bound variable with the largest |E₁ − E₂|, then every non-bound one from a random start. */
  pairWithNonBound(second: number): boolean {
    const { errors } = this;
    const { count, members, least, greatest } = errors;
    if (count === 0) return false;
    const row = errors.row(second);
    const middle = (errors.gradient(least) + errors.gradient(greatest)) / 2;
    if (count > 1 && this.takeStep(errors.gradient(second) > middle ? least : greatest, second, row)) return true;
    const start = this.random.below(count);
    for (let k = 0; k < count; k++) if (this.takeStep(members[(start + k) % count], second, row)) return true;
    return false;
  }

  /** Tries every variable, from a random start. */
  *pairWithAny(second: number): Steps<boolean> {
    const { count } = this.state;
    yield* this.errors.catchUp();
    const row = this.errors.row(second);
    const start = this.random.below(count);
    for (let k = 0; k < count; k++) if (this.takeStep((start + k) % count, second, row)) return true;
    return false;
  }

  private takeStep(first: number, second: number, secondRow: number): boolean {
    const { errors, diagonal } = this;
    const { beta, lower, upper, point } = this.state;
    this.work++;
    const low = Math.max(lower[second] - beta[second], beta[first] - upper[first]);
    const high = Math.min(upper[second] - beta[second], beta[first] - lower[first]);
    if (first === second || low === high) return false;

    const gradient1 = errors.gradient(first);
    const gradient2 = errors.gradient(second);
    const k11 = diagonal[point[first]];
    const k22 = diagonal[point[second]];
    const k12 = errors.memory[secondRow + point[first]];
    const step = bestStep(gradient2 - gradient1, k11 + k22 - 2 * k12, low, high);
    const beta1 = snapped(beta[first], -step, lower[first], upper[first]);
    const beta2 = snapped(beta[second], step, lower[second], upper[second]);
    // A step to a bound always counts: a remainder too small to move would hold the gap open.
    const isClipped = step !== 0 && (step === low || step === high);
    if (!isClipped && Math.abs(step) <= this.leastStep * Math.abs(beta2 + beta[second])) return false;

    const firstRow = errors.row(first, true);
    errors.assign(first, beta1, gradient1);
    errors.assign(second, beta2, gradient2);
    errors.update(secondRow, firstRow, step);
    // b₁ and b₂ each make their own variable's error 0, which is right if it is non-bound.
    const b1 = gradient1 - step * (k12 - k11);
    const b2 = gradient2 - step * (k22 - k12);
    this.bias = this.state.isFree(first) ? b1 : this.state.isFree(second) ? b2 : (b1 + b2) / 2;
    this.steps++;
    this.work += errors.count;
    return true;
  }
}

/** The t from `low` to `high` that makes the objective's change, ½ η t² − (E₁ − E₂) t, least. */
export function bestStep(difference: number, eta: number, low: number, high: number): number {
  if (eta > 0) return Math.min(high, Math.max(low, difference / eta));
  // With no upward curve, the least is at an end of the segment.
  const atLow = low * ((eta * low) / 2 - difference);
  const atHigh = high * ((eta * high) / 2 - difference);
  return atLow < atHigh ? low : atHigh < atLow ? high : 0;
}

/** beta + change, or the bound that only rounding keeps it from. */
function snapped(beta: number, change: number, lower: number, upper: number): number {
  const rounding = 1e-14 * (Math.abs(beta) + Math.abs(change));
  const value = beta + change;
  return value - lower <= rounding ? lower : upper - value <= rounding ? upper : value;
}
