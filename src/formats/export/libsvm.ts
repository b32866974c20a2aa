import { inPieces } from '../../core/chunks.ts';
import { sumOf } from '../../core/statistics.ts';
import { isSparse, type Matrix } from '../../data/features.ts';
import { quote, quoteAll } from '../../data/messages.ts';
import { KERNELS, svmType } from '../../model/libsvm/read.ts';
import type { ClassifierData, DecisionFunctions, ModelData } from '../../model/model-data.ts';
import { sumsOf } from '../../model/sums.ts';
import { withAllColumns } from '../../preprocess/select-features.ts';
import { firstIndexOf } from '../../preprocess/summary.ts';
import { type Affine, columnNotes, type Input, preprocessingOf } from './inputs.ts';
import { type PairLayout, pairLayout } from './pair-layout.ts';
import { cannotExport, type Exported, type Portable, portable } from './portable.ts';

const FORMAT = "LIBSVM's format";

export async function exportLibsvm(given: ModelData): Promise<Exported> {
  const data = portable(given, FORMAT, KERNELS);
  const steps = preprocessingOf(data, FORMAT);
  checkInputs(steps.inputs ?? []);
  if (data.task === 'classify' && data.threshold) throw cannotExport(FORMAT, 'the threshold', 'Export to onnx');
  if (steps.maps) throw cannotExport(FORMAT, "the columns' transforms and weights", 'Export to onnx');
  if (data.task === 'regress' && data.logShift !== undefined)
    throw cannotExport(FORMAT, "the target's logarithm", 'Export to onnx');
  if (data.task === 'classify' && data.sigmoids && data.classWeights) {
    const cure = 'Export to onnx, or train without probabilities';
    throw cannotExport(FORMAT, 'the choice of a class by its weight × probability', cure);
  }
  const all = steps.selected ? withAllFeatures(data.functions, steps.selected, steps.width) : data.functions;
  const functions = steps.scaling ? withScaling(all, steps.scaling) : all;
  const bytes = new Uint8Array(await new Blob([...libsvmText({ ...data, functions })]).arrayBuffer());
  const notes = [
    ...columnNotes(steps.inputs),
    steps.inputs && 'LIBSVM takes an absent value as 0, and not as missing. Fill in missing values before predicting.',
    data.task === 'classify' && data.sigmoids && 'Run svm-predict with -b 1, to get the most probable class as here.',
    data.task === 'regress' && data.residuals && "The file keeps the residuals' mean size, and not their quantiles.",
    data.task === 'one-class' && data.marks && 'LIBSVM gives scores in steps of 0.1.',
  ];
  return { bytes, notes: notes.filter((note) => typeof note === 'string') };
}

function checkInputs(inputs: Input[]): void {
  const names = (chosen: Input[]): string => quoteAll(chosen.map(({ name }) => name));
  const categories = inputs.filter((input) => 'category' in input);
  if (categories.length > 0)
    throw cannotExport(FORMAT, `the encoding of the category columns (${names(categories)})`, 'Export to onnx');
  const extreme = inputs.filter((input) => 'scale' in input && (input.scale.tails || input.scale.missingCodes));
  if (extreme.length === 0) return;
  throw cannotExport(
    FORMAT,
    `the treatment of extreme values in ${names(extreme)}`,
    'Export to onnx, or train with --scale standard',
  );
}

/** Only a linear model can ignore a feature, by the weight 0. */
function withAllFeatures(
  { kernel, weights, bias }: DecisionFunctions,
  selected: number[],
  width: number,
): DecisionFunctions {
  if (!weights) throw cannotExport(FORMAT, 'the selection of features', 'Export to onnx, or use the linear kernel');
  return { kernel, weights: withAllColumns(weights, selected, width), bias };
}

