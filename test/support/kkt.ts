// The judge of a solution: its KKT gap, feasibility and objective, recomputed in float64 with no code from src.
import type { Features, Matrix } from '../../src/data/features.ts';
import type { Kernel } from '../../src/kernels/kernel.ts';
import type { DecisionFunctions } from '../../src/model/model-data.ts';
import type { FitResult, Formulation, Loss } from '../../src/solvers/job.ts';
import { countRows, diagonal, forEachEntry, kernelRows } from './plain-kernels.ts';

/** What was asked of the solver. Rows are as the kernel saw them, after any scaling. */
export interface Problem {
  x: Features;
  /** Labels, whose sorted order numbers the classes, or regression targets. One-class formulations need none. */
  y?: ArrayLike<number | string | boolean>;
  formulation: Formulation;
  weights?: ArrayLike<number>;
  /** In the classes' sorted order. */
  classWeights?: readonly number[];
  /** One against one, when absent. */
  multiclass?: 'ovo' | 'ovr';
}

/** The worst of a model's decision functions, and the sum of their objectives. */
export interface Verdict {
  /** The largest violation by a pair of variables, which is what LIBSVM compares with its tolerance. */
  gap: number;
  /** How far the bias lies from the values that the KKT conditions allow, in the units of `gap`. */
  biasError: number;
  /** The largest breach of a bound or an equality, relative to its size. Rounding alone gives under 1e-9. */
  infeasibility: number;
  /** The dual objective in LIBSVM's sign and scale. SVDD's is αᵀKα − Σ αᵢKᵢᵢ with Σ αᵢ = 1. */
  objective: number;
}

/** One row's part in one decision function. `sum` is Σⱼ βⱼ K(row, j). */
interface Variable {
  row: number;
  target: number;
  weight: number;
  beta: number;
  sum: number;
}

/** Rows that take part in one decision function, with their targets: ±1 in classification. */
type Members = Pick<Variable, 'row' | 'target' | 'weight'>[];

/** A coefficient this near a bound, relative to the bound, is on it: the rest is rounding. */
const ON_BOUND = 1e-11;

const total = <T>(items: T[], term: (item: T) => number): number => items.reduce((sum, item) => sum + term(item), 0);

function membersOf({ x, y, formulation, weights, classWeights, multiclass }: Problem): Members[] {
  const rows = Array.from({ length: countRows(x) }, (_, row) => row);
  if (!formulation.type.endsWith('svc')) {
    return [rows.map((row) => ({ row, target: Number(y?.[row] ?? 0), weight: weights?.[row] ?? 1 }))];
  }
  const labels = Array.from(y ?? []);
  const classes = [...new Set(labels)].sort((a, b) => (a < b ? -1 : 1));
  const classOf = labels.map((label) => classes.indexOf(label));
  const against = (positive: number, taking: number[]): Members =>
    taking.map((row) => ({
      row,
      target: classOf[row] === positive ? 1 : -1,
      weight: (weights?.[row] ?? 1) * (classWeights?.[classOf[row]] ?? 1),
    }));
  if (multiclass === 'ovr' && classes.length > 2) return classes.map((_, positive) => against(positive, rows));
  const pairs = classes.flatMap((_, i) => classes.slice(i + 1).map((_, k) => [i, i + 1 + k]));
  return pairs.map((pair) =>
    against(
      pair[1],
      rows.filter((row) => pair.includes(classOf[row])),
    ),
  );
}

function supportOf(functions: DecisionFunctions): NonNullable<DecisionFunctions['support']> {
  if (!functions.support) throw new Error('The model has no dual solution to judge: use primalObjective.');
  return functions.support;
}

/**
 * Σⱼ βⱼ K(row, j) for each function and each row in it, as rows × functions. This is all the heavy work, so threads
 * can share it: each takes one of `parts`, and the results add up.
 */
export function kernelSums(problem: Problem, functions: DecisionFunctions, part = 0, parts = 1): Float64Array {
  const { rows: support, coefficients } = supportOf(functions);
  const { offsets, indices, values } = coefficients;
  const count = functions.bias.length;
  const functionsOf = Array.from({ length: countRows(problem.x) }, (): number[] => []);
  for (const [f, members] of membersOf(problem).entries()) for (const { row } of members) functionsOf[row].push(f);
  const kernelRow = kernelRows(functions.kernel, problem.x, support);
  const kernelValues = new Float64Array(support.length);
  const sums = new Float64Array(functionsOf.length * count);
  for (let row = part; row < functionsOf.length; row += parts) {
    kernelRow(row, kernelValues);
    for (const f of functionsOf[row]) {
      let sum = 0;
      for (let at = offsets[f], end = offsets[f + 1]; at < end; at++) sum += values[at] * kernelValues[indices[at]];
      sums[row * count + f] = sum;
    }
  }
  return sums;
}

