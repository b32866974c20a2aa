// What cross-validation, search, explanation and comparison give back. All of it is plain data, but for a model.
import type { Kernel } from '../kernels/kernel.ts';
import type { Label } from '../model/model-data.ts';
import type { ColumnSummary } from '../preprocess/types.ts';
import type { HistoryPoint } from '../solvers/job.ts';
import type { AnyOptions } from '../train/options.ts';
import type { Evaluation, Metric } from './metrics/types.ts';

export interface CrossValidation<L = Label, E = Evaluation<L>> {
  /** Of all the out-of-fold predictions together, not a mean over the folds. */
  metrics: E;
  /** Of each fold alone. */
  folds: E[];
  /** For each row, the fold that held it out, from 0. In time order, the first rows are in none: −1. */
  foldOfRow: number[];
  /** For each row, what the model that did not see it predicts. */
  predictions: (L | undefined)[];
  /** With `probability`, a classifier's out-of-fold probabilities, in the order of `metrics.classes`. */
  probabilities?: (number[] | undefined)[];
  /** How a table's columns are read. Every fold has these types, and learns the rest from its own rows. */
  columns: ColumnSummary[];
  warnings: string[];
  /** What was done to the data. */
  notes: string[];
  seconds: number;
}

/** What a search can vary. */
export const PARAMETERS = ['gamma', 'degree', 'coef0', 'epsilon', 'nu', 'cost'] as const;
export type Parameter = (typeof PARAMETERS)[number];
export type Numbers = Partial<Record<Parameter, number>>;

/** What the search of a table chooses too. They are the options of training that have these names. */
export interface Choices extends Pick<AnyOptions, 'scale' | 'ngrams' | 'targetTransform' | 'reweight'> {
  kernel?: 'rbf' | 'laplacian' | 'matern';
  smoothness?: 0.5;
}

export type Point = Choices & Numbers;

export interface Trial {
  parameters: Point;
  /**
   * - `scored`: fitted on every fold.
   * - `dropped`: hopeless after the first folds.
   * - `unfinished`: the time limit came first.
   * - `failed`: there is no such model; `error` says why.
   */
  status: 'scored' | 'dropped' | 'unfinished' | 'failed';
  /** Over the folds that it finished, so only a scored trial's can be compared with another's. */
  score?: number;
  /** The score of each fold that it finished. NaN where a fold's rows leave the metric undefined. */
  foldScores: number[];
  error?: string;
}

export interface Search<E = Evaluation> {
  metric: Metric;
  /** The class that the metric is about, if it is about one. */
  positive?: Label;
  /** The best point. Of equal ones, that with the least cost, then the least gamma. */
  parameters: Point;
  /** Its cross-validated score. Absent when the time limit let no point finish. */
  score?: number;
  /** All its out-of-fold metrics, with curves. */
  metrics?: E;
  trials: Trial[];
  /** How many folds a scored point was fitted on. On a large table, only as many as hold 3,000 rows. */
  folds: number;
  /** False when the time limit ended the search. */
  complete: boolean;
  warnings: string[];
  /** What was done about the folds. The model has the notes on the data. */
  notes: string[];
  seconds: number;
}

export interface Tuned<Model, E = Evaluation> extends Search<E> {
  /** Trained on all the rows, at the best point. */
  model: Model;
}

export interface Importance {
  column: string;
  /** How much worse the metric gets when the column is shuffled: the mean over the repeats. */
  importance: number;
  /** The standard deviation over the repeats. */
  deviation: number;
}

/** Why one row gets its prediction: `base` plus the contributions is `value`. */
export interface Contributions {
  row: number;
  /** Of a multi-label model, the label with the largest decision value. That is the one explained. */
  prediction: Label;
  /** Of a multi-label model, the whole list that it predicts. */
  labels?: Label[];
  /** What is shared out: the predicted target, or the probability or decision value in favour of the prediction. */
  quantity: 'target' | 'probability' | 'decision';
  value: number;
  /** The same quantity's mean over a sample of the data. */
  base: number;
  /** Largest first, whatever the sign. */
  columns: {
    column: string;
    contribution: number;
    /** For a text or tags: the part of each word in the row, largest first. The rest is due to words that it lacks. */
    words?: { word: string; contribution: number }[];
  }[];
}

export interface Importances {
  metric: Metric | 'inliers';
  /** The class that the metric is about, if it is about one. */
  positive?: Label;
  /** The metric before any shuffling. */
  baseline: number;
  /** How many rows were sampled. */
  rows: number;
  /** Most important first. */
  importances: Importance[];
}

/** One solver's fit. Objectives are on the primal scale: ½‖w‖² + C Σ loss, summed over the decision functions. */
export interface SolverRun {
  /** Unique in the comparison, such as `gradient-descent 0.1`. */
  name: string;
  solver: string;
  learningRate?: number;
  seconds: number;
  /** The most bytes that the solver held at once. */
  peakMemory: number;
  iterations: number;
  objective: number;
  /** |objective − optimum| / optimum. */
  distance: number;
  converged: boolean;
  trainAccuracy: number;
  testAccuracy: number;
  /** Absent for a solver that works on weights alone. */
  supportVectors?: number;
  /** Of the first decision function, when there are several. */
  history: HistoryPoint[];
  warnings: string[];
  /** With a `plane`: the decision value at each of its nodes, and which of its points are support vectors. */
  boundary?: { values: number[]; support: number[] };
}

/** Two classes in two features, in the data's own units. */
export interface Plane {
  names: [string, string];
  /** Node (i, j) is `values[j * size + i]`, at x[0] + i (x[1] − x[0]) / (size − 1), and likewise j along y. */
  x: [number, number];
  y: [number, number];
  size: number;
  /** The training rows, or an even sample of 2,000. */
  points: { x: number; y: number; label: Label }[];
}

export interface Comparison {
  kernel: Kernel;
  cost: number;
  classes: Label[];
  trainRows: number;
  testRows: number;
  features: number;
  /** The least objective, from an exact solver at a tight tolerance. */
  optimum: number;
  runs: SolverRun[];
  /** `agreement[a][b]` is the share of test rows on which two runs predict the same. */
  agreement: number[][];
  plane?: Plane;
  /** Such as a solver that was left out because it cannot take the kernel. */
  notes: string[];
}

/** Mercer's conditions on a sample of the rows. A sample can refute them, but never prove them. */
export interface KernelCheck {
  valid: boolean;
  /** How many rows were sampled. */
  rows: number;
  /** K(a, b) = K(b, a). `rows` are the worst pair's numbers in the data, from 0. */
  symmetry: { holds: boolean; worst?: { rows: [number, number]; values: [number, number] } };
  /** K(a, b)² ≤ K(a, a) K(b, b), and K(a, a) ≥ 0. */
  cauchySchwarz: { holds: boolean; worst?: { rows: [number, number]; value: number; diagonal: [number, number] } };
  /** No eigenvalue of the Gram matrix is below 0 by more than rounding. */
  positiveSemiDefinite: { holds: boolean; leastEigenvalue: number; greatestEigenvalue: number };
  /** A sentence for each condition that fails. */
  problems: string[];
}
