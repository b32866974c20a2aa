import { checkAgainst, invalidOption } from '../../core/options.ts';
import { runSteps } from '../../core/steps.ts';
import type { DataInput, Dataset, MultiLabelInput, UnlabelledInput } from '../../data/dataset.ts';
import { mergeSpellings } from '../../data/labels.ts';
import type { ModelTask } from '../../model/model-data.ts';
import { typedAs } from '../../preprocess/infer.ts';
import type { RunOptions } from '../../solvers/job.ts';
import { duplicatesIn } from '../../train/calibration-folds.ts';
import { classWeightsOf } from '../../train/class-weights.ts';
import { chooseMulticlass } from '../../train/classes.ts';
import type { AnyOptions } from '../../train/options.ts';
import { type Prepared, prepare } from '../../train/prepare.ts';
import { select } from '../../train/select.ts';
import { checkOptions, runOptionsOf, type Settings } from '../../train/settings.ts';
import { trainClassifier, trainMultiLabel, trainOneClass, trainRegressor } from '../../train/train.ts';
import { withTruth } from '../evaluate.ts';
import type { Classes } from '../metrics/confusion.ts';
import type { Outputs } from '../metrics/outputs.ts';
import { type Scored, Tally, type Truth } from '../metrics/tally.ts';
import { FOLD_OPTIONS, type FoldOptions, type Folds, makeFolds, rareClassWarnings, takeGroups } from './folds.ts';

/** One of the training functions, or the name of its task. */
export type Trainer =
  typeof trainClassifier | typeof trainMultiLabel | typeof trainRegressor | typeof trainOneClass | ModelTask;

/** The data in its folds, and all that the fits of a cross-validation or a search have in common. */
export interface Study {
  /** The rows that the last model is trained on. */
  given: Dataset;
  /** The same with the columns' types settled, so that folds and samples read them as that model will. */
  dataset: Dataset;
  truth: Truth;
  folds: Folds;
  /** Whether the user said how many folds there are to be. */
  foldsAreStated: boolean;
  /** The options of training, as given and as checked. */
  options: AnyOptions;
  settings: Settings;
  run: RunOptions;
  /** All the rows, prepared together. */
  whole: Prepared;
  scored: Scored;
  warnings: string[];
  notes: string[];
}

/** What one fold's model says about the rows that it did not see. */
export interface FoldOutputs {
  rows: Int32Array;
  truth: Truth;
  outputs: Outputs;
  /** Whether the time limit ended a fit. The outputs then say nothing about the options. */
  cutShort: boolean;
  warnings: () => readonly string[];
}

export function taskOf(trainer: Trainer): ModelTask {
  if (trainer === trainClassifier || trainer === 'classify') return 'classify';
  if (trainer === trainMultiLabel || trainer === 'multi-label') return 'multi-label';
  if (trainer === trainRegressor || trainer === 'regress') return 'regress';
  if (trainer === trainOneClass || trainer === 'one-class') return 'one-class';
  throw invalidOption('The first argument must be trainClassifier, trainMultiLabel, trainRegressor or trainOneClass.');
}

export async function openStudy(
  task: ModelTask,
  data: DataInput | MultiLabelInput | UnlabelledInput,
  given: AnyOptions & FoldOptions,
): Promise<Study> {
  const { folds: count, groups, timeOrder, ...options } = given;
  checkAgainst(FOLD_OPTIONS, { folds: count, groups, timeOrder }, 'cross-validation');
  const settings = checkOptions(task, options);
  if (settings.warmStart) throw invalidOption('warmStart does not apply to folds: that model has seen their rows.');
  const run = runOptionsOf(settings);
  const read = withTruth(task, data);
  const { keys, rest: dataset } = takeGroups(task === 'classify' ? mergeSpellings(read.dataset) : read.dataset, groups);
  const truth = { ...read.truth, y: read.truth.y && dataset.y };
  const whole = await select(await runSteps(prepare(dataset, settings), { signal: run.signal }), settings, run);
  // What is wrong with all the rows, such as having one class, is better said now than by each fold.
  if (task === 'classify') chooseMulticlass(whole.classes, settings);
  const typed = { ...dataset, x: typedAs(dataset.x, whole.encoder) };
  // Rows without weight are dealt apart, so that they leave no fold short of real ones.
  const strata = Array.from(dataset.y, (label, row) =>
    dataset.weights?.[row] === 0 ? '' : task === 'regress' ? 0 : label,
  );
  const duplicates = keys || timeOrder ? undefined : duplicatesIn(typed.x, settings);
  const folds = makeFolds(strata, { folds: count, keys, duplicates, timeOrder, seed: settings.seed });
  const warnings = task === 'classify' ? rareClassWarnings(dataset.y, folds.count) : [];
  // The positive class is settled on all the rows. A fold may lack it, and needs it only for a threshold.
  const positive = settings.threshold !== undefined && whole.classes.length === 2 ? whole.positive : undefined;
  const ofFolds = { options: { ...options, positive }, settings: { ...settings, positive } };
  const scored =
    task === 'classify' ? { task, ...pickClasses(whole, settings) } : { task, labels: whole.labelSets?.labels ?? [] };
  return {
    given: dataset,
    dataset: typed,
    truth,
    folds,
    foldsAreStated: count !== undefined,
    ...ofFolds,
    run,
    whole,
    scored,
    warnings,
    notes: duplicates ? [duplicates.note] : [],
  };
}

function pickClasses(whole: Prepared, settings: Settings): Classes {
  return { classes: whole.classes, positive: whole.positive, classWeights: classWeightsOf(whole, settings) };
}

/** The metrics of these folds' predictions together. Ranking the rows takes most of the time. */
export function tallyFolds({ scored }: Study, folds: FoldOutputs[], withScores = true): Tally {
  const tally = new Tally(scored);
  for (const { outputs, truth } of folds) {
    tally.add(withScores ? outputs : { ...outputs, scores: undefined }, truth);
  }
  return tally;
}
