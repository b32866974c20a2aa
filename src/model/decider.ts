import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { type Features, type Matrix, rowCount } from '../data/features.ts';
import { isList } from '../data/inputs.ts';
import type { DeviceName } from '../kernels/devices.ts';
import { readsTexts } from '../kernels/kernel.ts';
import { Expansion } from '../kernels/predict/expansion.ts';
import { LinearFunctions } from '../kernels/predict/linear.ts';
import { kernelDiagonal } from '../kernels/predict/values.ts';
import type { ModelData, RegressorData } from './model-data.ts';
import { inTargetUnits } from './target-units.ts';
import { isImported } from './training.ts';

export interface Running {
  /** The most threads to use. All cores by default. */
  threads?: number;
  /** Where kernel values are computed. Prediction uses the GPU only with 'gpu'. */
  device?: DeviceName;
}

export type BatchRoute = (
  expansion: Expansion,
  x: Features,
  running: Running,
  biases?: Float64Array,
) => Steps<Float64Array>;

/** all-routes.ts replaces this one. */
export const batchRoute: { evaluate: BatchRoute } = {
  evaluate(expansion, x, { threads, device }, biases) {
    if (device === 'gpu') throw new MaxMarginError('unsupported', "For the GPU, import loadModel from 'maxmargin'.");
    return expansion.evaluate(x, threads, biases);
  },
};

/** Evaluates a model's decision functions. */
export class Decider {
  private readonly data: ModelData;
  private readonly functions?: LinearFunctions | Expansion;
  /** Whether the kernel reads rows as they are given, and no term depends on the row's own length. */
  private readonly isPlain: boolean;

  constructor(data: ModelData) {
    const { kernel, bias, weights, support } = data.functions;
    this.data = data;
    if (weights) this.functions = new LinearFunctions(weights, bias.length);
    // Another library's model should give that library's digits.
    else if (support?.rows.length) this.functions = new Expansion(kernel, support, isImported(data.training));
    this.isPlain = !data.encoder && data.formulation.type !== 'svdd' && !readsTexts(kernel);
  }

  /** Rows × functions, row after row. `forLabels` allows values that are only good enough to give the same labels. */
  *evaluate(x: Features, running: Running = {}, forLabels = false): Steps<Float64Array> {
    const { functions, data } = this;
    const { kernel, bias } = data.functions;
    const count = rowCount(x);
    const biases = forLabels && goesBySigns(data) ? bias : undefined;
    let values: Float64Array;
    if (!functions || count === 0) values = new Float64Array(count * bias.length);
    else if (functions instanceof Expansion) values = yield* batchRoute.evaluate(functions, x, running, biases);
    else values = yield* functions.evaluate(x as Matrix, running.threads);
    return toDecisions(data, values, () => kernelDiagonal(kernel, x));
  }

  /** The values of a row that is a list of the model's features, until the next call. Any other row needs `evaluate`. */
  evaluateRow(row: unknown): Float64Array | undefined {
    if (!this.isPlain || !isList(row) || row.length !== this.data.features) return undefined;
    for (let k = 0; k < row.length; k++) if (!Number.isFinite(row[k])) return undefined;
    const values = this.functions?.evaluateRow(row as ArrayLike<number>);
    return values && toDecisions(this.data, values);
  }
}

/**
 * Turns sums of kernel values into decision values, in place. Those of a regression are in the target's own units.
 * SVDD needs each row's K(x, x).
 */
export function toDecisions(data: ModelData, sums: Float64Array, diagonalOf?: () => Float64Array): Float64Array {
  addBias(sums, data.functions.bias);
  const diagonal = data.formulation.type === 'svdd' && diagonalOf?.();
  if (diagonal) for (let row = 0; row < sums.length; row++) sums[row] -= diagonal[row];
  const { logShift } = data as RegressorData;
  if (logShift !== undefined)
    for (let row = 0; row < sums.length; row++) sums[row] = inTargetUnits(sums[row], logShift);
  return sums;
}

/** Whether the labels depend on the signs of the functions alone. */
function goesBySigns(data: ModelData): boolean {
  return data.task === 'classify'
    ? data.multiclass === 'ovo' && !data.sigmoids && !data.threshold
    : data.formulation.type === 'one-class';
}

function addBias(values: Float64Array, bias: Float64Array): void {
  for (let at = 0, f = 0; at < values.length; at++) {
    const value = values[at] + bias[f];
    values[at] = value;
    if (++f === bias.length) f = 0;
    // Infinity less itself is NaN.
    if (value - value === 0) continue;
    const row = Math.floor(at / bias.length) + 1;
    throw new MaxMarginError(
      'overflow',
      `Row ${row} has values so large that its decision value overflows. Correct them.`,
    );
  }
}
