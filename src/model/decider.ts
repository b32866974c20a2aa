import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { type Features, isSparse, type Matrix, rowCount } from '../data/features.ts';
import { Expansion } from '../kernels/predict/expansion.ts';
import { kernelDiagonal } from '../kernels/predict/values.ts';
import type { ModelData } from './model-data.ts';
import { isImported } from './training.ts';

const PRODUCTS_A_STEP = 4e6;
/** Linear functions are summed this many at a time, in registers. */
const TOGETHER = 4;

/** Evaluates a model's decision functions. */
export class Decider {
  private readonly data: ModelData;
  private expansion?: Expansion;
  private weights?: Float64Array;

  constructor(data: ModelData) {
    this.data = data;
  }

  /** Rows × functions, row after row. */
  *evaluate(x: Features, threads?: number): Steps<Float64Array> {
    const { kernel, bias, weights, support } = this.data.functions;
    let values: Float64Array;
    if (weights) {
      this.weights ??= byFeature(weights, bias.length);
      values = yield* multiply(x as Matrix, this.weights, bias.length);
    } else if (support?.rows.length && rowCount(x) > 0) {
      // Another library's model should give that library's digits.
      this.expansion ??= new Expansion(kernel, support, isImported(this.data.training));
      values = yield* this.expansion.evaluate(x, threads);
    } else {
      values = new Float64Array(rowCount(x) * bias.length);
    }
    addBias(values, bias);
    if (this.data.formulation.type === 'svdd') {
      const diagonal = kernelDiagonal(kernel, x);
      for (let row = 0; row < values.length; row++) values[row] -= diagonal[row];
    }
    return values;
  }
}

function addBias(values: Float64Array, bias: Float64Array): void {
  for (let at = 0; at < values.length; at++) {
    values[at] += bias[at % bias.length];
    if (Number.isFinite(values[at])) continue;
    const row = Math.floor(at / bias.length) + 1;
    throw new MaxMarginError(
      'overflow',
      `Row ${row} has values so large that its decision value overflows. Correct them.`,
    );
  }
}

/** The same weights with those of each feature together, so that one value of a row reads one run of them. */
function byFeature(weights: Float64Array, functions: number): Float64Array {
  const width = weights.length / functions;
  const sorted = new Float64Array(weights.length + TOGETHER - 1);
  for (let at = 0; at < weights.length; at++) sorted[(at % width) * functions + Math.floor(at / width)] = weights[at];
  return sorted;
}

/** x times the weights, which are by feature. */
function* multiply(x: Matrix, weights: Float64Array, functions: number): Steps<Float64Array> {
  const values = new Float64Array(x.rows * functions);
  const rowsAStep = Math.ceil((PRODUCTS_A_STEP * x.rows) / (x.values.length * functions + 1));
  for (let start = 0; start < x.rows; start += rowsAStep) {
    if (start > 0) yield { fraction: start / x.rows };
    multiplyRows(x, start, Math.min(x.rows, start + rowsAStep), weights, functions, values);
  }
  return values;
}

/** Sums past a row's last function fall on the next row's places, which it then overwrites, or off the end. */
function multiplyRows(
  x: Matrix,
  start: number,
  end: number,
  weights: Float64Array,
  count: number,
  out: Float64Array,
): void {
  const { values } = x;
  const indices = isSparse(x) ? x.indices : undefined;
  const width = ((weights.length - TOGETHER + 1) / count) | 0;
  for (let row = start; row < end; row++) {
    const first = isSparse(x) ? x.offsets[row] : row * x.columns;
    let stop = isSparse(x) ? x.offsets[row + 1] : first + x.columns;
    // A column that training never saw has no weight.
    while (indices && stop > first && indices[stop - 1] >= width) stop--;
    for (let f = 0; f < count; f += TOGETHER) {
      let a = 0,
        b = 0,
        c = 0,
        d = 0;
      for (let at = first; at < stop; at++) {
        const place = (indices ? indices[at] : at - first) * count + f;
        const value = values[at];
        a += value * weights[place];
        if (count === 1) continue;
        b += value * weights[place + 1];
        c += value * weights[place + 2];
        d += value * weights[place + 3];
      }
      const to = row * count + f;
      out[to] = a;
      out[to + 1] = b;
      out[to + 2] = c;
      out[to + 3] = d;
    }
  }
}
