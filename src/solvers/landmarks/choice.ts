// Which rows become landmarks.
import type { Random } from '../../core/random.ts';
import type { Terms } from '../primal/terms.ts';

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
export function addLandmarks(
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

/** Landmarks for all functions of a model with many classes: each class has its share by rows, and at least one. */
export function landmarksByClass(y: Float64Array, weights: Float64Array | undefined, count: number, random: Random) {
  const appeals = weights?.slice() ?? new Float64Array(y.length).fill(1);
  const firsts = new Map<number, number>();
  for (let row = 0; row < y.length; row++) if (appeals[row] > 0 && !firsts.has(y[row])) firsts.set(y[row], row);
  const taken = [...firsts.values()].slice(0, count);
  for (const row of taken) appeals[row] = 0;
  return new Set([...taken, ...draw(appeals, count - taken.length, random)]);
}
