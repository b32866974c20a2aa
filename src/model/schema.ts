import * as v from 'valibot';
import { type Features, isSparse, isTexts, type Matrix, type NumberArray, rowCount } from '../data/features.ts';
import { readsTexts } from '../kernels/kernel.ts';
import { encoderSchema } from '../preprocess/schema.ts';
import type { ModelData } from './model-data.ts';
import { damaged, parsePart } from './safetensors.ts';
import { functionCount } from './voting.ts';

/** The most that a string kernel's `length` and a polynomial's `degree` may be. */
export const MAX_LENGTH = 64;
export const MAX_DEGREE = 1000;

function allFinite(array: NumberArray): boolean {
  for (let at = 0; at < array.length; at++) if (!Number.isFinite(array[at])) return false;
  return true;
}

function isRising(array: NumberArray): boolean {
  return array.every((value, at) => at === 0 || value >= array[at - 1]);
}

function isWellFormed(x: Matrix): boolean {
  if (!isSparse(x)) return x.values.length === x.rows * x.columns;
  const { values, indices, offsets, rows } = x;
  if (offsets.length !== rows + 1 || offsets[0] !== 0 || !isRising(offsets)) return false;
  if (offsets[rows] !== values.length || indices.length !== values.length) return false;
  for (let row = 0; row < rows; row++) {
    for (let at = offsets[row], last = -1; at < offsets[row + 1]; last = indices[at++]) {
      if (indices[at] <= last || indices[at] >= x.columns) return false;
    }
  }
  return true;
}

function modelSchema() {
  const finite = v.pipe(v.number(), v.finite());
  const positive = v.pipe(finite, v.gtValue(0));
  const whole = (least: number, most: number) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
  const count = whole(0, 2 ** 31 - 1);
  const texts = v.array(v.string());
  const integers = v.instance(Int32Array);
  const values = v.custom<NumberArray>((array) => ArrayBuffer.isView(array) && allFinite(array as NumberArray));
  const doubles = v.pipe(v.instance(Float64Array), v.check<Float64Array<ArrayBuffer>>(allFinite));
  const rising = v.pipe(doubles, v.check<Float64Array<ArrayBuffer>>(isRising));
  const shape = { values, rows: count, columns: count };
  const sparse = v.strictObject({ ...shape, indices: integers, offsets: integers });
  const of = <const Type extends string, Entries extends v.ObjectEntries>(type: Type, entries: Entries) =>
    v.object({ type: v.literal(type), ...entries });

  const kernel = v.variant('type', [
    v.object({ type: v.picklist(['linear', 'cosine', 'precomputed']) }),
    v.object({ type: v.picklist(['rbf', 'laplacian']), gamma: positive }),
    of('polynomial', { gamma: positive, coef0: finite, degree: whole(0, MAX_DEGREE) }),
    of('sigmoid', { gamma: positive, coef0: finite }),
    of('matern', { gamma: positive, smoothness: v.picklist([0.5, 1.5, 2.5]) }),
    of('spectrum', { length: whole(1, MAX_LENGTH) }),
    of('subsequence', { length: whole(1, MAX_LENGTH), decay: v.pipe(positive, v.maxValue(1)) }),
    of('custom', { name: v.string() }),
  ]);
  const support = v.object({
    vectors: v.union([texts, sparse, v.strictObject(shape)]),
    rows: integers,
    coefficients: sparse,
  });
  const number = v.union([v.number(), v.nan()]);
  const common = {
    functions: v.object({ kernel, bias: doubles, weights: v.optional(doubles), support: v.optional(support) }),
    formulation: v.object({
      type: v.picklist(['c-svc', 'nu-svc', 'epsilon-svr', 'nu-svr', 'one-class', 'svdd']),
      ...v.entriesFromList(['cost', 'nu', 'epsilon'], v.optional(number)),
    }),
    features: count,
    encoder: v.optional(encoderSchema),
    target: v.optional(v.string()),
    training: v.object({
      converged: v.boolean(),
      ...v.entriesFromList(['objective', 'gap', 'iterations', 'seconds', 'rows'], number),
      warnings: texts,
      notes: texts,
      solver: v.optional(v.looseObject({ type: v.string() })),
    }),
  };
  return v.variant('task', [
    v.object({
      task: v.literal('classify'),
      ...common,
      classes: v.pipe(v.array(v.union([v.string(), finite, v.boolean()])), v.minLength(2), v.maxLength(0xffff)),
      multiclass: v.picklist(['ovo', 'ovr']),
      sigmoids: v.optional(v.object({ slopes: doubles, offsets: doubles })),
    }),
    v.object({
      task: v.literal('regress'),
      ...common,
      targetSpread: v.optional(positive),
      residuals: v.optional(v.object({ quantiles: v.pipe(rising, v.minLength(2)), meanError: finite })),
    }),
    v.object({ task: v.literal('one-class'), ...common, marks: v.optional(v.pipe(rising, v.length(10))) }),
  ]);
}

/** Checks all that prediction relies on, because the kernels index memory by these numbers without looking. */
export function checkModelData(value: unknown): ModelData {
  const data = parsePart(modelSchema(), value) as ModelData;
  const fault = findMismatch(data);
  if (fault) throw damaged(`its ${fault} do not fit the rest`);
  return data;
}

function findMismatch(data: ModelData): string | undefined {
  const { kernel, bias, weights, support } = data.functions;
  const count = data.task === 'classify' ? functionCount(data) : 1;
  if (bias.length !== count) return 'biases';
  if (data.formulation.type === 'svdd' && (count > 1 || kernel.type === 'precomputed')) return 'settings';
  if (weights ? kernel.type !== 'linear' || weights.length !== count * data.features : !support) return 'weights';
  const sigmoids = data.task === 'classify' ? data.sigmoids : undefined;
  if (sigmoids && (sigmoids.slopes.length !== count || sigmoids.offsets.length !== count)) return 'probabilities';
  if (!support) return undefined;
  const { vectors, rows, coefficients } = support;
  if (rowCount(vectors) !== rows.length || !suitsKernel(vectors, data)) return 'support vectors';
  if (rows.some((row) => row < 0 || (kernel.type === 'precomputed' && row >= data.features))) return 'row numbers';
  const fits = coefficients.rows === count && coefficients.columns === rows.length && isWellFormed(coefficients);
  return fits ? undefined : 'coefficients';
}

function suitsKernel(vectors: Features, { functions: { kernel }, features }: ModelData): boolean {
  if (isTexts(vectors)) return readsTexts(kernel) || kernel.type === 'custom';
  const columns = kernel.type === 'precomputed' ? 0 : features;
  return !readsTexts(kernel) && vectors.columns === columns && isWellFormed(vectors);
}
