import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { type Features, type Matrix, rowCount } from '../data/features.ts';
import { isList } from '../data/inputs.ts';
import type { DeviceName } from '../kernels/devices.ts';
import { type Kernel, readsTexts } from '../kernels/kernel.ts';
import { Expansion, type Support } from '../kernels/predict/expansion.ts';
import { LinearFunctions } from '../kernels/predict/linear.ts';
import { kernelDiagonal } from '../kernels/predict/values.ts';
import type { ModelData } from './model-data.ts';
import { isImported } from './training.ts';

export interface Running {
  /** The most threads to use. All cores by default. */
  threads?: number;
  /** Where kernel values are computed. Prediction uses the GPU only with 'gpu'. */
  device?: DeviceName;
}

export type GpuRoute = (
  kernel: Kernel,
  support: Support,
  expansion: Expansion,
  ...given: Parameters<Expansion['evaluate']>
) => Steps<Float64Array>;

/** with-gpu.ts fills this in. */
export const gpuRoute: { evaluate: GpuRoute } = {
  evaluate() {
    throw new MaxMarginError('unsupported', "For the GPU, import loadModel from 'maxmargin'.");
  },
};

/** Evaluates a model's decision functions. */
export class Decider {
  private readonly data: ModelData;
  private readonly functions?: LinearFunctions | Expansion;
  /** Whether the kernel reads rows as they are given, and the functions are all there is to a decision value. */
  private readonly isPlain: boolean;

  constructor(data: ModelData) {
    const { kernel, bias, weights, support } = data.functions;
    this.data = data;
    if (weights) this.functions = new LinearFunctions(weights, bias.length);
    // Another library's model should give that library's digits.
    else if (support?.rows.length) this.functions = new Expansion(kernel, support, isImported(data.training));
    const isLogarithm = data.task === 'regress' && data.logShift !== undefined;
    this.isPlain = !data.encoder && !isLogarithm && data.formulation.type !== 'svdd' && !readsTexts(kernel);
  }

  /** Rows × functions, row after row. `forLabels` allows values that are only good enough to give the same labels. */
  *evaluate(x: Features, { threads, device }: Running = {}, forLabels = false): Steps<Float64Array> {
    const { functions, data } = this;
    const { kernel, bias, support } = data.functions;
    const count = rowCount(x);
    const biases = forLabels && goesBySigns(data) ? bias : undefined;
    let values: Float64Array;
    if (!functions || count === 0) values = new Float64Array(count * bias.length);
    else if (!(functions instanceof Expansion)) values = yield* functions.evaluate(x as Matrix, threads);
    else if (device === 'gpu')
      values = yield* gpuRoute.evaluate(kernel, support as Support, functions, x, threads, biases);
    else values = yield* functions.evaluate(x, threads, biases);
    addBias(values, bias);
    if (data.formulation.type === 'svdd') {
      const diagonal = kernelDiagonal(kernel, x);
      for (let row = 0; row < values.length; row++) values[row] -= diagonal[row];
    }
    return values;
  }

  /** The values of a row that is a list of the model's features, until the next call. Any other row needs `evaluate`. */
  evaluateRow(row: unknown): Float64Array | undefined {
    if (!this.isPlain || !isList(row) || row.length !== this.data.features) return undefined;
    for (let k = 0; k < row.length; k++) if (!Number.isFinite(row[k])) return undefined;
    const values = this.functions?.evaluateRow(row as ArrayLike<number>);
    if (values) addBias(values, this.data.functions.bias);
    return values;
  }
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
