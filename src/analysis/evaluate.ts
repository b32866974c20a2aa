import { asOptions, checkAgainst, flagOption, invalidOption } from '../core/options.ts';
import { partOf } from '../core/progress.ts';
import {
  type DataInput,
  type Dataset,
  forTask,
  type MultiLabelInput,
  toDataset,
  toUnlabelled,
  type UnlabelledInput,
} from '../data/dataset.ts';
import { LABEL_OPTION, namedPositive } from '../data/labels.ts';
import type { Classifier } from '../model/classifier.ts';
import { dataOf } from '../model/given.ts';
import type { BaseModel, PredictOptions } from '../model/model.ts';
import { PREDICT_OPTIONS } from '../model/model.ts';
import type { Label, ModelData, ModelTask } from '../model/model-data.ts';
import type { MultiLabelModel } from '../model/multi-label.ts';
import type { Regressor } from '../model/regressor.ts';
import { rowsFrom, slicesOf } from '../model/slices.ts';
import { readOutputs } from './metrics/outputs.ts';
import { Tally, type Truth, truthOf } from './metrics/tally.ts';
import type {
  ClassifierEvaluation,
  Evaluation,
  MultiLabelEvaluation,
  OneClassEvaluation,
  RegressorEvaluation,
} from './metrics/types.ts';

export type AnyModel = BaseModel<ModelData, Label | Label[]>;

export type EvaluationOf<Model> =
  Model extends Classifier<infer L>
    ? ClassifierEvaluation<L>
    : Model extends MultiLabelModel<infer L>
      ? MultiLabelEvaluation<L>
      : Model extends Regressor
        ? RegressorEvaluation
        : Model extends { task: 'one-class' }
          ? OneClassEvaluation
          : Evaluation;

export interface EvaluateOptions {
  /** Adds `curves`: ROC and calibration, or residuals. */
  curves?: boolean;
}

export interface EvaluatorOptions {
  /** The class that precision, recall, F1 and the curves are about, in place of the model's own. */
  positive?: Label;
}

/** The rows and what they should give. Only a one-class model can do without labels. */
export function withTruth(
  task: ModelTask,
  data: DataInput | MultiLabelInput | UnlabelledInput,
): { dataset: Dataset; truth: Truth } {
  const { y, rows, target } = (data ?? {}) as { y?: unknown; rows?: unknown; target?: unknown };
  const labelled = task !== 'one-class' || (rows ? target : y) !== undefined;
  const dataset = labelled ? toDataset(forTask(task, data) as DataInput) : toUnlabelled(data as UnlabelledInput);
  return { dataset, truth: { y: labelled ? dataset.y : undefined, weights: dataset.weights } };
}

function tallyFor(data: ModelData, options: EvaluatorOptions): Tally {
  checkAgainst({ positive: LABEL_OPTION }, options, 'evaluate');
  if (options.positive === undefined) return new Tally(data);
  if (data.task !== 'classify') throw invalidOption('positive needs a classifier. Leave it out.');
  return new Tally({ ...data, positive: namedPositive(data.classes, options.positive) });
}

/**
 * Scores a model on data that comes in batches, in bounded memory.
 *
 * @example
 * const evaluator = new Evaluator(model);
 * for await (const batch of batches) await evaluator.addAsync(batch);
 * evaluator.result().accuracy;
 */
export class Evaluator<Model extends AnyModel> {
  private readonly model: Model;
  private readonly tally: Tally;
  private readonly onNote?: (note: string) => void;

  /** `onNote` hears of unseen categories and the like. */
  constructor(model: Model, onNote?: (note: string) => void, options: EvaluatorOptions = {}) {
    this.model = model;
    this.tally = tallyFor(dataOf(model), options);
    this.onNote = onNote;
  }

  /** Predicts a batch on this thread. */
  add(data: DataInput | MultiLabelInput | UnlabelledInput): this {
    for (const { x, truth } of this.slicesOf(data)) {
      this.tally.add(readOutputs(this.model.data, this.model.decideEncodedSync(x)), truth);
    }
    return this;
  }

  /** Predicts a batch on all cores, without blocking the event loop. */
  async addAsync(data: DataInput | MultiLabelInput | UnlabelledInput, options: PredictOptions = {}): Promise<this> {
    checkAgainst(PREDICT_OPTIONS, options, 'addAsync');
    for (const { x, truth, part } of this.slicesOf(data)) {
      const values = await this.model.decideEncoded(x, { ...options, onProgress: partOf(options.onProgress, ...part) });
      this.tally.add(readOutputs(this.model.data, values), truth);
    }
    return this;
  }

  result(options: EvaluateOptions = {}): EvaluationOf<Model> {
    checkAgainst({ curves: flagOption() }, options, 'evaluate');
    for (const note of this.tally.notes) this.onNote?.(note);
    return this.tally.result(options.curves) as EvaluationOf<Model>;
  }

  private *slicesOf(data: DataInput | MultiLabelInput | UnlabelledInput) {
    const { dataset, truth } = withTruth(this.model.task, data);
    for (const { x, start, end, part } of slicesOf(this.model.encode(dataset.x, this.onNote), this.model.data)) {
      yield { x, part, truth: end - start < dataset.y.length ? truthOf(truth, rowsFrom(start, end)) : truth };
    }
  }
}

/**
 * A model's metrics on labelled rows.
 *
 * @example
 * const { accuracy, f1, confusion } = evaluate(model, test);
 */
export function evaluate<Model extends AnyModel>(
  model: Model,
  data: DataInput | MultiLabelInput | UnlabelledInput,
  options: EvaluateOptions & EvaluatorOptions = {},
): EvaluationOf<Model> {
  const { positive, ...others } = asOptions(options, 'evaluate');
  return new Evaluator(model, undefined, { positive }).add(data).result(others);
}
