// Turns a LIBSVM model into ours. Its decision values are positive for the earlier class of a pair; ours, for the later.

import { MaxMarginError } from '../../core/errors.ts';
import { type SparseMatrix, sequence } from '../../data/features.ts';
import { LIMITS } from '../../data/limits.ts';
import type { Kernel } from '../../kernels/kernel.ts';
import { plainEncoder } from '../../preprocess/types.ts';
import type { ClassifierData, DecisionFunctions, ModelData, Residuals } from '../model-data.ts';
import { checkModelData } from '../schema.ts';
import { contestsOf } from '../voting.ts';
import { badModel, ModelText } from './text.ts';

/** In the order of svm-train's -s and -t. */
export const FORMULATIONS = ['c-svc', 'nu-svc', 'one-class', 'epsilon-svr', 'nu-svr'] as const;
export const KERNELS = ['linear', 'polynomial', 'rbf', 'sigmoid', 'precomputed'] as const;

export const svmType = (formulation: string): string => formulation.replace('-', '_');

/** A linear model with more weights than this predicts from its support vectors. */
const MOST_WEIGHTS = 2 ** 23;

type Support = NonNullable<DecisionFunctions['support']>;

/**
 * The model of a LIBSVM file. Index i is column i − 1, unless a support vector has the index 0.
 * `asWritten` keeps each index as its column and two classes in the file's order, as svm-predict needs.
 */
export function readLibsvmModel(bytes: Uint8Array, asWritten = false): ModelData {
  const text = new ModelText(bytes);
  const type = FORMULATIONS[text.choice('svm_type', FORMULATIONS.map(svmType))];
  const kernel = readKernel(text);
  const classifies = type.endsWith('svc');
  const [classes] = classifies ? text.counts('nr_class', 1) : [2];
  if (classes < 2) throw new MaxMarginError('one-class', 'This LIBSVM model knows one class only. Train on two.');
  const rho = text.numbers('rho', (classes * (classes - 1)) / 2);
  const { vectors, coefficients } = text.vectors(classes - 1);
  const zeroBased = kernel.type !== 'precomputed' && (asWritten || vectors.indices.includes(0));
  const { features, ...placed } = kernel.type === 'precomputed' ? bySerials(vectors) : byIndices(vectors, zeroBased);

  const terms = classifies ? pairTerms(text.counts('nr_sv', classes), coefficients) : oneRow(coefficients);
  const bias = Float64Array.from(rho, (value) => (classifies ? value : -value));
  const common = {
    functions: { kernel, bias, support: { ...placed, coefficients: terms } },
    // The file keeps neither the cost and nu, nor how training went.
    formulation: { type },
    training: {
      converged: true,
      objective: NaN,
      gap: NaN,
      iterations: NaN,
      rows: NaN,
      seconds: 0,
      warnings: [],
      notes: [],
    },
    features,
    encoder: zeroBased ? plainEncoder(features, 0) : undefined,
  };
  const data = checkModelData({ ...common, ...(classifies ? classParts(text, classes) : otherParts(text, type)) });
  // More than two classes stay in the file's order, since that order decides a tied vote.
  if (data.task === 'classify' && classes === 2 && !asWritten && data.classes[0] > data.classes[1]) {
    data.classes = data.classes.toReversed();
    for (const signed of [data.functions.bias, data.functions.support?.coefficients.values, data.sigmoids?.offsets])
      signed?.set(signed.map((value) => -value));
  }
  if (kernel.type === 'linear' && bias.length * features <= MOST_WEIGHTS) data.functions.weights = sumWeights(data);
  return data;
}

function readKernel(text: ModelText): Kernel {
  const type = KERNELS[text.choice('kernel_type', KERNELS)];
  const number = (name: string): number => text.numbers(name, 1)[0];
  if (type === 'linear' || type === 'precomputed') return { type };
  if (type === 'rbf') return { type, gamma: number('gamma') };
  const shared = { gamma: number('gamma'), coef0: number('coef0') };
  return type === 'sigmoid' ? { type, ...shared } : { type, ...shared, degree: number('degree') };
}

function byIndices(vectors: SparseMatrix, zeroBased: boolean): Omit<Support, 'coefficients'> & { features: number } {
  const shift = zeroBased ? 0 : 1;
  const features = Math.max(1, vectors.columns - shift);
  const indices = vectors.indices.map((index) => index - shift);
  return { vectors: { ...vectors, indices, columns: features }, rows: sequence(vectors.rows), features };
}

