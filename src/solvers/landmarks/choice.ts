// Which rows become landmarks.
import type { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import type { Terms } from '../primal/terms.ts';
import { type LandmarkProblem, solveLandmarks } from './solve.ts';

const PILOT_SHARE = 0.25;
/** The appeal of a row without loss, beside 1 for a row with a large one. */
const LEAST_APPEAL = 1e-3;

/** The positions of `count` items, or of all that have any appeal, drawn without replacement by their appeal. */
function draw(appeals: Float64Array, count: number, random: Random): number[] {
  // Each item waits for an exponential time at its own rate, and the first to arrive are taken.
  const waits = appeals.map((appeal) => (appeal > 0 ? -Math.log(1 - random.uniform()) / appeal : Infinity));
  const last = waits.toSorted()[Math.min(count, waits.length) - 1];
  const drawn: number[] = [];
  for (let k = 0; k < waits.length && drawn.length < count; k++) {
    if (waits[k] <= last && waits[k] < Infinity) drawn.push(k);
  }
  return drawn;
}

/** `taken`, then more of the terms' rows up to `count` in all, each drawn by the appeal of its terms. */
function addLandmarks(
  taken: Int32Array,
  count: number,
  { rows, costs }: Terms,
  appealOf: (term: number) => number,
  random: Random,
): Int32Array {
  const appeals = new Float64Array((rows.at(-1) ?? -1) + 1);
  for (let term = 0; term < rows.length; term++) appeals[rows[term]] += Math.abs(costs[term]) * appealOf(term);
  for (const row of taken) appeals[row] = 0;
  return Int32Array.from([...taken, ...draw(appeals, count - taken.length, random)]);
}

/**
 * Fits a pilot model on a few landmarks drawn blindly, then draws the rest where it has a loss, which is where the
 * support vectors are. Gives the problem on all of them, starting from the pilot.
 */
export function* chooseByPilot(
  open: (landmarks: Int32Array) => LandmarkProblem,
  terms: Terms,
  count: number,
  random: Random,
): Steps<LandmarkProblem> {
  const pilot = open(addLandmarks(new Int32Array(), Math.ceil(PILOT_SHARE * count), terms, () => 1, random));
  yield* solveLandmarks(pilot, true);
  if (pilot.monitor.stop) return pilot;
  terms.advance(pilot.loss, 0);
  const appeal = (term: number): number => Math.min(terms.shares[term] / pilot.scale, 1) + LEAST_APPEAL;
  const landmarks = addLandmarks(pilot.design.landmarks, count, terms, appeal, random);
  terms.shares.fill(0);
  const problem = open(landmarks);
  problem.weights.set(pilot.weights.subarray(0, pilot.design.biasAt));
  problem.weights[problem.design.biasAt] = pilot.weights[pilot.design.biasAt];
  return problem;
}

/** Landmarks for all functions of a model with many classes: each class has its share by rows, and at least one. */
export function landmarksByClass(
  y: Float64Array,
  weights: Float64Array | undefined,
  count: number,
  random: Random,
): Set<number> {
  const appeals = weights?.slice() ?? new Float64Array(y.length).fill(1);
  const firsts = new Map<number, number>();
  for (let row = 0; row < y.length; row++) if (appeals[row] > 0 && !firsts.has(y[row])) firsts.set(y[row], row);
  const taken = [...firsts.values()].slice(0, count);
  for (const row of taken) appeals[row] = 0;
  return new Set([...taken, ...draw(appeals, count - taken.length, random)]);
}
