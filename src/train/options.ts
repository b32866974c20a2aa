import type { Progress } from '../core/steps.ts';
import type { DeviceName } from '../kernels/devices.ts';
import type { KernelFunction } from '../kernels/kernel.ts';
import type { Label, ModelData, Multiclass, ThresholdRule } from '../model/model-data.ts';
import type { EncoderOptions } from '../preprocess/encoder.ts';
import type { Loss, Runner } from '../solvers/job.ts';

/** A number; 'scale', the default, for 1 / (features × variance); or 'auto' for 1 / features, as in LIBSVM. */
export type Gamma = number | 'scale' | 'auto';

/** A kernel as it is asked for. Below, d = ‖x − z‖. */
export type KernelOption =
  /** x·z */
  | { type: 'linear' }
  /** (γ x·z + coef0)^degree, with coef0 0 and degree 3 by default */
  | { type: 'polynomial'; gamma?: Gamma; coef0?: number; degree?: number }
  /** exp(−γ d²) */
  | { type: 'rbf'; gamma?: Gamma; sigma?: never }
  /** exp(−d² / 2σ²) */
  | { type: 'rbf'; sigma: number; gamma?: never }
  /** tanh(γ x·z + coef0), with coef0 0 by default */
  | { type: 'sigmoid'; gamma?: Gamma; coef0?: number }
  /** x·z / (‖x‖ ‖z‖), and 0 when either row is zero */
  | { type: 'cosine' }
  /** exp(−γ Σ |xₖ − zₖ|) */
  | { type: 'laplacian'; gamma?: Gamma }
  /** Matérn's, with the length scale 1 / √γ and smoothness 1.5 by default */
  | { type: 'matern'; gamma?: Gamma; smoothness?: 0.5 | 1.5 | 2.5 }
  /** For texts: shared substrings of `length` characters, 3 by default */
  | { type: 'spectrum'; length?: number }
  /** For texts: shared subsequences of `length` characters (3), each weighted by `decay` (0.5) to the power of its span */
  | { type: 'subsequence'; length?: number; decay?: number }
  /** Each row of x holds the kernel's values against every training row */
  | { type: 'precomputed' }
  /** Your own function, of a table's column of text if `texts`. A saved model keeps its `name` alone */
  | { type: 'custom'; compute: KernelFunction; name?: string; texts?: boolean };

export type KernelName = Exclude<KernelOption['type'], 'custom'>;

export const SOLVER_NAMES = ['auto', 'smo', 'platt-smo', 'gradient-descent', 'coordinate-descent', 'newton'] as const;
export type SolverName = (typeof SOLVER_NAMES)[number];

export const TARGET_TRANSFORMS = ['none', 'log'] as const;
export type TargetTransform = (typeof TARGET_TRANSFORMS)[number];

/** How work is run. None of these changes the model, unless time runs out, but the device changes its last digits. */
export interface RunSettings {
  /** The most threads to use. All cores by default. */
  threads?: number;
  /** Where kernel values are computed. 'auto', the default, is the CPU. */
  device?: DeviceName;
  /** MiB to spend beyond the packed data, mostly on kernel values. 1024 by default. */
  memory?: number;
  /** Seconds after which the model is returned as it stands, with `converged: false`. */
  timeLimit?: number;
  /** Cancels the work, which then fails with the code 'aborted'. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Runs the fits somewhere else than on this machine's threads. */
  runner?: Runner;
}

export interface CommonOptions extends RunSettings, Pick<EncoderOptions, 'scale' | 'columns' | 'ngrams'> {
  /** RBF by default. A name alone takes that kernel's defaults. */
  kernel?: KernelName | KernelOption;
  /** The largest violation of the optimality conditions to accept, as LIBSVM measures it. 0.001 by default. */
  tolerance?: number;
  /** 'auto' picks by the data's size and shape, and never changes the problem. */
  solver?: SolverName;
  maxIterations?: number;
  /** Holds out folds to learn probabilities, prediction intervals or scores. */
  probability?: boolean;
  /** Whether identical rows stay in one fold, unless chance explains them. They do by default. */
  groupDuplicates?: boolean;
  /** An earlier model to start from, trained on these rows or on the first of them. It changes the time, not the answer. */
  warmStart?: { readonly data: ModelData };
  /** Records the loss as training goes, in `training.history`. */
  history?: boolean;
  /** For folds and random starts. 0 by default. */
  seed?: number;
}

