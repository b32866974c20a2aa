import { MaxMarginError } from '../core/errors.ts';
import { asOptions } from '../core/options.ts';
import { mapInSlices } from '../core/progress.ts';
import type { DataInput, LabelOf, ListLabelOf, MultiLabelInput, UnlabelledInput } from '../data/dataset.ts';
import { sequence } from '../data/features.ts';
import type { Label, ModelTask } from '../model/model-data.ts';
import { describeColumns } from '../preprocess/summary.ts';
import type {
  AnyOptions,
  ClassifierOptions,
  MultiLabelOptions,
  OneClassOptions,
  RegressorOptions,
} from '../train/options.ts';
import { skewNotes } from '../train/skew.ts';
import { targetCopyWarnings } from '../train/target-copy.ts';
import type { trainClassifier, trainMultiLabel, trainOneClass, trainRegressor } from '../train/train.ts';
import type { EvaluateOptions } from './evaluate.ts';
import { baselineWarnings } from './metrics/baseline.ts';
import { predictionOf } from './metrics/outputs.ts';
import type {
  ClassifierEvaluation,
  MultiLabelEvaluation,
  OneClassEvaluation,
  RegressorEvaluation,
} from './metrics/types.ts';
import type { CrossValidation } from './results.ts';
import type { FoldOptions } from './validation/folds.ts';
import { type FoldOutputs, openStudy, type Study, type Trainer, tallyFolds, taskOf } from './validation/study.ts';
import { Validator } from './validation/validator.ts';

export type CrossValidateOptions = FoldOptions & EvaluateOptions;

/**
 * Predicts each row by a model that did not see it. All preprocessing is fitted inside each fold.
 * It takes the trainer's options too.
 *
 * @example
 * const { metrics, predictions } = await crossValidate(trainClassifier, { x, y }, { folds: 10, cost: 4 });
 */
export function crossValidate<const Data extends DataInput>(
  trainer: typeof trainClassifier,
  data: Data,
  options?: ClassifierOptions<LabelOf<Data>> & CrossValidateOptions,
): Promise<CrossValidation<LabelOf<Data>, ClassifierEvaluation<LabelOf<Data>>>>;
export function crossValidate<const Data extends MultiLabelInput>(
  trainer: typeof trainMultiLabel,
  data: Data,
  options?: MultiLabelOptions & CrossValidateOptions,
): Promise<CrossValidation<ListLabelOf<Data>[], MultiLabelEvaluation<ListLabelOf<Data>>>>;
export function crossValidate(
  trainer: typeof trainRegressor,
  data: DataInput,
  options?: RegressorOptions & CrossValidateOptions,
): Promise<CrossValidation<number, RegressorEvaluation>>;
export function crossValidate(
  trainer: typeof trainOneClass,
  data: DataInput | UnlabelledInput,
  options?: OneClassOptions & CrossValidateOptions,
): Promise<CrossValidation<1 | -1, OneClassEvaluation>>;
export function crossValidate(
  task: ModelTask,
  data: DataInput | UnlabelledInput,
  options?: AnyOptions & CrossValidateOptions,
): Promise<CrossValidation>;
export async function crossValidate(
  trainer: Trainer,
  data: DataInput | MultiLabelInput | UnlabelledInput,
  given: AnyOptions & CrossValidateOptions = {},
): Promise<CrossValidation<unknown, unknown>> {
  const began = performance.now();
  const { curves, ...options } = asOptions(given, 'crossValidate');
  const study = await openStudy(taskOf(trainer), data, options);
  const [all] = await new Validator(study).validate([study.options], [...sequence(study.folds.count)], study.run);
  const finished = all.filter(({ cutShort }) => !cutShort);
  if (finished.length === 0) {
    throw new MaxMarginError('time-limit', 'Time ran out before any fold was fitted. Raise the time limit.');
  }
  const cut = `Time ran out, so only ${finished.length} of the ${study.folds.count} folds are scored. Raise the time limit.`;
  const { dataset, whole } = study;
  const tally = tallyFolds(study, finished);
  const metrics = tally.result(curves);
  const ofFits = [...targetCopyWarnings(dataset.x, whole), ...finished.flatMap(({ warnings }) => warnings())];
  return {
    metrics,
    folds: await mapInSlices(finished, study.run.signal, (fold) => tallyFolds(study, [fold]).result()),
    ...outOfFold(study, finished),
    columns: describeColumns(whole.encoder),
    warnings: [
      ...study.warnings,
      ...(finished.length < study.folds.count ? [cut] : []),
      ...distinctWarnings(ofFits),
      ...baselineWarnings(metrics, options.threshold === undefined ? undefined : 'f1'),
    ],
    notes: [...whole.notes, ...skewNotes(whole, metrics.task), ...study.notes, ...tally.notes],
    seconds: (performance.now() - began) / 1000,
  };
}

function outOfFold(
  { dataset, whole }: Study,
  folds: FoldOutputs[],
): Pick<CrossValidation<unknown>, 'foldOfRow' | 'predictions' | 'probabilities'> {
  const foldOfRow = Array.from(dataset.y, () => -1);
  const predictions = foldOfRow.map((): Label | Label[] | undefined => undefined);
  const probabilities = foldOfRow.map((): number[] | undefined => undefined);
  for (const [fold, { rows, outputs }] of folds.entries()) {
    const { classes, scores, calibrated } = outputs;
    const places = whole.classes.map((label) => classes.indexOf(label));
    for (const [at, row] of rows.entries()) {
      foldOfRow[row] = fold;
      predictions[row] = outputs.lists?.[at] ?? predictionOf(outputs, at);
      if (calibrated && scores) probabilities[row] = places.map((k) => (k < 0 ? 0 : scores[at * classes.length + k]));
    }
  }
  return { foldOfRow, predictions, ...(folds.some(({ outputs }) => outputs.calibrated) && { probabilities }) };
}

/** Folds give the same warning with slightly different figures. */
function distinctWarnings(all: string[]): string[] {
  return [...new Map(all.map((warning) => [warning.replace(/[\d.]+/g, ''), warning])).values()];
}
