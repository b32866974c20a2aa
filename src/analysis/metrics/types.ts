import type { Label } from '../../model/model-data.ts';

export interface ClassMetrics<L = Label> {
  label: L;
  /** The weight of the rows that belong to the class. */
  support: number;
  precision: number;
  recall: number;
  f1: number;
}

/**
 * Precision, recall, F1, ROC AUC and average precision are those of the `positive` class.
 * Without one, they are plain means over the classes. A share of nothing is 0.
 */
export interface ClassificationMetrics<L = Label> {
  accuracy: number;
  balancedAccuracy: number;
  /** For a model with class weights: the accuracy when each row counts as much as its class's weight. */
  weightedAccuracy?: number;
  positive?: L;
  precision: number;
  recall: number;
  f1: number;
  mcc: number;
  /** Absent when the rows are all of one class. */
  rocAuc?: number;
  averagePrecision?: number;
  /** For a model with probabilities. */
  logLoss?: number;
  /** The model's classes, then any other label among the rows. */
  classes: L[];
  /** `confusion[actual][predicted]`, in the order of `classes`. */
  confusion: number[][];
  perClass: ClassMetrics<L>[];
  /** The scores of always predicting `label`, the commonest class among these rows. With class weights, the heaviest. */
  baseline: { label: L; accuracy: number; balancedAccuracy: number; weightedAccuracy?: number };
}

export interface RegressionMetrics {
  mse: number;
  rmse: number;
  mae: number;
  r2: number;
  /** The scores of always predicting the `mean` of these rows. */
  baseline: { mean: number; mse: number; rmse: number; r2: number };
}

/** What it gives to call a row positive when its score reaches `threshold`. The recall is `truePositiveRate`. */
export interface CurvePoint {
  falsePositiveRate: number;
  truePositiveRate: number;
  precision: number;
  /** A probability if the model has them, and else a decision value in favour of the class. At first it is Infinity. */
  threshold: number;
}

/** One class against the rest: its ROC and precision–recall curves, in a few hundred points at most. */
export interface RocCurve<L = Label> {
  label: L;
  area: number;
  points: CurvePoint[];
}

/** The rows whose probability fell in one tenth of the range. */
export interface CalibrationBin {
  predicted: number;
  observed: number;
  weight: number;
}

export interface ClassificationCurves<L = Label> {
  /** The positive class's alone, if there is one. */
  roc: RocCurve<L>[];
  /** Of the positive class's probability, or without one, of the predicted class's. */
  calibration?: CalibrationBin[];
}

export interface RegressionCurves {
  /** A sample of 2,000 rows at most. */
  residuals: { actual: number; predicted: number }[];
}

export interface ClassifierEvaluation<L = Label> extends ClassificationMetrics<L> {
  task: 'classify';
  rows: number;
  curves?: ClassificationCurves<L>;
}

/** Precision, recall and F1 are micro averages: they count every pair of a row and a label alike. */
export interface MultiLabelEvaluation<L = Label> {
  task: 'multi-label';
  rows: number;
  f1: number;
  /** The plain mean of the labels' F1. */
  macroF1: number;
  precision: number;
  recall: number;
  /** The share of the rows whose whole list is right. */
  accuracy: number;
  /** The model's labels, then any other among the rows. */
  perLabel: ClassMetrics<L>[];
  /** The best F1 of giving every row the same `labels`. */
  baseline: { labels: L[]; f1: number };
  curves?: undefined;
}

export interface RegressorEvaluation extends RegressionMetrics {
  task: 'regress';
  rows: number;
  curves?: RegressionCurves;
}

/**
 * It has the metrics of a classifier too, when the rows are labelled 1 (inside) and −1 (outside), or else true or 1 (an
 * anomaly) and false or 0. Its classes are −1 and 1 either way, and the positive one is that of the label 1.
 */
export interface OneClassEvaluation extends Partial<ClassificationMetrics<number>> {
  task: 'one-class';
  rows: number;
  /** The share of the rows that are predicted to be inside. */
  inliers: number;
  curves?: ClassificationCurves<number>;
}

export type Evaluation<L = Label> =
  ClassifierEvaluation<L> | MultiLabelEvaluation<L> | RegressorEvaluation | OneClassEvaluation;

export const CLASSIFICATION_METRICS = [
  'accuracy',
  'balancedAccuracy',
  'weightedAccuracy',
  'precision',
  'recall',
  'f1',
  'mcc',
  'rocAuc',
  'averagePrecision',
  'logLoss',
] as const;
export const MULTI_LABEL_METRICS = ['f1', 'macroF1', 'precision', 'recall', 'accuracy'] as const;
export const REGRESSION_METRICS = ['r2', 'mse', 'rmse', 'mae'] as const;
export type Metric = (typeof CLASSIFICATION_METRICS | typeof MULTI_LABEL_METRICS | typeof REGRESSION_METRICS)[number];

export function lowerIsBetter(metric: Metric | 'inliers'): boolean {
  return metric === 'logLoss' || metric === 'mse' || metric === 'rmse' || metric === 'mae';
}

export function dependsOnPositive(metric: Metric | 'inliers'): boolean {
  return ['precision', 'recall', 'f1', 'rocAuc', 'averagePrecision'].includes(metric);
}
