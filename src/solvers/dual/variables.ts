import type { Coefficients } from '../job.ts';
import type { TrainingRows } from '../rows.ts';
import type { Recipe } from './formulations.ts';
import type { Points } from './points.ts';
import type { DualProblem } from './problem.ts';

/** Rows of one point are compared with this many of its variables, so that a crowd of them takes linear time. */
const LOOK_BACK = 4;

/** A fit's dual problem, in which rows that are equal in every way share one variable with the sum of their bounds. */
export class Variables {
  readonly problem: DualProblem;
  private readonly training: TrainingRows;
  private readonly cost: number;
  private readonly sides: number;
  /** For each training row in turn, its one or two variables. */
  private readonly variableOf: Int32Array;

  /**
   * When `padded`, each row is a point of its own with one variable, and points outside the fit get one that is fixed
   * at 0.
   */
  constructor(recipe: Recipe, training: TrainingRows, points: Points, padded: boolean) {
    const { rows, targets, weights } = training;
    const { signs, cost } = recipe;
    const sides = signs === 'both' ? 2 : 1;
    const most = Math.max(sides * rows.length, padded ? points.rows.length : 0);
    const variableOf = new Int32Array(most);
    const point = new Uint32Array(most);
    const numbers = new Float64Array(4 * most);
    const [linear, lower, upper] = [0, 1, 2].map((subproblem) => numbers.subarray(subproblem * most));
    let count = 0;
    let hasOwnPoints = true;
    const { first, next } = listByPoint(rows, points);
    for (let at = 0; at < first.length; at++) {
      const oldest = count;
      if (padded && first[at] === 0) point[count++] = at;
      for (let k = first[at] - 1; k >= 0; k = next[k] - 1) {
        for (let side = 0; side < sides; side++) {
          const sign = signs === 'target' ? targets[k] : 1 - 2 * side;
          const term = recipe.linear(targets[k], sign, rows[k]);
          const bounds = sign > 0 ? upper : lower;
          let v = Math.max(oldest, count - LOOK_BACK);
          while (v < count && (bounds[v] === 0 || linear[v] !== term)) v++;
          if (v === count) point[count++] = at;
          linear[v] = term;
          bounds[v] += sign * cost * weights[k];
          variableOf[k * sides + side] = v;
        }
      }
      if (count !== oldest + 1) hasOwnPoints = false;
    }
    this.training = training;
    this.cost = cost;
    this.sides = sides;
    this.variableOf = variableOf;
    this.problem = {
      point: point.subarray(0, count),
      hasOwnPoints,
      linear: linear.subarray(0, count),
      lower: lower.subarray(0, count),
      upper: upper.subarray(0, count),
      start: numbers.subarray(3 * most, 3 * most + count),
      totals: recipe.totals,
      toleranceScale: recipe.toleranceScale,
    };
  }

  /** Starts from `scale` times the given coefficients, as far as the bounds allow. */
  startFrom(given: Coefficients, scale: number): void {
    const { rows } = this.training;
    const { start, lower, upper } = this.problem;
    for (let at = 0, k = 0; at < given.rows.length; at++) {
      while (k < rows.length && rows[k] < given.rows[at]) k++;
      if (rows[k] !== given.rows[at]) continue;
      const value = scale * given.values[at];
      start[this.variableOf[k * this.sides + (value < 0 ? this.sides - 1 : 0)]] += value;
    }
    for (let v = 0; v < start.length; v++) {
      if (start[v] >= upper[v] * (1 - 1e-12)) start[v] = upper[v];
      if (start[v] <= lower[v] * (1 - 1e-12)) start[v] = lower[v];
    }
  }

  /** Hands each variable's value to its rows, filling one before the next, and counts those that are full. */
  toRows(beta: Float64Array): { coefficients: Coefficients; bounded: number } {
    const { sides, variableOf, training } = this;
    const { lower, upper } = this.problem;
    const left = beta.slice();
    const rows = new Int32Array(training.rows.length);
    const values = new Float64Array(rows.length);
    let count = 0;
    let bounded = 0;
    for (let k = 0; k < rows.length; k++) {
      const bound = this.cost * training.weights[k];
      let value = 0;
      for (let side = 0; side < sides; side++) {
        const v = variableOf[k * sides + side];
        if (Math.abs(left[v]) <= 1e-13 * Math.abs(beta[v])) continue;
        const full = beta[v] === lower[v] || beta[v] === upper[v];
        const subproblem = Math.sign(beta[v]) * (full ? bound : Math.min(bound, Math.abs(left[v])));
        if (!full) left[v] -= subproblem;
        value += subproblem;
      }
      if (value === 0) continue;
      if (Math.abs(value) === bound) bounded++;
      rows[count] = training.rows[k];
      values[count++] = value;
    }
    return { coefficients: { rows: rows.slice(0, count), values: values.slice(0, count) }, bounded };
  }
}

/** Linked lists of each point's places in `rows`, counted from 1 so that 0 ends a list. */
function listByPoint(rows: Int32Array, points: Points): { first: Int32Array; next: Int32Array } {
  const first = new Int32Array(points.rows.length);
  const next = new Int32Array(rows.length);
  for (let k = rows.length - 1; k >= 0; k--) {
    const point = points.of(rows[k]);
    next[k] = first[point];
    first[point] = k + 1;
  }
  return { first, next };
}
