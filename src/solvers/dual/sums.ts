// Computing the sums Kβ afresh, and finding those that are most likely to be off.
import type { Steps } from '../../core/steps.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import type { Changes, KernelMatrix } from '../../kernels/matrix.ts';
import type { Precisions } from './precisions.ts';

/** How many large coefficients have their terms checked. One that stands for many equal rows can outweigh all others. */
const HEAVY = 16;

/** The coefficients that are not 0, of the given points or else of all. */
export function supportOf(arena: Arena, coefficients: Float64Array, among?: Uint32Array): Changes {
  const most = among?.length ?? coefficients.length;
  const [points, amounts] = [arena.array(Uint32Array, most), arena.array(Float64Array, padded(most))];
  let count = 0;
  for (let k = 0; k < most; k++) {
    points[count] = among ? among[k] : k;
    amounts[count] = coefficients[points[count]];
    if (amounts[count] !== 0) count++;
  }
  return { points: points.subarray(0, count), amounts };
}

/** Sets the targets' sums to K × support, leaving out no more than `allowed` of each. */
export function recompute(
  matrix: KernelMatrix,
  support: Changes,
  sums: Float64Array,
  targets: Uint32Array,
  allowed: number,
): Steps<void> {
  for (let k = 0; k < targets.length; k++) sums[targets[k]] = 0;
  return matrix.addProduct(support, sums, { targets, negligible: allowed / (support.points.length + 1) });
}

/**
 * About `size` of the targets, among which the largest error of a sum is likely to be: those with the largest norms, and
 * those where the terms of the largest coefficients are furthest off.
 */
export function* suspects(
  arena: Arena,
  { current, exact }: Precisions,
  targets: Uint32Array,
  coefficients: Float64Array,
  size: number,
): Steps<Uint32Array> {
  if (targets.length <= size) return targets;
  const { points, amounts } = supportOf(arena, coefficients, peaks(coefficients, HEAVY).sort());
  const errors = arena.zeros(Float64Array, padded(exact.size));
  yield* current.addProduct({ points, amounts }, errors, { targets });
  amounts.set(amounts.map((amount) => -amount));
  yield* exact.addProduct({ points, amounts }, errors, { targets });
  const sizes = [exact.norms(targets), new Float64Array(targets).map((point) => errors[point])];
  const places = new Set(sizes.flatMap((values) => [...peaks(values, size / 2)]));
  return arena.copy(
    Uint32Array,
    Array.from(places, (place) => targets[place]),
  );
}

/** The place of the largest size in each of `runs` interleaved runs of the values. */
function peaks(values: Float64Array, runs: number): Uint32Array {
  const places = new Uint32Array(Math.min(runs, values.length)).map((_, run) => run);
  for (let k = runs; k < values.length; k++) {
    if (Math.abs(values[k]) > Math.abs(values[places[k % runs]])) places[k % runs] = k;
  }
  return places;
}
