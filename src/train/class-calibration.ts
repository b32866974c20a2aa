import { sumOf } from '../core/statistics.ts';
import type { Steps } from '../core/steps.ts';
import type { ClassifierData, Multiclass, Sigmoids } from '../model/model-data.ts';
import { classProbabilities, contestsOf, type Voting } from '../model/voting.ts';
import { FOLDS } from './calibration-folds.ts';
import { sidesOf } from './classes.ts';
import { fitSigmoid, type HeldOut, type Sigmoid } from './sigmoid.ts';

const LEAST_SLOPE = 0.01;
/** A pair of classes that barely overlap says little about its sigmoid. The other pairs' counts as this much evidence. */
const PRIOR_EVIDENCE = 2;
/** The prior has the neutral offset. A pull would move the boundary of a sigmoid that is further from it. */
const USUAL_OFFSET = 3;
const MATCHING_ROUNDS = 10;

/**
 * For each decision function, the offset at which its sigmoid keeps the function's own boundary. There the two sides'
 * weight × probability are equal, so it is the logarithm of the ratio of their class weights, and 0 without any.
 */
export function neutralOffsets({ classes, multiclass, classWeights }: ClassifierData, totals: number[]): Float64Array {
  const costs = totals.map((total, number) => total * (classWeights?.[number] ?? 1));
  return Float64Array.from(contestsOf(classes.length, multiclass), (contest) => {
    const [rows, weighted] = [sidesOf(contest, totals), sidesOf(contest, costs)];
    return Math.log(weighted[0] / rows[0]) - Math.log(weighted[1] / rows[1]);
  });
}

/** A rising sigmoid for each decision function. */
export function* fitSigmoids(
  heldOut: HeldOut[],
  multiclass: Multiclass,
  neutral: Float64Array,
  warn: (warning: string) => void,
): Steps<Sigmoids> {
  const fitted: (Sigmoid | undefined)[] = [];
  for (const held of heldOut) {
    fitted.push(hasEnoughRows(held) ? fitSigmoid(held) : undefined);
    yield;
  }
  const rising = fitted.flatMap((sigmoid) => (sigmoid && sigmoid.slope > 0 ? [sigmoid.slope] : []));
  const usualSlope = rising.sort((a, b) => a - b)[rising.length >> 1];
  const hasPrior = multiclass === 'ovo' && rising.length >= 3;
  // Where the folds cannot be trusted, a rising sigmoid with the neutral offset keeps the labels.
  const slopes = new Float64Array(heldOut.length).fill(1);
  const offsets = neutral.slice();
  for (const [f, sigmoid] of fitted.entries()) {
    if (!sigmoid) continue;
    if (sigmoid.slope > 0) {
      const isUsual = hasPrior && Math.abs(sigmoid.offset - neutral[f]) <= USUAL_OFFSET;
      const trust = isUsual ? sigmoid.evidence / (sigmoid.evidence + PRIOR_EVIDENCE) : 1;
      slopes[f] = trust * sigmoid.slope + (1 - trust) * usualSlope;
      offsets[f] = trust * sigmoid.offset + (1 - trust) * neutral[f];
    } else {
      slopes[f] = Math.max(LEAST_SLOPE, fitSigmoid(heldOut[f], neutral[f]).slope);
    }
  }
  const tooFew = fitted.filter((sigmoid) => !sigmoid).length;
  warnOfRoughSigmoids(tooFew, fitted.length - tooFew - rising.length, fitted.length, warn);
  return { slopes, offsets };
}

/** Whether each side has enough held-out rows to fit a sigmoid to. */
export function hasEnoughRows({ targets }: HeldOut): boolean {
  const positives = targets.filter((target) => target > 0).length;
  return Math.min(positives, targets.length - positives) >= FOLDS;
}

/**
 * One against the rest divides the sigmoids by their sum, and class weights bend the functions so that this favours
 * the heavy classes. The offsets are moved until each class's mean probability on the held-out rows is its share there.
 */
export function* matchShares(voting: Voting & { sigmoids: Sigmoids }, heldOut: HeldOut[]): Steps<Sigmoids> {
  const { slopes, offsets } = voting.sigmoids;
  const [{ weights }, count] = [heldOut[0], heldOut.length];
  const values = new Float64Array(weights.length * count).map(
    (_, at) => heldOut[at % count].values[Math.floor(at / count)],
  );
  const shares = heldOut.map(({ targets }) => sumOf(targets, (target, row) => (target > 0 ? weights[row] : 0)));
  const sigmoids = { slopes, offsets: offsets.slice() };
  for (let round = 0; round < MATCHING_ROUNDS; round++) {
    const probabilities = classProbabilities({ ...voting, sigmoids }, values);
    for (const [k, share] of shares.entries()) {
      sigmoids.offsets[k] += Math.log(share / sumOf(weights, (weight, row) => weight * probabilities[row * count + k]));
    }
    yield;
  }
  return sigmoids;
}

function warnOfRoughSigmoids(tooFew: number, falling: number, all: number, warn: (warning: string) => void): void {
  const rough = (count: number): string =>
    `so the probabilities${all > 1 ? ` from ${count} of ${all} decision functions` : ''} are a rough guess`;
  if (tooFew > 0) warn(`There are too few rows to calibrate, ${rough(tooFew)}. Give each class ${FOLDS} rows or more.`);
  if (falling > 0) {
    warn(`Held-out rows were predicted no better than by chance, ${rough(falling)}. Add rows, or tune the model.`);
  }
}