export interface ReweightOptions {
  /**
   * For a table: rounds of learning each column's weight and transform from the slopes of a first, small model.
   * 0 by default. Columns that the target does not depend on then count less in the kernel.
   */
  reweight?: number;
}

export interface PrimalOptions {
  /** With the linear kernel. In regression, the hinge is the distance beyond the tube. */
  loss?: Loss;
  /** With the linear kernel. 'l1' minimises ‖w‖₁ + C Σ squared hinge, which leaves many weights at 0. 'l2' by default. */
  penalty?: 'l1' | 'l2';
  /** Keeps this many features, chosen by recursive elimination on the training rows alone. */
  select?: number;
  /** Approximates: restricts the model to this many rows as support vectors. */
  landmarks?: number;
  /** Gradient descent's fixed rate. Without it, steps are chosen so as to converge. */
  learningRate?: number;
  /** Rows in each step of gradient descent. All by default. */
  batchSize?: number;
  /** Gradient descent's first weights. 'zero' by default. */
  start?: 'zero' | 'random';
}

interface ClassOptions<L extends Label> {
  /**
   * The class that precision, recall, F1 and the curves are about. Of two classes it is by default 1, true or yes, or
   * else the later one, unless the earlier has under 40% of the rows.
   */
  positive?: L;
  /** With two classes: where a row starts to count as positive. It is chosen on held-out folds, and saved. */
  threshold?: ThresholdRule;
  /** The cost of an error on each class's rows. 'balanced' gives all classes the same total. */
  classWeights?: 'balanced' | Partial<Record<`${L}`, number>> | ReadonlyMap<L, number>;
  /** One against one, or one against the rest, which is the default for the linear kernel. */
  multiclass?: Multiclass;
  /** The most passes of Platt's SMO. */
  maxPasses?: number;
}

export type ClassifierOptions<L extends Label = Label> = CommonOptions &
  PrimalOptions &
  ReweightOptions &
  ClassOptions<L> &
  (
    | {
        /** C, the price of a row on the wrong side of its margin. 1 by default; Infinity for a hard margin. */
        cost?: number;
        nu?: never;
      }
    | {
        /** Selects nu-SVC: at most this share of rows break the margin, and at least this share are support vectors. */
        nu: number;
        cost?: never;
      }
  );

export interface MultiLabelOptions extends CommonOptions, PrimalOptions {
  /** C, the price of a row on the wrong side of a label's margin. 1 by default. */
  cost?: number;
  /** Chosen for each label on held-out folds. */
  threshold?: ThresholdRule;
  /** 'balanced' gives the rows that have a label the same total weight as those that lack it. */
  classWeights?: 'balanced';
}

export type RegressorOptions = CommonOptions &
  PrimalOptions &
  ReweightOptions & {
    /** With 'log' the model is fitted to the target's logarithm, and still predicts the target. 'none' by default. */
    targetTransform?: TargetTransform;
    /** C, the price of a unit of error beyond the tube. 1 by default. */
    cost?: number;
  } & (
    | {
        /** The tube's half-width, within which errors are free. 0.1 by default. */
        epsilon?: number;
        nu?: never;
      }
    | {
        /** Selects nu-SVR: the tube is fitted so that at most this share of rows lie outside. */
        nu: number;
        epsilon?: never;
      }
  );

export interface OneClassOptions extends CommonOptions {
  /** At most this share of training rows lie outside. 0.5 by default. */
  nu?: number;
  /** Finds the smallest ball around the rows, and not a plane between them and the origin. */
  svdd?: boolean;
}

/** The options of any task. */
export type AnyOptions = OneClassOptions &
  PrimalOptions &
  ReweightOptions &
  ClassOptions<Label> & { cost?: number; epsilon?: number; targetTransform?: TargetTransform };
