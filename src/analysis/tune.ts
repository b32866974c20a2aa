import { asOptions, invalidOption } from '../core/options.ts';
import { partOf, secondsLeft } from '../core/progress.ts';
import type { DataInput, LabelOf, ListLabelOf, MultiLabelInput, UnlabelledInput } from '../data/dataset.ts';
import { invalidData } from '../data/messages.ts';
import type { Classifier } from '../model/classifier.ts';
import type { Model } from '../model/load.ts';
import type { ModelTask } from '../model/model-data.ts';
import type { MultiLabelModel } from '../model/multi-label.ts';
import type { OneClassModel } from '../model/one-class.ts';
import type { Regressor } from '../model/regressor.ts';
import type {
  AnyOptions,
  ClassifierOptions,
  MultiLabelOptions,
  OneClassOptions,
  RegressorOptions,
} from '../train/options.ts';
import { checkOptions } from '../train/settings.ts';
import {
  train,
  type trainClassifier,
  type trainMultiLabel,
  type trainOneClass,
  type trainRegressor,
} from '../train/train.ts';
import { labelsAnomalies } from './metrics/anomaly-labels.ts';
import { baselineWarnings } from './metrics/baseline.ts';
import { chooseMetric, positiveFor } from './metrics/choice.ts';
import type {
  ClassifierEvaluation,
  Metric,
  MultiLabelEvaluation,
  OneClassEvaluation,
  RegressorEvaluation,
} from './metrics/types.ts';
import type { Trial, Tuned } from './results.ts';
import { axesFor, defaultPoint } from './search/axes.ts';
import { type Grid, nearestFirst, nothingToSearch, optionsAt, pointsOfGrid } from './search/grid.ts';
import { Scoreboard } from './search/scoreboard.ts';
import { climb, parameterSearch, searchGrid } from './search/strategies.ts';
import { tableSearch } from './search/table-search.ts';
import type { FoldOptions } from './validation/folds.ts';
import { openStudy, type Trainer, tallyFolds, taskOf } from './validation/study.ts';

export interface TuneOptions extends FoldOptions {
  /** Every point of it is fitted on every fold. Without it, the search finds its own way over the parameters not given. */
  grid?: Grid | 'libsvm';
  /** By default R², or the accuracy, weighted if the classes are. */
  metric?: Metric;
}

/** The search's share of a time limit. The rest is for the last fit, which is cheaper than any one point's folds. */
const SEARCH_SHARE = 0.75;

/**
 * Finds the parameters that cross-validate best, and trains on all the rows with them. It takes the trainer's options too.
 *
 * @example
 * const { model, parameters, score } = await tune(trainClassifier, { rows: penguins, target: 'species' });
 * await tune(trainClassifier, { x, y }, { grid: { cost: logRange(0.1, 1000) }, metric: 'f1', timeLimit: 60 });
 */
