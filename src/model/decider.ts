import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { type Features, isSparse, type Matrix, rowCount } from '../data/features.ts';
import { Expansion } from '../kernels/expansion.ts';
import { kernelDiagonal } from '../kernels/matrix.ts';
import type { ModelData } from './model-data.ts';
import { isImported } from './training.ts';

const PRODUCTS_A_STEP = 4e6;

/** Evaluates a model's decision functions. */
export class Decider {
  private readonly data: ModelData;
  private expansion?: Expansion;

  constructor(data: ModelData) {
    this.data = data;
  }

  /** Rows × functions, row after row. */
  *evaluate(x: Features, threads?: number): Steps<Float64Array> {
    const { kernel, bias, weights, support } = this.data.functions;
    let values: Float64Array;
    if (weights) {
      values = yield* multiply(x as Matrix, weights, bias.length);
    } else if (support?.rows.length && rowCount(x) > 0) {
      // Another library's model should give that library's digits.
      this.expansion ??= new Expansion(kernel, support, isImported(this.data.training));
      values = yield* this.expansion.evaluate(x, threads);
    } else {
      values = new Float64Array(rowCount(x) * bias.length);
    }
    for (let at = 0; at < values.length; ) for (let f = 0; f < bias.length; f++) values[at++] += bias[f];
    if (this.data.formulation.type === 'svdd') {
      const diagonal = kernelDiagonal(kernel, x);
      for (let row = 0; row < values.length; row++) values[row] -= diagonal[row];
    }
    return values;
  }
}

/** x times each function's row of weights. */
function* multiply(x: Matrix, weights: Float64Array, functions: number): Steps<Float64Array> {
  const values = new Float64Array(x.rows * functions);
  const rowsAStep = Math.ceil((PRODUCTS_A_STEP * x.rows) / (x.values.length * functions + 1));
  for (let start = 0; start < x.rows; start += rowsAStep) {
    if (start > 0) yield { fraction: start / x.rows };
    multiplyRows(x, start, Math.min(x.rows, start + rowsAStep), weights, functions, values);
  }
  return values;
}

function multiplyRows(x: Matrix, start: number, end: number, weights: Float64Array, count: number, out: Float64Array) {
  const width = weights.length / count;
  const { values } = x;
  const sparse = isSparse(x) ? x : undefined;
  for (let row = start; row < end; row++) {
    for (let f = 0, base = 0; f < count; f++, base += width) {
      let sum = 0;
      if (sparse) {
        const { indices, offsets } = sparse;
        // A column that training never saw has no weight.
        for (let at = offsets[row], stop = offsets[row + 1]; at < stop && indices[at] < width; at++) {
          sum += values[at] * weights[base + indices[at]];
        }
      } else {
        for (let column = 0, at = row * width; column < width; column++) sum += values[at++] * weights[base + column];
      }
      if (!Number.isFinite(sum))
        throw new MaxMarginError(
          'overflow',
          `Row ${row + 1} has values so large that its decision value overflows. Correct them.`,
        );
      out[row * count + f] = sum;
    }
  }
}
