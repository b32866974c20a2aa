import { MaxMarginError } from '../core/errors.ts';
import { extent, sumOf } from '../core/statistics.ts';
import { finishSteps, type Steps } from '../core/steps.ts';
import { type Dataset, inputCount } from '../data/dataset.ts';
import { type Features, type Matrix, rowCount, selectRows, sequence } from '../data/features.ts';
import { classFinder, defaultPositive, mergeSpellings, namedPositive } from '../data/labels.ts';
import { invalidData, quote } from '../data/messages.ts';
import { isTable, pick } from '../data/table.ts';
import { type Kernel, readsTexts } from '../kernels/kernel.ts';
import type { Label } from '../model/model-data.ts';
import { inTargetUnits } from '../model/target-units.ts';
import { type Encoder, encode, fitEncoder, textsAsTable } from '../preprocess/encoder.ts';
import { mapFeatures } from '../preprocess/feature-maps.ts';
import { firstMaps } from '../preprocess/fit-maps.ts';
import { evenSample } from '../preprocess/profile.ts';
import type { FeatureMap, TableEncoder } from '../preprocess/types.ts';
import { givenClassWeights } from './class-weights.ts';
import { type Classes, numberClasses } from './classes.ts';
import { needsVariance, settleKernel } from './kernel-option.ts';
import { type LabelSets, numberLists } from './label-sets.ts';
import { withOccurringColumns } from './occurring-columns.ts';
import type { KernelOption } from './options.ts';
import type { Settings } from './settings.ts';
import { varianceOfValues } from './spreads.ts';

/** Training rows as the solvers take them. One serves for any cost and any kernel parameters. */
export interface Prepared {
  x: Features;
  /** A table's features before the encoder's maps, if it has any. */
  unmapped?: Matrix;
  /** Class numbers, regression targets as they are solved, or zeros for one class. */
  y: Float64Array;
  weights?: Float64Array;
  encoder?: Encoder;
  target?: string;
  spellings?: Dataset['spellings'];
  notes: string[];
  /** The sorted labels and each one's summed row weights. Empty unless the task is to classify. */
  classes: Label[];
  totals: number[];
  positive?: Label;
  /** For a multi-label model, whose `y` numbers the lists. */
  labelSets?: LabelSets;
  /** In regression, ln(target + logShift) stands for the target. */
  logShift?: number;
  /** In regression on a table: target = mean + spread × y. */
  targetScale?: { mean: number; spread: number };
  /** Of all x's values, once gamma 'scale' has needed it. */
  variance?: number;
}

/** The scale `blend` moves a number this share of the way to its rank. All the way, it would lose the sizes of gaps. */
const RANK_SHARE = 1 / 3;
/** Quantiles come from this many rows. */
const ROWS_FOR_CURVES = 2000;

/** Fits the preprocessing to these rows alone, and applies it. */
export function* prepare(given: Dataset<Label>, settings: Settings): Steps<Prepared> {
  const { task, kernel, scale, columns, ngrams } = settings;
  const dataset = task === 'classify' ? mergeSpellings(given) : given;
  const weights = rowWeights(dataset, settings);
  const targets = prepareTargets(dataset, weights, settings);
  const texts = kernel.type === 'custom' ? (kernel.texts ?? Array.isArray(dataset.x)) : readsTexts(kernel as Kernel);
  const notes = [...(dataset.notes ?? [])];
  const onNote = (note: string): void => void notes.push(note);
  const extrapolates = task === 'regress' && (kernel.type === 'linear' || kernel.type === 'polynomial');
  const purpose = { texts, novelty: task === 'one-class', linearTarget: extrapolates ? targets.y : undefined };
  // One table for both passes, so that its texts are split once.
  const inputs = Array.isArray(dataset.x) && !texts ? textsAsTable(dataset.x) : dataset.x;
  const fitted = yield* fitEncoder(inputs, { scale, columns, ngrams, weights, onNote, ...purpose });
  const encoder = withOccurringColumns(fitted, inputs, settings, onNote);
  const x = yield* encode(encoder, inputs, onNote);
  if (kernel.type === 'precomputed') checkPrecomputed(x as Matrix, encoder);
  let prepared: Prepared = {
    x,
    weights,
    encoder,
    target: dataset.target,
    spellings: dataset.spellings,
    notes,
    ...targets,
    positive: choosePositive(dataset, targets, settings),
  };
  if (scale === 'blend') prepared = yield* withFirstMaps(prepared, RANK_SHARE);
  if (settings.targetTransform === 'log') takeLogarithm(prepared);
  if (task === 'regress' && scale !== 'none' && isTable(dataset.x)) standardiseTarget(prepared);
  // Finding the variance here, in steps, spares `kernelFor` a long pass.
  if (needsVariance(kernel)) prepared.variance = yield* varianceOfValues(prepared.x as Matrix, weights);
  return prepared;
}

/** Gives a table's features their first maps, unless they have some. */
export function* withFirstMaps(prepared: Prepared, rankShare: number): Steps<Prepared> {
  const { encoder, x, weights } = prepared;
  if (encoder?.kind !== 'table' || encoder.maps) return prepared;
  const rows = evenSample(rowsWithWeight(weights, rowCount(x)), ROWS_FOR_CURVES);
  return yield* withMaps(prepared, firstMaps(encoder, selectRows(x as Matrix, rows), rankShare));
}

