import { MaxMarginError } from '../../core/errors.ts';
import { extent, sum } from '../../core/statistics.ts';
import type { Formulation } from '../job.ts';
import type { TrainingRows } from '../rows.ts';
import type { DualProblem } from './problem.ts';

/** A formulation as a dual problem. A row of weight w has variables in [0, cost w], in [−cost w, 0], or one of each. */
export interface Recipe extends Pick<DualProblem, 'totals' | 'toleranceScale'> {
  signs: 'target' | 'both' | 'positive';
  cost: number;
  linear(target: number, sign: number, row: number): number;
  /** From each group's bias to the decision function `scale` × Kβ + `bias`. */
  read(biases: number[], objective: number, converged: boolean, mayAbstain: boolean): Reading;
}

export interface Reading {
  scale: number;
  bias: number;
  objective: number;
  width?: number;
}

export interface KernelFacts {
  /** The largest |K|. */
  largest: number;
  /** K(x, x) of a row. SVDD alone asks. */
  diagonal(row: number): number;
}

/** Below this share of the kernel's size, a margin or a radius is rounding noise. */
const NO_MARGIN = 1e-8;
/**
 * An RBF kernel always leaves some margin, and to prove it below `NO_MARGIN` takes millions of steps. So past the usual
 * number of steps the bar rises with their cube, as far as the margin of a cost of 100,000.
 */
const RISING_BAR = { leastSteps: 20_000, stepsForEachRow: 4, mostGrowth: 1000 };

const plain = ([bias]: number[], objective: number): Reading => ({ scale: 1, bias, objective });

function classes(cost: number): Recipe {
  return { signs: 'target', cost, linear: (target) => target, totals: [0], toleranceScale: () => 1, read: plain };
}

function nuClasses(nu: number, { targets, weights }: TrainingRows, kernel: KernelFacts): Recipe {
  const all = sum(weights);
  const positive = sum(weights.map((weight, k) => (targets[k] > 0 ? weight : 0)));
  // A fold may hold less of a class than the whole did.
  const total = Math.min((nu * all) / 2, positive, all - positive);
  if (!(total > 0)) return classes(1);
  const noise = NO_MARGIN * kernel.largest * Math.min(total, all / weights.length);
  const usualSteps = Math.max(RISING_BAR.leastSteps, RISING_BAR.stepsForEachRow * weights.length);
  // With an unbounded kernel on unscaled rows, a useful margin can be that small beside the largest value.
  const mostGrowth = kernel.largest === 1 ? RISING_BAR.mostGrowth : 1;
  let least = noise;
  const marginOf = ([upper, lower]: number[]): number => (lower - upper) / 2;
  return {
    signs: 'target',
    cost: 1,
    linear: () => 0,
    totals: [total, -total],
    // The solution is divided by the margin, and so is its error.
    toleranceScale(biases, gap, steps) {
      const bar = noise * Math.min(mostGrowth, Math.max(1, steps / usualSteps) ** 3);
      const isHopeless = Math.abs(marginOf(biases)) + gap <= bar;
      least = isHopeless ? bar : noise;
      return isHopeless ? Infinity : within(noise, marginOf(biases));
    },
    read(biases, objective, converged, mayAbstain) {
      if (converged && !(marginOf(biases) > least)) {
        if (mayAbstain) return { scale: 0, bias: 0, objective: 0 };
        throw new MaxMarginError(
          'infeasible',
          `nu = ${nu} is too small for how much the classes overlap: there is no margin. Raise nu, or use cost.`,
        );
      }
      const width = marginOf(biases) > least ? marginOf(biases) : 1;
      return { scale: 1 / width, bias: (biases[0] + biases[1]) / 2 / width, objective: objective / width ** 2, width };
    },
  };
}

function regression(cost: number, epsilon: number, { targets }: TrainingRows): Recipe {
  const [least, greatest] = extent(targets);
  const range = greatest - least;
  // Targets that all lie within the tolerance of each other still deserve a fit.
  const scale = range > 0 ? Math.min(1, range) : 1;
  return {
    signs: 'both',
    cost,
    linear: (target, sign) => target - sign * epsilon,
    totals: [0],
    toleranceScale: () => scale,
    read: plain,
  };
}

function nuRegression(cost: number, nu: number, rows: TrainingRows): Recipe {
  const total = (cost * nu * sum(rows.weights)) / 2;
  return {
    ...regression(cost, 0, rows),
    totals: [total, -total],
    read: ([above, below], objective) => ({
      scale: 1,
      bias: (above + below) / 2,
      objective,
      width: (above - below) / 2,
    }),
  };
}

function oneClass(nu: number, { weights }: TrainingRows, kernel: KernelFacts): Recipe {
  const total = nu * sum(weights);
  // Decision values are of the size of rho, which is tiny when nu is.
  const toleranceScale = ([bias]: number[]): number => within(100 * NO_MARGIN * total * kernel.largest, Math.abs(bias));
  return { signs: 'positive', cost: 1, linear: () => 0, totals: [total], toleranceScale, read: plain };
}

/** The smallest ball: minimise αᵀKα − Σ αᵢKᵢᵢ with Σ α = 1, here with β = total × α. */
function ball(nu: number, rows: TrainingRows, kernel: KernelFacts): Recipe {
  const total = nu * sum(rows.weights);
  return {
    ...oneClass(nu, rows, kernel),
    linear: (_target, _sign, row) => (total * kernel.diagonal(row)) / 2,
    toleranceScale: () => within(Number.MIN_VALUE, (total * Math.min(1, kernel.largest)) / 2),
    read: ([bias], objective) => ({
      scale: 2 / total,
      bias: (2 * bias) / total,
      objective: (2 * objective) / total ** 2,
    }),
  };
}

export function recipeOf(formulation: Formulation, rows: TrainingRows, kernel: KernelFacts): Recipe {
  switch (formulation.type) {
    case 'c-svc':
      return classes(formulation.cost);
    case 'nu-svc':
      return nuClasses(formulation.nu, rows, kernel);
    case 'epsilon-svr':
      return regression(formulation.cost, formulation.epsilon, rows);
    case 'nu-svr':
      return nuRegression(formulation.cost, formulation.nu, rows);
    case 'one-class':
      return oneClass(formulation.nu, rows, kernel);
    case 'svdd':
      return ball(formulation.nu, rows, kernel);
  }
}

/** The size, kept between a least value and 1. */
function within(least: number, size: number): number {
  return Math.min(1, Math.max(least, size));
}
