import type { Label } from '../data/dataset.ts';
import type { Features, SparseMatrix } from '../data/features.ts';
import type { Kernel } from '../kernels/kernel.ts';
import type { Encoder } from '../preprocess/types.ts';
import type { Formulation, Training } from './training.ts';

export type { Label, Training };

/**
 * A model's decision functions: one for two classes, regression and one class; one a class against the rest; or one a
 * pair of classes, in the order (0,1), (0,2) … (1,2) …, positive for the later class.
 */
export interface DecisionFunctions {
  kernel: Kernel;
  /** One for each function. It is added: LIBSVM's −rho. */
  bias: Float64Array;
  /** With the linear kernel: a row of weights for each function. Prediction uses these. */
  weights?: Float64Array;
  support?: {
    /** Each once, as the kernel saw it in training. With a precomputed kernel they have no columns. */
    vectors: Features;
    /** Their row numbers in the training data, from 0. */
    rows: Int32Array;
    /** A row for each function and a column for each support vector. */
    coefficients: SparseMatrix;
  };
}

interface CommonData {
  functions: DecisionFunctions;
  formulation: Formulation;
  /** How many numbers a row has when the kernel reads it. 0 for texts. */
  features: number;
  /** Turns a table's rows into what the kernel reads. */
  encoder?: Encoder;
  /** The name of the column that was learnt. */
  target?: string;
  training: Training;
}

export type Multiclass = 'ovo' | 'ovr';

/** For each decision function f, the probability of its positive class is 1 / (1 + exp(−(slope × f + offset))). */
export interface Sigmoids {
  slopes: Float64Array;
  offsets: Float64Array;
}

export interface ClassifierData<L extends Label = Label> extends CommonData {
  task: 'classify';
  /** Sorted. */
  classes: readonly L[];
  /** How the training file wrote each numeric class, where that is not how it prints: +1, 2.0. */
  spellings?: readonly string[];
  /** The class that precision, recall, F1 and the curves are about. Absent, the later of two, or the mean over more. */
  positive?: L;
  /** For each class, the cost of missing it. A calibrated model predicts the largest weight × probability. */
  classWeights?: readonly number[];
  /** Always 'ovo' with two classes. */
  multiclass: Multiclass;
  sigmoids?: Sigmoids;
  /** With two classes. It decides in place of the sign, the probabilities and the class weights. */
  threshold?: Threshold;
}

/** The least recall or precision that is wanted, the best F1, or the probability from which a row is positive. */
export type ThresholdRule = { recall: number } | { precision: number } | 'f1' | number;

export interface Threshold {
  /** How the cutoffs were chosen, in words: "recall 0.9". */
  rule: string;
  /** For each decision function, the value from which it says its later class, or that a row has its label. */
  cutoffs: Float64Array;
}

/** A decision function for each label, positive for the rows that have it. */
export interface MultiLabelData<L extends Label = Label> extends CommonData {
  task: 'multi-label';
  /** Sorted. */
  labels: readonly L[];
  /** Whether it was trained with balanced class weights. */
  balanced?: true;
  sigmoids?: Sigmoids;
  threshold?: Threshold;
}

/** The spread of target − prediction on held-out rows. */
export interface Residuals {
  /** At evenly spaced shares from 0 to 1. */
  quantiles: Float64Array;
  /** The same for predictions near each of two or more rising centres, with straight lines between those. */
  bands?: { center: number; quantiles: Float64Array }[];
  /** The mean absolute residual, which is the scale of LIBSVM's Laplace model. */
  meanError: number;
}

export interface RegressorData extends CommonData {
  task: 'regress';
  /** What a table's target was divided by in training. The functions have that undone. */
  targetSpread?: number;
  /** The functions give ln(target + logShift), which prediction undoes. Absent without a transform. */
  logShift?: number;
  residuals?: Residuals;
}

export interface OneClassData extends CommonData {
  task: 'one-class';
  /** Ten rising decision values whose scores are 0.05, 0.15 … 0.95: LIBSVM's density marks. */
  marks?: Float64Array;
}

/** All that a model is, as plain data. */
export type ModelData = ClassifierData | MultiLabelData | RegressorData | OneClassData;

export type ModelTask = ModelData['task'];