/** Variables under one equality constraint. At the optimum, the bias lies from `floor` up to `ceiling`. */
class Group {
  floor = -Infinity;
  ceiling = Infinity;
  breach = 0;

  /** A coefficient in [low, high], and the bias that would put its row on the margin. */
  add(beta: number, low: number, high: number, bias: number): void {
    const size = Number.isFinite(high - low) ? high - low : 0;
    this.breach = Math.max(this.breach, Math.max(low - beta, beta - high) / (size || 1));
    if (beta < high - ON_BOUND * size) this.floor = Math.max(this.floor, bias);
    if (beta > low + ON_BOUND * size) this.ceiling = Math.min(this.ceiling, bias);
  }

  get gap(): number {
    return Math.max(0, this.floor - this.ceiling);
  }

  verdict(bias: number, equalityError: number, objective: number): Verdict {
    const biasError = Math.max(0, this.floor - bias, bias - this.ceiling);
    return { gap: this.gap, biasError, infeasibility: Math.max(this.breach, equalityError), objective };
  }
}

const halfNorm = (variables: Variable[]): number => total(variables, ({ beta, sum }) => beta * sum) / 2;
const totalSize = (variables: Variable[]): number => total(variables, ({ beta }) => Math.abs(beta));
const totalWeight = (variables: Variable[]): number => total(variables, ({ weight }) => weight);
const imbalance = (variables: Variable[]): number =>
  Math.abs(total(variables, ({ beta }) => beta)) / (totalSize(variables) || 1);

function classGroup(variables: Variable[], cost: number): Group {
  const group = new Group();
  for (const { beta, target, weight, sum } of variables) {
    const bound = weight && target * cost * weight;
    group.add(beta, Math.min(0, bound), Math.max(0, bound), target - sum);
  }
  return group;
}

function judgeClasses(variables: Variable[], bias: number, cost: number): Verdict {
  return classGroup(variables, cost).verdict(bias, imbalance(variables), halfNorm(variables) - totalSize(variables));
}

/** The stored coefficients are α / r with Σ α = ν Σ weights, which gives the margin r. LIBSVM's gap is that of α. */
function judgeNuClasses(variables: Variable[], bias: number, nu: number): Verdict {
  const margin = (nu * totalWeight(variables)) / totalSize(variables);
  const ofSign = (sign: number) => variables.filter(({ target }) => target === sign);
  const gap = Math.max(classGroup(ofSign(1), 1 / margin).gap, classGroup(ofSign(-1), 1 / margin).gap);
  const { biasError, infeasibility } = judgeClasses(variables, bias, 1 / margin);
  return { gap: gap * margin, biasError: biasError * margin, infeasibility, objective: halfNorm(variables) };
}

/** β = α − α*, where α pulls up the rows above the tube and α* pulls down those below it. */
function judgeTube(variables: Variable[], bias: number, cost: number, epsilon: number): Verdict {
  const group = new Group();
  for (const { beta, target, weight, sum } of variables) {
    group.add(Math.max(beta, 0), 0, cost * weight, target - sum - epsilon);
    group.add(Math.min(beta, 0), -cost * weight, 0, target - sum + epsilon);
  }
  const linear = epsilon * totalSize(variables) - total(variables, ({ beta, target }) => beta * target);
  return group.verdict(bias, imbalance(variables), halfNorm(variables) + linear);
}

function judgeNuTube(variables: Variable[], bias: number, cost: number, nu: number): Verdict {
  const noTube = judgeTube(variables, bias, cost, 0);
  const spent = totalSize(variables) / (cost * nu * totalWeight(variables));
  // Some row has both α and α* above zero, which β does not show. That is optimal only with no tube.
  if (spent < 1 - 1e-9) return noTube;
  const [above, below] = [new Group(), new Group()];
  for (const { beta, target, weight, sum } of variables) {
    above.add(Math.max(beta, 0), 0, cost * weight, target - sum);
    below.add(Math.min(beta, 0), -cost * weight, 0, target - sum);
  }
  return {
    gap: Math.max(above.gap, below.gap),
    biasError: Math.max(0, (above.floor + below.floor) / 2 - bias, bias - (above.ceiling + below.ceiling) / 2),
    infeasibility: Math.max(noTube.infeasibility, spent - 1),
    objective: noTube.objective,
  };
}

