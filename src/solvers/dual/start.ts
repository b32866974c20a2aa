import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Changes, KernelMatrix } from '../../kernels/matrix.ts';
import type { Coefficients, Fit, FitResult } from '../job.ts';
import type { TrainingRows } from '../rows.ts';
import type { Recipe } from './formulations.ts';
import { NEGLIGIBLE } from './rounding-error.ts';
import type { State } from './state.ts';

/** What a fit leaves for a later one to start from. */
export interface Solution {
  coefficients: Coefficients;
  cost: number;
  bounded: number;
  result?: FitResult;
  /** `values` = `matrix` × `of`, by point. */
  sums?: { matrix: KernelMatrix; values: Float64Array; of: Float64Array };
}

/** When no coefficient has reached its bound, a higher cost has the very same solution. */
export function isSameSolution(earlier: Solution, before: Fit, fit: Fit): boolean {
  const sameRows =
    before.heldOut === fit.heldOut && before.positive === fit.positive && before.classWeights === fit.classWeights;
  const isHigher =
    before.formulation.type === 'c-svc' && fit.formulation.type === 'c-svc' && fit.formulation.cost >= earlier.cost;
  return sameRows && isHigher && earlier.bounded === 0 && earlier.result?.stop === 'converged';
}

/** What to multiply earlier coefficients by. Those at their bound should follow it when the cost changes. */
export function startScale(
  given: Coefficients,
  earlier: Solution | undefined,
  recipe: Recipe,
  training: TrainingRows,
): number {
  if (!earlier && recipe.totals[0] !== 0) {
    return recipe.totals[0] / (given.values.reduce((sum, value) => sum + Math.max(0, value), 0) || 1);
  }
  const { cost, bounded } = earlier ?? guessCost(given, training);
  const ratio = recipe.cost / cost;
  if (!(ratio > 0 && ratio < Infinity)) return 1;
  return bounded > 0.1 * given.values.length || recipe.totals.length === 2 ? ratio : 1;
}

/** An earlier model's cost is its largest coefficient for a unit of weight, if any is at its bound. */
function guessCost(given: Coefficients, { rows, weights }: TrainingRows): { cost: number; bounded: number } {
  let k = 0;
  const sizes = given.values.map((value, at) => {
    while (k < rows.length && rows[k] < given.rows[at]) k++;
    return rows[k] === given.rows[at] ? Math.abs(value) / weights[k] : 0;
  });
  const cost = sizes.reduce((most, size) => Math.max(most, size), 0);
  return { cost, bounded: sizes.filter((size) => size > cost * (1 - 1e-9)).length };
}

/** Brings the sums up to the state's start, by way of an earlier fit's where possible. */
export function* startSums(
  arena: Arena,
  state: State,
  earlier: Solution | undefined,
  scale: number,
  tolerance: number,
): Steps<true> {
  yield* state.matrix.addProduct(startChanges(arena, state, earlier, scale), state.sums, {
    negligible: NEGLIGIBLE * tolerance,
  });
  return true;
}

/** Sets the sums to those that are known, and gives the coefficients that they lack. */
function startChanges(arena: Arena, state: State, earlier: Solution | undefined, scale: number): Changes {
  const amounts = state.pointCoefficients(arena);
  const points = arena.array(Uint32Array, amounts.length);
  const known = earlier?.sums?.matrix === state.matrix ? earlier.sums : undefined;
  let count = 0;
  for (let point = 0; point < amounts.length; point++) {
    const amount = amounts[point] - (known ? scale * known.of[point] : 0);
    if (known) state.sums[point] = scale * known.values[point];
    if (Math.abs(amount) <= 1e-15 * Math.abs(amounts[point])) continue;
    points[count] = point;
    amounts[count++] = amount;
  }
  return { points: points.subarray(0, count), amounts, likely: new Uint8Array(count).fill(1) };
}
