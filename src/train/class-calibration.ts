import type { Steps } from '../core/steps.ts';
import type { Multiclass, Sigmoids } from '../model/model-data.ts';
import { FOLDS } from './calibration-folds.ts';
import { fitSigmoid, type HeldOut, type Sigmoid } from './sigmoid.ts';

const LEAST_SLOPE = 0.01;
/** A pair of classes that barely overlap says little about its sigmoid. The other pairs' counts as this much evidence. */
const PRIOR_EVIDENCE = 2;
/** The prior is a sigmoid through 0. One with a larger offset is of another kind, and a pull would move its boundary. */
const USUAL_OFFSET = 3;

/** A rising sigmoid for each decision function. */
export function* fitSigmoids(
  heldOut: HeldOut[],
  multiclass: Multiclass,
  warn: (warning: string) => void,
): Steps<Sigmoids> {
  const fitted: (Sigmoid | undefined)[] = [];
  for (const held of heldOut) {
    const positives = held.targets.filter((target) => target > 0).length;
    fitted.push(Math.min(positives, held.targets.length - positives) < FOLDS ? undefined : fitSigmoid(held));
    yield;
  }
  const rising = fitted.flatMap((sigmoid) => (sigmoid && sigmoid.slope > 0 ? [sigmoid.slope] : []));
  const usualSlope = rising.sort((a, b) => a - b)[rising.length >> 1];
  const hasPrior = multiclass === 'ovo' && rising.length >= 3;
  // Where the folds cannot be trusted, a rising sigmoid with no offset keeps the labels and the order of the values.
  const slopes = new Float64Array(heldOut.length).fill(1);
  const offsets = new Float64Array(heldOut.length);
  for (const [f, sigmoid] of fitted.entries()) {
    if (!sigmoid) continue;
    if (sigmoid.slope > 0) {
      const isUsual = hasPrior && Math.abs(sigmoid.offset) <= USUAL_OFFSET;
      const trust = isUsual ? sigmoid.evidence / (sigmoid.evidence + PRIOR_EVIDENCE) : 1;
      slopes[f] = trust * sigmoid.slope + (1 - trust) * usualSlope;
      offsets[f] = trust * sigmoid.offset;
    } else {
      slopes[f] = Math.max(LEAST_SLOPE, fitSigmoid(heldOut[f], false).slope);
    }
  }
  const tooFew = fitted.filter((sigmoid) => !sigmoid).length;
  warnOfRoughSigmoids(tooFew, fitted.length - tooFew - rising.length, fitted.length, warn);
  return { slopes, offsets };
}

function warnOfRoughSigmoids(tooFew: number, falling: number, all: number, warn: (warning: string) => void): void {
  const rough = (count: number): string =>
    `so the probabilities${all > 1 ? ` from ${count} of ${all} decision functions` : ''} are a rough guess`;
  if (tooFew > 0) warn(`There are too few rows to calibrate, ${rough(tooFew)}. Give each class ${FOLDS} rows or more.`);
  if (falling > 0) {
    warn(`Held-out rows were predicted no better than by chance, ${rough(falling)}. Add rows, or tune the model.`);
  }
}