export function tune<const Data extends DataInput, const Calibrated extends boolean = false>(
  trainer: typeof trainClassifier,
  data: Data,
  options?: ClassifierOptions<LabelOf<Data>> & TuneOptions & { probability?: Calibrated },
): Promise<Tuned<Classifier<LabelOf<Data>, Calibrated>, ClassifierEvaluation<LabelOf<Data>>>>;
export function tune<const Data extends MultiLabelInput, const Calibrated extends boolean = false>(
  trainer: typeof trainMultiLabel,
  data: Data,
  options?: MultiLabelOptions & TuneOptions & { probability?: Calibrated },
): Promise<Tuned<MultiLabelModel<ListLabelOf<Data>, Calibrated>, MultiLabelEvaluation<ListLabelOf<Data>>>>;
export function tune<const Calibrated extends boolean = false>(
  trainer: typeof trainRegressor,
  data: DataInput,
  options?: RegressorOptions & TuneOptions & { probability?: Calibrated },
): Promise<Tuned<Regressor<Calibrated>, RegressorEvaluation>>;
export function tune<const Calibrated extends boolean = false>(
  trainer: typeof trainOneClass,
  data: DataInput,
  options?: OneClassOptions & TuneOptions & { probability?: Calibrated },
): Promise<Tuned<OneClassModel<Calibrated>, OneClassEvaluation>>;
export function tune(
  task: ModelTask,
  data: DataInput | UnlabelledInput,
  options?: AnyOptions & TuneOptions,
): Promise<Tuned<Model>>;
export async function tune(
  trainer: Trainer,
  data: DataInput | MultiLabelInput | UnlabelledInput,
  all: AnyOptions & TuneOptions = {},
): Promise<Tuned<unknown>> {
  const began = Date.now();
  const { grid, metric: asked, ...given } = asOptions(all, 'tune');
  const task = taskOf(trainer);
  // A threshold is cut from the ranking of the rows, so the best ranking serves it best.
  const likely = task === 'classify' && given.threshold !== undefined ? 'averagePrecision' : undefined;
  const metric = chooseMetric(task, asked ?? likely, task === 'classify' && given.classWeights);
  const study = await openStudy(task, data, metric === 'logLoss' ? { ...given, probability: true } : given);
  if (task === 'one-class' && !labelsAnomalies(study.truth.y)) {
    throw invalidData(
      'Tuning a one-class model needs labels to score it by: 1 or true for an anomaly, and 0 or false for a normal row.',
    );
  }
  const { options, settings, run } = study;
  const board = new Scoreboard(study, metric);
  await search(board, grid, run.deadline && began + SEARCH_SHARE * (run.deadline - began));

  const best = chooseBest(board);
  const last = {
    positive: given.positive,
    timeLimit: secondsLeft(run.deadline),
    onProgress: partOf(run.onProgress, 0.95, 1),
  };
  const model = await train(task, study.given, { ...optionsAt(options, settings.kernel, best.parameters), ...last });
  const isScored = best.status === 'scored';
  const tally = isScored
    ? tallyFolds(study, await board.finalOutputsOf(best, { signal: run.signal, deadline: run.deadline }))
    : undefined;
  const metrics = tally?.result(true);
  return {
    model,
    metric,
    ...positiveFor(metric, metrics),
    parameters: best.parameters,
    score: isScored ? best.score : undefined,
    metrics,
    trials: board.trials,
    folds: board.folds,
    complete: board.trials.every(({ status }) => status !== 'unfinished'),
    warnings: [
      ...study.warnings,
      ...searchWarnings(board, isScored),
      ...(metrics ? baselineWarnings(metrics, metric) : []),
    ],
    notes: [...study.notes, ...(tally?.notes ?? [])],
    seconds: (Date.now() - began) / 1000,
  };
}

function search(board: Scoreboard, grid: TuneOptions['grid'], deadline: number | undefined): Promise<void> {
  const { options, settings, run } = board.study;
  const control = { signal: run.signal, deadline, onProgress: partOf(run.onProgress, 0, 0.95) };
  if (grid === undefined) {
    const ofTable = tableSearch(board.study);
    if (ofTable) return climb(board, ofTable, control);
    const axes = axesFor(board.study);
    if (axes.length === 0) throw nothingToSearch();
    return climb(board, parameterSearch(axes), control);
  }
  if (typeof grid === 'string' && grid !== 'libsvm')
    throw invalidOption("grid must be 'libsvm', or lists of values by parameter.");
  const points = pointsOfGrid(grid, settings);
  for (const point of points) checkOptions(settings.task, optionsAt(options, settings.kernel, point));
  return searchGrid(board, points, control);
}

/** When time ran out before any point was scored, the best so far has to do, or else the one nearest to the defaults. */
function chooseBest(board: Scoreboard): Trial {
  const unfinished = board.trials.filter(({ status }) => status === 'unfinished');
  const best = board.best() ?? nearestFirst(unfinished, defaultPoint(board.study))[0];
  if (best) return best;
  throw board.failure ?? invalidData(`No fold has rows of two classes, which ${board.metric} needs. Use fewer folds.`);
}

function searchWarnings(board: Scoreboard, isScored: boolean): string[] {
  const { trials, failure } = board;
  const count = (status: Trial['status']): number => trials.filter((trial) => trial.status === status).length;
  const outcome = isScored
    ? `so this is the best of the ${count('scored')} that were scored`
    : board.best()
      ? 'so this is the best point on part of the rows'
      : 'so the model is not tuned';
  return [
    ...(count('unfinished') > 0
      ? [
          `Time ran out with ${count('unfinished')} of ${trials.length} points unfinished, ${outcome}. Raise the time limit.`,
        ]
      : []),
    ...(failure ? [`${count('failed')} of ${trials.length} points gave no model. ${failure.message}`] : []),
  ];
}