export function* withMaps(prepared: Prepared, maps: FeatureMap[]): Steps<Prepared> {
  const unmapped = prepared.unmapped ?? (prepared.x as Matrix);
  const x = yield* mapFeatures({ ...unmapped, values: unmapped.values.slice() }, maps);
  return { ...prepared, x, unmapped, encoder: { ...(prepared.encoder as TableEncoder), maps }, variance: undefined };
}

export function rowsWithWeight(weights: Float64Array | undefined, count: number): Int32Array {
  return weights ? sequence(count).filter((row) => weights[row] > 0) : sequence(count);
}

/** Turns a value as it was solved into the target's own units. */
export function toTarget(prepared: Prepared): (value: number) => number {
  const { mean, spread } = targetScaleOf(prepared);
  return (value) => inTargetUnits(mean + spread * value, prepared.logShift);
}

export function targetScaleOf({ targetScale }: Prepared): NonNullable<Prepared['targetScale']> {
  return targetScale ?? { mean: 0, spread: 1 };
}

/** The kernel with every parameter settled for these rows. */
export function kernelFor(prepared: Prepared, kernel: KernelOption): Kernel {
  return settleKernel(kernel, (rule) => {
    const x = prepared.x as Matrix;
    if (rule === 'auto') return 1 / Math.max(1, x.columns);
    prepared.variance ??= finishSteps(varianceOfValues(x, prepared.weights));
    if (x.columns > 0 && !Number.isFinite(prepared.variance)) {
      throw new MaxMarginError('overflow', 'The features are so large that their squares overflow. Scale them.');
    }
    const gamma = 1 / (x.columns * prepared.variance);
    return gamma > 0 && gamma < Infinity ? gamma : 1;
  });
}

/** The rows' own weights, and 0 for those of a class whose weight is 0: such a class is as good as absent. */
function rowWeights(dataset: Dataset<Label>, settings: Settings): Float64Array | undefined {
  if (!givenClassWeights(settings, []).some(({ weight }) => weight === 0)) return dataset.weights;
  const labels = [...new Set(dataset.y)];
  const dropped = new Set(
    givenClassWeights(settings, labels).map(({ weight, at }) => (weight === 0 ? labels[at] : undefined)),
  );
  return Float64Array.from(dataset.y as ArrayLike<Label>, (label, row) =>
    dropped.has(label) ? 0 : (dataset.weights?.[row] ?? 1),
  );
}

function choosePositive(dataset: Dataset, { classes, totals }: Classes, { positive }: Settings): Label | undefined {
  if (positive !== undefined && classes.length > 1) return namedPositive(classes, positive);
  const carried = classes.length === 2 && dataset.positive !== undefined ? classFinder(classes)(dataset.positive) : -1;
  return classes[carried] ?? defaultPositive(classes, totals);
}

function prepareTargets(
  dataset: Dataset<Label>,
  weights: Float64Array | undefined,
  { task }: Settings,
): Classes & Pick<Prepared, 'labelSets'> {
  if (task === 'multi-label') {
    const { y, ...labelSets } = numberLists(dataset.y, weights);
    return { y, classes: [], totals: [], labelSets };
  }
  if (dataset.multiLabel && task !== 'one-class') {
    throw invalidData('The labels are lists. Train a multi-label model: trainMultiLabel, or --task multi-label.');
  }
  if (task === 'classify') return numberClasses(dataset.y, weights);
  const y = new Float64Array(inputCount(dataset.x));
  for (let row = 0; task === 'regress' && row < y.length; row++) {
    const target = dataset.y[row];
    if (typeof target !== 'number') {
      const found = `the target of row ${row + 1} is ${quote(target)}`;
      throw invalidData(`Regression needs numbers, but ${found}. Correct it, or classify.`);
    }
    y[row] = target;
  }
  return { y, classes: [], totals: [] };
}

function checkPrecomputed(x: Matrix, encoder: Encoder | undefined): void {
  if (encoder) {
    throw invalidData('A precomputed kernel takes a matrix of numbers, with no scaling.');
  }
  if (x.rows !== x.columns) {
    const found = `${x.rows} rows and ${x.columns} columns`;
    throw invalidData(`A precomputed kernel needs a column for each row, but x has ${found}.`);
  }
}

/** Where there are zeros, the least target above 0 is added first: ln(1 + y) for counts. */
function takeLogarithm(prepared: Prepared): void {
  const { y, weights } = prepared;
  const used = pick(y, rowsWithWeight(weights, y.length));
  const [least] = extent(used);
  if (least < 0) throw invalidData(`The target has no logarithm, since it falls to ${least}. Leave its transform out.`);
  const shift = least > 0 ? 0 : used.some(Boolean) ? extent(used.filter(Boolean))[0] : 1;
  prepared.y = y.map((value, row) => (weights?.[row] === 0 ? 0 : Math.log(value + shift)));
  prepared.logShift = shift;
}

function standardiseTarget(prepared: Prepared): void {
  const { y, weights } = prepared;
  const weighted = (term: (value: number) => number): number =>
    sumOf(y, (value, row) => (weights?.[row] ?? 1) * term(value));
  const total = weighted(() => 1);
  const mean = y[0] + weighted((value) => value - y[0]) / total;
  const spread = Math.sqrt(weighted((value) => (value - mean) ** 2) / total) || 1;
  prepared.y = y.map((value) => (value - mean) / spread);
  prepared.targetScale = { mean, spread };
}
