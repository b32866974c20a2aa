import type { Steps } from '../core/steps.ts';
import type { ModelData } from '../model/model-data.ts';
import { FOLDS } from './calibration-folds.ts';
import { fitSigmoids, hasEnoughRows, matchShares, neutralOffsets } from './class-calibration.ts';
import { checkFinite } from './functions.ts';
import type { Prepared } from './prepare.ts';
import { toTarget } from './prepare.ts';
import { residualsOf, weightedQuantiles } from './residuals.ts';
import type { Settings } from './settings.ts';
import type { HeldOut } from './sigmoid.ts';
import { classThreshold, labelThreshold } from './threshold.ts';

/** With fewer, no held-out row lies beyond a 95% range. */
const LEAST_ROWS = 20;

export const CUT_SHORT =
  'Time ran out before the model was calibrated, so it may be too sure of itself. Raise the time limit.';

/** The model with its calibration and its threshold, where those were asked for. */
export function* learnFromFolds(
  plain: ModelData,
  prepared: Prepared,
  { probability, threshold }: Settings,
  heldOut: HeldOut[],
  { warnings, notes }: { warnings: string[]; notes: string[] },
): Steps<ModelData> {
  for (const { values } of heldOut) checkFinite(values);
  const warn = (warning: string): void => void warnings.push(warning);
  const data = probability || typeof threshold === 'number' ? yield* calibrate(plain, prepared, heldOut, warn) : plain;
  // A calibrated model gives a row the labels that it more likely has than not.
  if (data.task === 'multi-label') return { ...data, threshold: labelThreshold(data, threshold ?? 0.5, heldOut, warn) };
  if (data.task !== 'classify' || threshold === undefined) return data;
  return { ...data, threshold: classThreshold(data, threshold, heldOut[0], (note) => notes.push(note)) };
}

/** The model with what it needs for probabilities, intervals or scores. `warn` hears where those are unreliable. */
function* calibrate(
  data: ModelData,
  prepared: Prepared,
  heldOut: HeldOut[],
  warn: (warning: string) => void,
): Steps<ModelData> {
  if (data.task === 'multi-label')
    return { ...data, sigmoids: yield* fitSigmoids(heldOut, 'ovr', new Float64Array(heldOut.length), warn) };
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

function marksOf({ values, weights }: HeldOut, factor: number): Float64Array {
  const marks = [false, true].flatMap((inside) => {
    const isOnSide = (_: number, k: number): boolean => values[k] >= 0 === inside;
    return [...weightedQuantiles(values.filter(isOnSide), weights.filter(isOnSide), [0.1, 0.3, 0.5, 0.7, 0.9])];
  });
  return Float64Array.from(marks, (mark) => factor * mark);
}
