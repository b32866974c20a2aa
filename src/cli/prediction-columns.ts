import { MaxMarginError } from '../core/errors.ts';
import type { Model } from '../model/load.ts';
import type { ClassifierData, Label, ModelData } from '../model/model-data.ts';
import { labelProbabilities } from '../model/multi-label.ts';
import { inlierScore } from '../model/one-class.ts';
import { intervalsAt } from '../model/regressor.ts';
import { chooseClasses, classProbabilities, contestsOf } from '../model/voting.ts';

export interface ColumnFlags {
  probabilities?: boolean;
  decisionValues?: boolean;
  interval?: number;
  json?: boolean;
}

export type Cell = Label | Label[];

/** A list in CSV, as training reads it. */
export function listCell(labels: Label[]): string {
  return labels.some((label) => /[|;,[({]/.test(String(label))) ? JSON.stringify(labels) : labels.join('|');
}

/** Columns of `predict`'s output. `cells` turns rows × functions of decision values into rows × names. */
export interface Columns {
  names: string[];
  cells: (decisions: Float64Array) => ArrayLike<Cell>;
}

export function predictionColumns(model: Model, flags: ColumnFlags): Columns[] {
  const columns: Columns[] = [predictions(model, flags)];
  if (flags.probabilities) columns.push(probabilities(model.data));
  if (flags.interval !== undefined) columns.push(interval(model.data, flags.interval));
  if (flags.decisionValues) columns.push({ names: decisionNames(model.data), cells: (decisions) => decisions });
  return columns;
}

/** In CSV a numeric class is spelt as the training file spelt it. */
function predictions(model: Model, { json }: ColumnFlags): Columns {
  const { data } = model;
  if (model.task === 'multi-label') {
    // Lists stay arrays in JSON.
    const written = (labels: Label[]): Cell => (json ? labels : listCell(labels));
    return { names: ['prediction'], cells: (decisions) => model.fromDecisions(decisions).map(written) };
  }
  const spelt = new Map(
    data.task === 'classify' && !json ? data.spellings?.map((text, at) => [data.classes[at], text]) : [],
  );
  const labelsOf = (decisions: Float64Array): Label[] =>
    data.task === 'classify' && data.sigmoids
      ? Array.from(chooseClasses(data, decisions, probabilitiesOf(data, decisions)), (at) => data.classes[at])
      : model.fromDecisions(decisions);
  return {
    names: ['prediction'],
    cells: (decisions) => labelsOf(decisions).map((label) => spelt.get(label) ?? label),
  };
}

const knownProbabilities = new WeakMap<Float64Array, Float64Array>();

/** A calibrated model's predictions need them too, and with many classes they take most of the time. */
function probabilitiesOf(data: ClassifierData, decisions: Float64Array): Float64Array {
  if (!knownProbabilities.has(decisions)) knownProbabilities.set(decisions, classProbabilities(data, decisions));
  return knownProbabilities.get(decisions) as Float64Array;
}

function uncalibrated(what: string): MaxMarginError {
  return new MaxMarginError('unsupported', `This model has no ${what}. Train it again with --probability.`);
}

function probabilities(data: ModelData): Columns {
  if (data.task === 'regress') {
    throw new MaxMarginError('unsupported', 'A regressor has no probabilities. For a range, use --interval 0.95.');
  }
  if (data.task === 'one-class') {
    const { marks } = data;
    if (!marks) throw uncalibrated('scores');
    return { names: ['score'], cells: (decisions) => decisions.map((value) => inlierScore(marks, value)) };
  }
  if (!data.sigmoids) throw uncalibrated('probabilities');
  if (data.task === 'multi-label') {
    const { labels, sigmoids } = data;
    return {
      names: labels.map((label) => `probability_${label}`),
      cells: (decisions) => labelProbabilities(sigmoids, decisions),
    };
  }
  const names = data.classes.map((label) => `probability_${label}`);
  return { names, cells: (decisions) => probabilitiesOf(data, decisions) };
}

function interval(data: ModelData, coverage: number): Columns {
  if (data.task !== 'regress') {
    throw new MaxMarginError('unsupported', 'Only a regressor has prediction intervals. Use --probabilities.');
  }
  if (!data.residuals) throw uncalibrated('prediction intervals');
  const intervalOf = intervalsAt(data.residuals, coverage);
  return {
    names: ['low', 'high'],
    cells: (decisions) => Array.from(decisions, intervalOf).flatMap(({ low, high }) => [low, high]),
  };
}

/** A value is positive for the class that is named first. */
function decisionNames(data: ModelData): string[] {
  if (data.task === 'multi-label') return data.labels.map((label) => `decision_${label}`);
  if (data.task !== 'classify' || data.classes.length === 2) return ['decision'];
  const { classes } = data;
  return contestsOf(classes.length, data.multiclass).map(
    ({ positive, negative }) =>
      `decision_${classes[positive]}_vs_${negative === undefined ? 'rest' : classes[negative]}`,
  );
}
