import * as v from 'valibot';
import { doubles, finite, numberWhere, positive } from '../core/schemas.ts';
import { type Features, isTexts, rowCount } from '../data/features.ts';
import { readsTexts } from '../kernels/kernel.ts';
import { encoderSchema } from '../preprocess/schema.ts';
import type { ClassifierData, ModelData } from './model-data.ts';
import { featuresSchema, integers, isRising, kernelSchema, sparseSchema, width } from './parts-schema.ts';
import { damaged, parsePart } from './safetensors.ts';
import { functionCount } from './voting.ts';

function modelSchema() {
  const texts = v.array(v.string());
  const rising = v.pipe(doubles, v.check<Float64Array>(isRising));
  const support = v.object({ vectors: featuresSchema, rows: integers, coefficients: sparseSchema });
  const number = numberWhere(() => true);
  const label = v.union([v.string(), finite, v.boolean()]);
  const quantiles = v.pipe(rising, v.minLength(2));
  const deciding = {
    sigmoids: v.optional(v.object({ slopes: doubles, offsets: doubles })),
    threshold: v.optional(v.object({ rule: v.string(), cutoffs: doubles })),
  };
  const common = {
    functions: v.object({
      kernel: kernelSchema,
      bias: doubles,
      weights: v.optional(doubles),
      support: v.optional(support),
    }),
    formulation: v.object({
      type: v.picklist(['c-svc', 'nu-svc', 'epsilon-svr', 'nu-svr', 'one-class', 'svdd']),
      ...v.entriesFromList(['cost', 'nu', 'epsilon'], v.optional(number)),
    }),
    features: width,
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
      classes: v.pipe(v.array(label), v.minLength(2), v.maxLength(0xffff)),
      spellings: v.optional(texts),
      positive: v.optional(label),
      classWeights: v.optional(v.array(positive)),
      multiclass: v.picklist(['ovo', 'ovr']),
      ...deciding,
    }),
    v.object({
      task: v.literal('multi-label'),
      ...common,
      labels: v.pipe(v.array(label), v.minLength(1)),
      balanced: v.optional(v.literal(true)),
      ...deciding,
    }),
    v.object({
      task: v.literal('regress'),
      ...common,
      targetSpread: v.optional(positive),
      logShift: v.optional(finite),
      residuals: v.optional(
        v.object({
          quantiles,
          meanError: finite,
          bands: v.optional(v.pipe(v.array(v.object({ center: finite, quantiles })), v.minLength(2))),
        }),
      ),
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
