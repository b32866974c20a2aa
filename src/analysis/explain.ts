import { anyOption, asOptions, checkAgainst, invalidOption, seedOption, wholeOption } from '../core/options.ts';
import { Random } from '../core/random.ts';
import { type DataInput, inputCount, selectInputs, toUnlabelled, type UnlabelledInput } from '../data/dataset.ts';
import { sampleRows } from '../data/sampling.ts';
import { dataOf } from '../model/given.ts';
import type { PredictOptions } from '../model/model.ts';
import { PREDICT_OPTIONS } from '../model/model.ts';
import type { AnyModel } from './evaluate.ts';
import { columnCount } from './explanation/columns.ts';
import { findContributions } from './explanation/contributions.ts';
import { findImportances } from './explanation/importance.ts';
import { RowSample } from './explanation/sample.ts';
import { labelsAnomalies } from './metrics/anomaly-labels.ts';
import { chooseMetric } from './metrics/choice.ts';
import type { Metric } from './metrics/types.ts';
import type { Contributions, Importances } from './results.ts';

export interface ExplainOptions extends Omit<PredictOptions, 'device'> {
  /** Explains this row's prediction, counted from 0, and not the whole model. */
  row?: number;
  /** What importance is measured in. Accuracy or R² by default. */
  metric?: Metric;
  /** How often each column is shuffled: 5 times by default. */
  repeats?: number;
  /** The most rows to use. By default 2,000 for importance and 100 for one row, and fewer with many columns. */
  sample?: number;
  seed?: number;
}

const { device: _, ...RUNNING } = PREDICT_OPTIONS;
const EXPLAIN_OPTIONS = {
  row: wholeOption(0),
  metric: anyOption(),
  repeats: wholeOption(1, 1000),
  sample: wholeOption(2),
  seed: seedOption(),
  ...RUNNING,
} satisfies Record<keyof ExplainOptions, unknown>;

/** Up to this many columns get the full sample; more get a smaller one, down to a tenth. */
const FEW_COLUMNS = 25;

/**
 * Tells how much a model relies on each column of the data, or with `row`, what each adds to that row's prediction.
 * A text's share is then broken down by its words.
 *
 * @example
 * const { importances } = await explain(model, test);
 * const { base, columns } = await explain(model, test, { row: 0 });
 */
export function explain(
  model: AnyModel,
  data: DataInput | UnlabelledInput,
  options: ExplainOptions & { row: number },
): Promise<Contributions>;
export function explain(
  model: AnyModel,
  data: DataInput | UnlabelledInput,
  options?: ExplainOptions & { row?: undefined },
): Promise<Importances>;
export async function explain(
  model: AnyModel,
  data: DataInput | UnlabelledInput,
  options: ExplainOptions = {},
): Promise<Contributions | Importances> {
  dataOf(model);
  const { row, sample, seed = 0, threads, signal, onProgress } = asOptions(options, 'explain');
  if (row === undefined) return new Explainer(model, options).add(data).importances(onProgress);
  checkAgainst(EXPLAIN_OPTIONS, options, 'explain');
  const { x } = toUnlabelled(data);
  if (row >= inputCount(x)) {
    throw invalidOption(`The data has only ${inputCount(x)} rows. Choose one of them to explain.`);
  }
  const random = new Random(seed);
  const rows = [row, ...sampleRows(inputCount(x), sample ?? sampleSize(model, 100), random)];
  const running = { threads, signal, onProgress };
  return { row, ...(await findContributions(model, selectInputs(x, rows), random, running)) };
}

/** Finds the columns' importances on data that comes in batches. */
export class Explainer {
  private readonly model: AnyModel;
  private readonly options: ExplainOptions;
  private readonly sample: RowSample;

  constructor(model: AnyModel, options: ExplainOptions) {
    checkAgainst(EXPLAIN_OPTIONS, options, 'explain');
    this.model = model;
    this.options = options;
    this.sample = new RowSample(model, options.sample ?? sampleSize(model, 2000), options.seed ?? 0);
  }

  add(data: DataInput | UnlabelledInput): this {
    this.sample.add(data);
    return this;
  }

  importances(onProgress: PredictOptions['onProgress']): Promise<Importances> {
    const { model } = this;
    const { metric: asked, repeats = 5, seed = 0, threads, signal } = this.options;
    const { x, truth } = this.sample.rows();
    const isUnlabelled = model.task === 'one-class' && asked === undefined && !labelsAnomalies(truth.y);
    const metric = isUnlabelled
      ? 'inliers'
      : chooseMetric(model.task, asked, 'classWeights' in model.data && model.data.classWeights);
    return findImportances(model, x, truth, { metric, repeats, random: new Random(seed), threads, signal, onProgress });
  }
}

function sampleSize(model: AnyModel, full: number): number {
  return Math.ceil(full * Math.min(1, Math.max(0.1, FEW_COLUMNS / columnCount(model.data))));
}
