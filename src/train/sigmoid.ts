import { mean, sumOf } from '../core/statistics.ts';

/** Decision values of rows that their fit did not see. Each has a target (±1 for classes) and a weight. */
export interface HeldOut {
  values: number[];
  targets: number[];
  weights: number[];
  /** The share of the training rows that these are. */
  share: number;
}

export interface Sigmoid {
  slope: number;
  offset: number;
  /** Σ p (1 − p): only rows in doubt tell where the sigmoid lies. */
  evidence: number;
}

/**
 * Platt's sigmoid p = 1 / (1 + exp(−(slope × f + offset))), of the least weighted log loss, by Newton's method with
 * backtracking (Lin, Lin and Weng, 2007). Targets are drawn in from 0 and 1, which keeps the slope finite.
 */
export function fitSigmoid(heldOut: HeldOut, fixedOffset?: number): Sigmoid {
  const { targets, share } = heldOut;
  // The unit of the weights must not matter, nor that of the decision values.
  const meanWeight = mean(heldOut.weights);
  const weights = heldOut.weights.map((weight) => weight / meanWeight);
  const unit = Math.sqrt(sumOf(heldOut.values, (value) => value * value) / targets.length) || 1;
  const values = heldOut.values.map((value) => value / unit);
  const positives = targets.filter((target) => target > 0).length;
  const [low, high] = [1 / ((targets.length - positives) / share + 2), 1 - 1 / (positives / share + 2)];

  /** The loss, its gradient (a, b) and its Hessian (aa, ab, bb). */
  const measure = (slope: number, offset: number) => {
    const at = { slope, offset, loss: 0, a: 0, b: 0, aa: 1e-12, ab: 0, bb: 1e-12 };
    for (let k = 0; k < values.length; k++) {
      const f = values[k];
      const z = slope * f + offset;
      const target = targets[k] > 0 ? high : low;
      const small = Math.exp(-Math.abs(z));
      const error = weights[k] * ((z >= 0 ? 1 : small) / (1 + small) - target);
      const curvature = (weights[k] * small) / ((1 + small) * (1 + small));
      at.loss += weights[k] * (Math.max(z, 0) - target * z + Math.log1p(small));
      at.a += error * f;
      at.b += error;
      at.aa += curvature * f * f;
      at.ab += curvature * f;
      at.bb += curvature;
    }
    return fixedOffset === undefined ? at : { ...at, b: 0, ab: 0 };
  };

  let best = measure(0, fixedOffset ?? 0);
  for (let iteration = 0; iteration < 100 && Math.hypot(best.a, best.b) > 1e-7 * values.length; iteration++) {
    const { a, b, aa, ab, bb } = best;
    const determinant = aa * bb - ab * ab;
    const [toSlope, toOffset] = [(ab * b - bb * a) / determinant, (ab * a - aa * b) / determinant];
    let step = 1;
    for (; step > 1e-10; step /= 2) {
      const trial = measure(best.slope + step * toSlope, best.offset + step * toOffset);
      if (!(trial.loss < best.loss + 1e-4 * step * (a * toSlope + b * toOffset))) continue;
      best = trial;
      break;
    }
    if (step <= 1e-10) break;
  }
  return { slope: best.slope / unit, offset: best.offset, evidence: best.bb };
}
