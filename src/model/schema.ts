import {
  array,
  boolean,
  doubles,
  finite,
  numberWhere,
  object,
  oneOf,
  optional,
  positive,
  type Schema,
  text,
  texts,
  variant,
  where,
} from '../core/schemas.ts';
import { type Features, isTexts, rowCount } from '../data/features.ts';
import { readsTexts } from '../kernels/kernel.ts';
import { encoderSchema } from '../preprocess/schema.ts';
import type { ClassifierData, ModelData } from './model-data.ts';
import { featuresSchema, integers, isRising, kernelSchema, sparseSchema, width } from './parts-schema.ts';
import { damaged, parsePart } from './safetensors.ts';
import { functionCount } from './voting.ts';

const number = numberWhere(() => true);
const label = where((value) => typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value));

function rising(least: number, most = Infinity): Schema {
  return where((list: Float64Array) => isRising(list) && list.length >= least && list.length <= most, doubles);
}

const common = {
  functions: object({
    kernel: kernelSchema,
    bias: doubles,
    weights: optional(doubles),
    support: optional(object({ vectors: featuresSchema, rows: integers, coefficients: sparseSchema })),
  }),
  formulation: object({
    type: oneOf('c-svc', 'nu-svc', 'epsilon-svr', 'nu-svr', 'one-class', 'svdd'),
    cost: optional(number),
    nu: optional(number),
    epsilon: optional(number),
  }),
  features: width,
  encoder: optional(encoderSchema),
  target: optional(text),
  training: object({
    converged: boolean,
    objective: number,
    gap: number,
    iterations: number,
    seconds: number,
    rows: number,
    warnings: texts,
    notes: texts,
    device: optional(text),
    solver: optional(where((solver?: { type?: unknown }) => typeof solver?.type === 'string')),
  }),
};

const deciding = {
  sigmoids: optional(object({ slopes: doubles, offsets: doubles })),
  threshold: optional(object({ rule: text, cutoffs: doubles })),
};

const residuals = object({
  quantiles: rising(2),
  meanError: finite,
  bands: optional(array(object({ center: finite, quantiles: rising(2) }), 2)),
});

const modelSchema = variant('task', {
  classify: {
    ...common,
    classes: array(label, 2, 0xffff),
    spellings: optional(texts),
    positive: optional(label),
    classWeights: optional(array(positive)),
    multiclass: oneOf('ovo', 'ovr'),
    ...deciding,
  },
  'multi-label': { ...common, labels: array(label, 1), balanced: optional(oneOf(true)), ...deciding },
  regress: { ...common, targetSpread: optional(positive), logShift: optional(finite), residuals: optional(residuals) },
  'one-class': { ...common, marks: optional(rising(10, 10)) },
});

/** Checks all that prediction relies on, because the kernels index memory by these numbers without looking. */
export function checkModelData(value: unknown): ModelData {
  const data = parsePart<ModelData>(modelSchema, value);
  const fault = findMismatch(data);
  if (fault) throw damaged(`its ${fault} do not fit the rest`);
  return data;
}

function findMismatch(data: ModelData): string | undefined {
  const { kernel, bias, weights, support } = data.functions;
  const count = data.task === 'classify' ? functionCount(data) : data.task === 'multi-label' ? data.labels.length : 1;
  if (bias.length !== count) return 'biases';
  if (data.formulation.type === 'svdd' && (count > 1 || kernel.type === 'precomputed')) return 'settings';
  if (weights ? kernel.type !== 'linear' || weights.length !== count * data.features : !support) return 'weights';
  const { sigmoids, threshold } = data as ClassifierData;
  if (threshold && threshold.cutoffs.length !== count) return 'thresholds';
  if (sigmoids && (sigmoids.slopes.length !== count || sigmoids.offsets.length !== count)) return 'probabilities';
  if (data.task === 'classify' && !suitsClasses(data)) return 'classes';
  if (!support) return undefined;
  const { vectors, rows, coefficients } = support;
  if (rowCount(vectors) !== rows.length || !suitsKernel(vectors, data)) return 'support vectors';
  if (rows.some((row) => row < 0 || (kernel.type === 'precomputed' && row >= data.features))) return 'row numbers';
  const fits = coefficients.rows === count && coefficients.columns === rows.length;
  return fits ? undefined : 'coefficients';
}

function suitsClasses({ classes, positive = classes[0], classWeights, threshold }: ClassifierData): boolean {
  return (
    (!threshold || classes.length === 2) &&
    classes.includes(positive) &&
    (classWeights ?? classes).length === classes.length
  );
}

function suitsKernel(vectors: Features, { functions: { kernel }, features }: ModelData): boolean {
  if (isTexts(vectors)) return readsTexts(kernel) || kernel.type === 'custom';
  const columns = kernel.type === 'precomputed' ? 0 : features;
  return !readsTexts(kernel) && vectors.columns === columns;
}