/** With a precomputed kernel, a support vector is its training row's number alone. */
function bySerials({ values, offsets, rows: count, columns }: SparseMatrix): ReturnType<typeof byIndices> {
  const isSerial = (value: number) => Number.isInteger(value) && value >= 1 && value <= LIMITS.features;
  if (columns > 1 || offsets[count] !== count || !values.every(isSerial)) {
    throw badModel('with a precomputed kernel, each support vector must be 0:serial');
  }
  const rows = Int32Array.from(values, (serial) => serial - 1);
  const features = rows.reduce((most, row) => Math.max(most, row + 1), 1);
  return { vectors: { values: new Float64Array(0), rows: count, columns: 0 }, rows, features };
}

function oneRow(coefficients: number[]): SparseMatrix {
  const { length } = coefficients;
  const offsets = Int32Array.of(0, length);
  return { values: new Float64Array(coefficients), indices: sequence(length), offsets, rows: 1, columns: length };
}

/** Vectors come class by class, each with a coefficient for every other class. */
function pairTerms(sizes: number[], coefficients: number[]): SparseMatrix {
  const width = sizes.length - 1;
  const starts = [0];
  for (const size of sizes) starts.push(starts[starts.length - 1] + size);
  const columns = starts[sizes.length];
  if (columns * width !== coefficients.length) throw badModel('nr_sv does not add up to total_sv');
  const [values, indices, offsets]: number[][] = [[], [], [0]];
  const take = (owner: number, column: number): void => {
    for (let vector = starts[owner]; vector < starts[owner + 1]; vector++) {
      if (coefficients[vector * width + column] === 0) continue;
      values.push(-coefficients[vector * width + column]);
      indices.push(vector);
    }
  };
  for (const { negative: i = 0, positive: j } of contestsOf(sizes.length, 'ovo')) {
    take(i, j - 1);
    take(j, i);
    offsets.push(values.length);
  }
  const arrays = {
    values: new Float64Array(values),
    indices: new Int32Array(indices),
    offsets: new Int32Array(offsets),
  };
  return { ...arrays, rows: offsets.length - 1, columns };
}

/** LIBSVM's P(earlier class) = 1 / (1 + exp(A d + B)). Its d is our −f, so the slope is −A and the offset B. */
function classParts(text: ModelText, count: number): Partial<ClassifierData> {
  const classes = text.numbers('label', count);
  if (new Set(classes).size < count) throw badModel('a label occurs twice');
  const ofPairs = (name: string) => new Float64Array(text.numbers(name, (count * (count - 1)) / 2));
  const sigmoids = text.has('probA')
    ? { slopes: ofPairs('probA').map((a) => -a), offsets: ofPairs('probB') }
    : undefined;
  return { task: 'classify', classes, multiclass: 'ovo', sigmoids };
}

function otherParts(text: ModelText, type: string): Partial<ModelData> {
  if (type !== 'one-class') {
    return { task: 'regress', residuals: text.has('probA') ? laplace(text.numbers('probA', 1)[0]) : undefined };
  }
  const marks = text.has('prob_density_marks') ? new Float64Array(text.numbers('prob_density_marks', 10)) : undefined;
  return { task: 'one-class', marks };
}

/** LIBSVM takes residuals to have the density exp(−|z| / scale) / 2 scale. Its endless tails stop at a share of 1e-4. */
function laplace(scale: number): Residuals {
  const quantiles = Float64Array.from({ length: 1001 }, (_, k) => {
    const tail = Math.max(Math.min(k, 1000 - k) / 1000, 1e-4);
    return Math.sign(500 - k) * scale * Math.log(2 * tail);
  });
  return { quantiles, meanError: scale };
}

/** w = Σ coefficient × vector, for each function. */
function sumWeights({ functions, features }: ModelData): Float64Array {
  const { coefficients: terms, vectors } = functions.support as Support & { vectors: SparseMatrix };
  const weights = new Float64Array(terms.rows * features);
  for (let f = 0; f < terms.rows; f++) {
    for (let term = terms.offsets[f]; term < terms.offsets[f + 1]; term++) {
      const vector = terms.indices[term];
      for (let at = vectors.offsets[vector]; at < vectors.offsets[vector + 1]; at++) {
        weights[f * features + vectors.indices[at]] += terms.values[term] * vectors.values[at];
      }
    }
  }
  return weights;
}