/** 0 ≤ βᵢ ≤ weightᵢ × size / (ν Σ weights) and Σ β = size. A row is on the boundary where sum + bias = level. */
function judgeSupport(variables: Variable[], bias: number, nu: number, size: number, level: (row: number) => number) {
  const group = new Group();
  const share = size / (nu * totalWeight(variables));
  for (const { row, beta, weight, sum } of variables) group.add(beta, 0, weight * share, level(row) - sum);
  const objective = halfNorm(variables) - total(variables, ({ row, beta }) => beta * level(row));
  return group.verdict(bias, Math.abs(totalSize(variables) / size - 1), objective);
}

function judgeFunction({ x, formulation }: Problem, kernel: Kernel, variables: Variable[], bias: number): Verdict {
  switch (formulation.type) {
    case 'c-svc':
      return judgeClasses(variables, bias, formulation.cost);
    case 'nu-svc':
      return judgeNuClasses(variables, bias, formulation.nu);
    case 'epsilon-svr':
      return judgeTube(variables, bias, formulation.cost, formulation.epsilon);
    case 'nu-svr':
      return judgeNuTube(variables, bias, formulation.cost, formulation.nu);
    case 'one-class':
      return judgeSupport(variables, bias, formulation.nu, formulation.nu * totalWeight(variables), () => 0);
    case 'svdd': {
      const verdict = judgeSupport(variables, bias, formulation.nu, 2, (row) => diagonal(kernel, x, row));
      return { ...verdict, objective: verdict.objective / 2 };
    }
  }
}

/**
 * Judges a model's decision functions, over all rows. A NaN anywhere comes out as NaN, which fails any comparison.
 * @example
 * const { gap } = judge({ x, y, formulation: { type: 'c-svc', cost: 1 } }, model.data.functions);
 */
export function judge(problem: Problem, functions: DecisionFunctions, sums = kernelSums(problem, functions)): Verdict {
  const { rows, coefficients } = supportOf(functions);
  const count = functions.bias.length;
  const groups = membersOf(problem);
  if (groups.length !== count) throw new Error(`The problem has ${groups.length} functions and the model ${count}.`);
  const verdicts = groups.map((members, f) => {
    const betas = new Map<number, number>();
    forEachEntry(coefficients, f, (column, value) => value !== 0 && betas.set(rows[column], value));
    const variables = members.map(({ row, target, weight }) => {
      return { row, target, weight, beta: betas.get(row) ?? 0, sum: sums[row * count + f] };
    });
    const strays = betas.size - variables.filter(({ beta }) => beta !== 0).length;
    if (strays > 0) throw new Error(`Function ${f} has ${strays} coefficients on rows outside its classes.`);
    return judgeFunction(problem, functions.kernel, variables, functions.bias[f]);
  });
  const worst = (key: keyof Verdict) => verdicts.reduce((most, verdict) => Math.max(most, verdict[key]), 0);
  return {
    gap: worst('gap'),
    biasError: worst('biasError'),
    infeasibility: worst('infeasibility'),
    objective: total(verdicts, ({ objective }) => objective),
  };
}

/** Judges one result of a solver. With classes, the later of two labels is positive; weight 0 leaves a row out. */
export function judgeFit(problem: Problem, kernel: Kernel, fit: Pick<FitResult, 'coefficients' | 'bias'>): Verdict {
  if (!fit.coefficients) throw new Error('The fit has no dual solution to judge.');
  const { rows, values } = fit.coefficients;
  const indices = rows.map((_, k) => k);
  const coefficients = { values, indices, offsets: Int32Array.of(0, rows.length), rows: 1, columns: rows.length };
  return judge(problem, { kernel, bias: Float64Array.of(fit.bias), support: { vectors: [], rows, coefficients } });
}

/** ½‖w‖² + C Σ loss of a linear model's weights, summed over its functions. */
export function primalObjective(problem: Problem, functions: Omit<DecisionFunctions, 'kernel'>, loss: Loss): number {
  const { formulation } = problem;
  const { weights, bias } = functions;
  if (!weights || !('cost' in formulation)) throw new Error('A primal objective needs weights and a cost.');
  const width = weights.length / bias.length;
  let losses = 0;
  for (const [f, members] of membersOf(problem).entries()) {
    for (const { row, target, weight } of members) {
      let decision = bias[f];
      forEachEntry(problem.x as Matrix, row, (column, value) => {
        decision += weights[f * width + column] * value;
      });
      const miss = 'epsilon' in formulation ? Math.abs(target - decision) - formulation.epsilon : 1 - target * decision;
      losses += weight * Math.max(0, miss) ** (loss === 'hinge' ? 1 : 2);
    }
  }
  return weights.reduce((sum, weight) => sum + weight * weight, 0) / 2 + formulation.cost * losses;
}
