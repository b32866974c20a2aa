import type { Features, SparseMatrix } from '../data/features.ts';
import type { Kernel } from '../kernels/kernel.ts';

export type Label = string | number | boolean;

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
