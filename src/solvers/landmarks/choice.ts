// Which rows become landmarks.

import type { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { sequence } from '../../data/features.ts';
import { padded } from '../../engine/memory/arena.ts';
import type { Blocks } from '../../kernels/evaluation/blocks.ts';
import type { Terms } from '../primal/terms.ts';
import type { Labels } from '../rows.ts';
import { type LandmarkProblem, solveLandmarks } from './solve.ts';

const PILOT_SHARE = 0.25;
const SLAB = 128;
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

/**
 * Landmarks for all functions of a model with many classes. The pilot is the nearest-neighbour rule on a few rows, among
 * them one of each class. The rest are drawn where it errs or nearly does.
 */
export function* chooseForClasses(
  blocks: Blocks,
  { y, weights }: Labels,
  count: number,
  random: Random,
): Steps<Set<number>> {
  const appeals = weights?.slice() ?? new Float64Array(y.length).fill(1);
  const firsts = new Map<number, number>();
  for (let row = 0; row < y.length; row++) if (appeals[row] > 0 && !firsts.has(y[row])) firsts.set(y[row], row);
  const taken = [...firsts.values()].slice(0, count);
  const takeUpTo = (total: number): void => {
    for (const row of taken) appeals[row] = 0;
    taken.push(...draw(appeals, total - taken.length, random));
  };
  takeUpTo(Math.ceil(PILOT_SHARE * count));
  yield* blocks.pool.traced('nearest-neighbour pilot', y.length, weighByDoubt(blocks, y, taken, appeals));
  takeUpTo(count);
  return new Set(taken);
}

/** Multiplies each row's appeal by a number that nears 1 as a pilot row of another class gets as near as one of its own. */
function* weighByDoubt(blocks: Blocks, y: Float64Array, pilots: number[], appeals: Float64Array): Steps<void> {
  const arena = blocks.pool.engine.arena();
  try {
    const [rows, points] = [arena.copy(Uint32Array, sequence(y.length)), arena.copy(Uint32Array, pilots)];
    const own = yield* blocks.diagonal(arena, points);
    const diagonal = yield* blocks.diagonal(arena, rows);
    const values = Array.from({ length: SLAB }, () => arena.array(Float64Array, padded(pilots.length)));
    const targets = arena.copy(
      Uint32Array,
      values.map(({ byteOffset }) => byteOffset),
    );
    const classes = Float64Array.from(pilots, (row) => y[row]);
    for (let first = 0; first < y.length; first += SLAB) {
      const some = rows.subarray(first, first + SLAB);
      yield* blocks.store(points, some, targets);
      some.forEach((row, k) => {
        appeals[row] *= doubt(values[k], own, classes, diagonal[row], y[row]) + LEAST_APPEAL;
      });
      // When time is up, the other rows keep their weights.
      if (yield) return;
    }
  } finally {
    arena.release();
  }
}

/**
 * From the squared distances in the kernel's space, K(x, x) + K(z, z) − 2 K(x, z), to the nearest pilot row of each
 * side.
 */
function doubt(values: Float64Array, own: Float64Array, classes: Float64Array, itself: number, label: number): number {
  let [friend, rival] = [Infinity, Infinity];
  for (let k = 0; k < classes.length; k++) {
    const distance = itself + own[k] - 2 * values[k];
    if (classes[k] === label) friend = Math.min(friend, distance);
    else rival = Math.min(rival, distance);
  }
  return friend < rival ? Math.max(0, friend / rival) ** 8 : 1;
}