/** Only a linear model can take in the scaling: w·((x − c) × f) + b = (w × f)·x + b − (w × f)·c. */
function withScaling({ kernel, weights, bias }: DecisionFunctions, { center, factor }: Affine): DecisionFunctions {
  if (!weights) {
    const cure = 'Export to onnx, or scale the data with svm-scale and train with --scale none';
    throw cannotExport(FORMAT, 'the scaling of the columns', cure);
  }
  const width = factor.length;
  const scaled = weights.map((weight, at) => weight * factor[at % width]);
  const shift = (f: number): number => sumOf(center, (value, k) => value * scaled[f * width + k]);
  return { kernel, weights: scaled, bias: bias.map((value, f) => value - shift(f)) };
}

/** LIBSVM reads a label as a C int. */
export function isLibsvmLabel(label: unknown): boolean {
  return typeof label !== 'boolean' && (Number(label) | 0) === Number(label);
}

function labelsOf({ classes }: ClassifierData): number[] {
  const labels = classes.map(Number);
  const wrong = classes.find((label, at) => !isLibsvmLabel(label) || labels.indexOf(labels[at]) < at);
  if (wrong === undefined) return labels;
  throw cannotExport(FORMAT, `the label ${quote(wrong)}`, 'Number the classes with whole numbers, or export to onnx');
}

/** The fields that follow rho, in the file's order. */
function taskFields(data: Portable, { groups }: PairLayout): Record<string, Iterable<number> | undefined> {
  if (data.task === 'regress') return { probA: data.residuals && [data.residuals.meanError] };
  if (data.task === 'one-class') return { prob_density_marks: data.marks };
  if (data.sigmoids && data.multiclass === 'ovr') {
    throw cannotExport(FORMAT, 'probabilities of one class against the rest', 'Train with --multiclass ovo');
  }
  return {
    label: labelsOf(data),
    probA: data.sigmoids?.slopes.map((slope) => -slope),
    probB: data.sigmoids?.offsets,
    nr_sv: groups.map((group) => group.length),
  };
}

function headerOf(data: Portable, layout: PairLayout): string {
  const { kernel } = data.functions;
  const fields: Record<string, Iterable<number | string> | undefined | false> = {
    svm_type: [svmType(data.formulation.type)],
    kernel_type: [kernel.type],
    degree: 'degree' in kernel && [kernel.degree],
    gamma: 'gamma' in kernel && [kernel.gamma],
    coef0: 'coef0' in kernel && [kernel.coef0],
    nr_class: [Math.max(2, layout.groups.length)],
    total_sv: [sumOf(layout.groups, (group) => group.length)],
    rho: layout.rho,
    ...taskFields(data, layout),
    SV: [],
  };
  const lines = Object.entries(fields).map(([name, values]) => (values ? `${[name, ...values].join(' ')}\n` : ''));
  return lines.join('');
}

function entriesOf(x: Matrix, row: number, firstIndex: number): string {
  const sparse = isSparse(x) ? x : undefined;
  const start = sparse ? sparse.offsets[row] : row * x.columns;
  const end = sparse ? sparse.offsets[row + 1] : start + x.columns;
  let text = '';
  for (let at = start; at < end; at++) {
    if (x.values[at] !== 0) text += `${(sparse ? sparse.indices[at] : at - start) + firstIndex}:${x.values[at]} `;
  }
  return text;
}

/** The text of a model file, in pieces, with every number in full. The model must have one of LIBSVM's kernels. */
export function* libsvmText(data: Portable): Generator<string> {
  const { vectors, coefficients } = sumsOf(data.functions);
  const layout = pairLayout(data, coefficients);
  const { kernel, support } = data.functions;
  const rows = kernel.type === 'precomputed' ? support?.rows : undefined;
  const firstIndex = firstIndexOf(data.encoder);
  const lines = layout.groups.flat();
  yield headerOf(data, layout);
  yield* inPieces(lines.length, (at) => {
    const [vector, values] = lines[at];
    return `${values.join(' ')} ${rows ? `0:${rows[vector] + 1} ` : entriesOf(vectors, vector, firstIndex)}\n`;
  });
}
