import { sum, sumOf } from '../core/statistics.ts';
import type { Steps } from '../core/steps.ts';
import type { ModelData, Residuals } from '../model/model-data.ts';
import { FOLDS } from './calibration-folds.ts';
import { fitSigmoids, hasEnoughRows, matchShares, neutralOffsets } from './class-calibration.ts';
import { checkFinite } from './functions.ts';
import type { Prepared } from './prepare.ts';
import { toTarget } from './prepare.ts';
import type { HeldOut } from './sigmoid.ts';

/** Intervals are exact at every 0.2 points of coverage. */
const QUANTILES = 1001;
/** With fewer, no held-out row lies beyond a 95% range. */
const LEAST_ROWS = 20;

export const CUT_SHORT =
  'Time ran out before the model was calibrated, so it may be too sure of itself. Raise the time limit.';

/** The model with what it needs for probabilities, intervals or scores. `warn` hears where those are unreliable. */
export function* calibrate(
  data: ModelData,
  prepared: Prepared,
  heldOut: HeldOut[],
  warn: (warning: string) => void,
): Steps<ModelData> {
  for (const { values } of heldOut) checkFinite(values);
  if (data.task === 'classify') {
    const sigmoids = yield* fitSigmoids(heldOut, data.multiclass, neutralOffsets(data, prepared.totals), warn);
    const isSkewed = data.multiclass === 'ovr' && data.classWeights && heldOut.every(hasEnoughRows);
    return { ...data, sigmoids: isSkewed ? yield* matchShares({ ...data, sigmoids }, heldOut) : sigmoids };
  }
  const [held] = heldOut;
  if (held.values.length < LEAST_ROWS) {
    const what = data.task === 'regress' ? 'prediction intervals' : 'scores';
    warn(`There are too few rows to calibrate, so the ${what} are unreliable. Train on at least ${LEAST_ROWS} rows.`);
  }
  if (data.task === 'regress') return { ...data, residuals: residualsOf(held, toTarget(prepared)) };
  // A one-class function's coefficients sum to nu × rows, so it shrinks with the rows that a fold leaves out.
  return { ...data, marks: marksOf(held, data.formulation.type === 'svdd' ? 1 : FOLDS / (FOLDS - 1)) };
}

function residualsOf({ values, targets, weights }: HeldOut, inUnits: (value: number) => number): Residuals {
  const residuals = values.map((value, k) => inUnits(targets[k]) - inUnits(value));
  const total = sum(weights);
  const meanError = sumOf(residuals, (residual, k) => (weights[k] / total) * Math.abs(residual));
  const shares = Array.from({ length: QUANTILES }, (_, k) => k / (QUANTILES - 1));
  return { quantiles: weightedQuantiles(residuals, weights, shares), meanError };
}

function marksOf({ values, weights }: HeldOut, factor: number): Float64Array {
  const marks = [false, true].flatMap((inside) => {
    const isOnSide = (_: number, k: number): boolean => values[k] >= 0 === inside;
    return [...weightedQuantiles(values.filter(isOnSide), weights.filter(isOnSide), [0.1, 0.3, 0.5, 0.7, 0.9])];
  });
  return Float64Array.from(marks, (mark) => factor * mark);
}

/** At rising shares. Each value stands at the middle of its weight, with straight lines between. Zeros for no values. */
function weightedQuantiles(values: number[], weights: number[], shares: number[]): Float64Array {
  if (values.length === 0) return new Float64Array(shares.length);
  const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
  let total = 0;
  const middles = order.map((k) => {
    total += weights[k];
    return total - weights[k] / 2;
  });
  let next = 0;
  return Float64Array.from(shares, (share) => {
    while (next < order.length && middles[next] < share * total) next++;
    if (next === 0 || next === order.length) return values[order[Math.max(0, next - 1)]];
    const [low, high] = [values[order[next - 1]], values[order[next]]];
    return Math.min(
      high,
      low + ((high - low) * (share * total - middles[next - 1])) / (middles[next] - middles[next - 1]),
    );
  });
}
