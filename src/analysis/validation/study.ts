import { checkAgainst, invalidOption } from '../../core/options.ts';
import { runSteps } from '../../core/steps.ts';
import type { DataInput, Dataset, UnlabelledInput } from '../../data/dataset.ts';
import type { ModelTask } from '../../model/model-data.ts';
import type { RunOptions } from '../../solvers/job.ts';
import { chooseMulticlass } from '../../train/classes.ts';
import type { AnyOptions } from '../../train/options.ts';
import { type Prepared, prepare } from '../../train/prepare.ts';
import { checkOptions, runOptionsOf, type Settings } from '../../train/settings.ts';
import { trainClassifier, trainOneClass, trainRegressor } from '../../train/train.ts';
import { withTruth } from '../evaluate.ts';
import type { Outputs } from '../metrics/outputs.ts';
import { Tally, type Truth } from '../metrics/tally.ts';
import { FOLD_OPTIONS, type FoldOptions, type Folds, makeFolds, rareClassWarnings } from './folds.ts';

/** One of the three training functions, or the name of its task. */
export type Trainer = typeof trainClassifier | typeof trainRegressor | typeof trainOneClass | ModelTask;

/** The data in its folds, and all that the fits of a cross-validation or a search have in common. */
export interface Study {
  dataset: Dataset;
  truth: Truth;
  folds: Folds;
  /** The options of training, as given and as checked. */
  options: AnyOptions;
  settings: Settings;
  run: RunOptions;
  /** All the rows, prepared together. */
  whole: Prepared;
  warnings: string[];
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
  if (trainer === trainRegressor || trainer === 'regress') return 'regress';
  if (trainer === trainOneClass || trainer === 'one-class') return 'one-class';
  throw invalidOption('The first argument must be trainClassifier, trainRegressor or trainOneClass.');
}

export async function openStudy(
  task: ModelTask,
  data: DataInput | UnlabelledInput,
  given: AnyOptions & FoldOptions,
): Promise<Study> {
  const { folds: count, groups, timeOrder, ...options } = given;
  checkAgainst(FOLD_OPTIONS, { folds: count, groups, timeOrder }, 'cross-validation');
  const settings = checkOptions(task, options);
  if (settings.warmStart) throw invalidOption('warmStart does not apply to folds: that model has seen their rows.');
  const run = runOptionsOf(settings);
  const { dataset: all, truth } = withTruth(task, data);
  // Rows without weight are dealt apart, so that they leave no fold short of real ones.
  const strata = Array.from(all.y, (label, row) => (all.weights?.[row] === 0 ? '' : task === 'regress' ? 0 : label));
  const { dataset, folds } = makeFolds(all, strata, { folds: count, groups, timeOrder, seed: settings.seed });
  const whole = await runSteps(prepare(dataset, settings), { signal: run.signal });
  // What is wrong with all the rows, such as having one class, is better said now than by each fold.
  if (task === 'classify') chooseMulticlass(whole.classes, settings);
  const warnings = task === 'classify' ? rareClassWarnings(dataset.y, folds.count) : [];
  return { dataset, truth, folds, options, settings, run, whole, warnings };
}

/** The metrics of these folds' predictions together. Ranking the rows takes most of the time. */
export function tallyFolds({ settings: { task }, whole }: Study, folds: FoldOutputs[], withScores = true): Tally {
  const tally = new Tally(task, task === 'classify' ? whole.classes : undefined);
  for (const { outputs, truth } of folds) {
    tally.add(withScores ? outputs : { ...outputs, scores: undefined }, truth);
  }
  return tally;
}
