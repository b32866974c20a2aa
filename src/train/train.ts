import { runSteps, throwIfAborted } from '../core/steps.ts';
import {
  checkDataset,
  checkUnlabelled,
  type DataInput,
  type Dataset,
  forTask,
  type LabelOf,
  type ListLabelOf,
  type MultiLabelInput,
  type UnlabelledInput,
} from '../data/dataset.ts';
import { modelFromData } from '../model/all-routes.ts';
import type { Classifier } from '../model/classifier.ts';
import type { Model } from '../model/load.ts';
import type { ModelTask } from '../model/model-data.ts';
import type { MultiLabelModel } from '../model/multi-label.ts';
import type { OneClassModel } from '../model/one-class.ts';
import type { Regressor } from '../model/regressor.ts';
import { typedAs } from '../preprocess/infer.ts';
import { defaultRunner } from '../solvers/runner.ts';
import { buildModel } from './build.ts';
import { CUT_SHORT, learnFromFolds } from './calibration.ts';
import { addFolds, collectHeldOut, dealFolds, duplicatesIn, holdsOut } from './calibration-folds.ts';
import type { AnyOptions, ClassifierOptions, MultiLabelOptions, OneClassOptions, RegressorOptions } from './options.ts';
import { planTasks } from './plan.ts';
import { prepare } from './prepare.ts';
import { reweight } from './reweight.ts';
import { select } from './select.ts';
import { selectingRunner } from './selecting-runner.ts';
import { checkOptions, runOptionsOf } from './settings.ts';
import { skewNotes } from './skew.ts';
import { targetCopyWarnings } from './target-copy.ts';
import { startFrom } from './warm-start.ts';

/**
 * Trains a model for a task that is known only at run time.
 * @example const model = await train('regress', { x, y }, { cost: 10 });
 */
export async function train(
  task: ModelTask,
  input: DataInput | MultiLabelInput | UnlabelledInput,
  options?: AnyOptions,
): Promise<Model> {
  const began = performance.now();
  const settings = checkOptions(task, options);
  const run = runOptionsOf(settings);
  throwIfAborted(run.signal);
  const checking =
    task === 'one-class' ? checkUnlabelled(input as UnlabelledInput) : checkDataset(forTask(task, input) as DataInput);
  const dataset = await runSteps<Dataset>(checking, { signal: run.signal });
  const encoded = await runSteps(prepare(dataset, settings), { signal: run.signal });
  const unselected = await reweight(encoded, settings, settings.reweight ?? 0, run);
  const prepared = await select(unselected, settings, run);

  const plan = planTasks(prepared, settings);
  if (settings.warmStart) startFrom(settings.warmStart.data, task, prepared, plan);
  const typed = typedAs(dataset.x, prepared.encoder);
  const foldOf = holdsOut(settings) ? dealFolds(prepared, settings.seed, duplicatesIn(typed, settings)) : undefined;
  const tasks = foldOf ? addFolds(prepared, plan.tasks, settings, foldOf) : plan.tasks;
  const { x, y, weights } = prepared;
  const runner =
    foldOf && x !== unselected.x ? selectingRunner(unselected, settings, foldOf) : (settings.runner ?? defaultRunner);
  const results = await runner({ x, y, weights, tasks }, run);

  const fits = plan.tasks.flatMap(({ fits }, t) => results[t].slice(0, fits.length));
  let data = buildModel(prepared, settings, plan, fits);
  const warnings = [...targetCopyWarnings(typed, prepared), ...data.training.warnings];
  const notes = [...data.training.notes, ...skewNotes(prepared, task)];
  if (foldOf) {
    if (results.flat().some(({ heldOut, stop }) => heldOut && stop === 'time-limit')) warnings.push(CUT_SHORT);
    const heldOut = collectHeldOut(prepared, tasks, results);
    data = await runSteps(learnFromFolds(data, prepared, settings, heldOut, { warnings, notes }), {
      signal: run.signal,
    });
  }
  const seconds = (performance.now() - began) / 1000;
  return modelFromData({ ...data, training: Object.freeze({ ...data.training, seconds, warnings, notes }) });
}

/**
 * Trains a classifier: C-SVC, or nu-SVC when `nu` is given.
 * @example
 * const model = await trainClassifier({ x, y }, { kernel: { type: 'rbf', gamma: 0.5 }, cost: 10 });
 * const species = await trainClassifier({ rows: penguins, target: 'species' }, { probability: true });
 */
export function trainClassifier<const Data extends DataInput, const Calibrated extends boolean = false>(
  data: Data,
  options?: ClassifierOptions<LabelOf<Data>> & { probability?: Calibrated },
): Promise<Classifier<LabelOf<Data>, Calibrated>>;
export function trainClassifier(data: DataInput, options?: AnyOptions): Promise<unknown> {
  return train('classify', data, options);
}

/**
 * Trains one model that gives each row any number of labels. The labels share the preprocessing and the kernel values.
 * @example const model = await trainMultiLabel({ x: ['late and rude', 'fine'], y: [['delivery', 'staff'], []] });
 */
export function trainMultiLabel<const Data extends MultiLabelInput, const Calibrated extends boolean = false>(
  data: Data,
  options?: MultiLabelOptions & { probability?: Calibrated },
): Promise<MultiLabelModel<ListLabelOf<Data>, Calibrated>>;
export function trainMultiLabel(data: MultiLabelInput, options?: AnyOptions): Promise<unknown> {
  return train('multi-label', data, options);
}

/**
 * Trains a regressor: epsilon-SVR, or nu-SVR when `nu` is given.
 * @example const model = await trainRegressor({ rows: houses, target: 'price' }, { cost: 10 });
 */
export function trainRegressor<const Calibrated extends boolean = false>(
  data: DataInput,
  options?: RegressorOptions & { probability?: Calibrated },
): Promise<Regressor<Calibrated>> {
  return train('regress', data, options) as Promise<Regressor<Calibrated>>;
}

/**
 * Learns the region that the rows lie in, to tell new rows that are like them from those that are not.
 * @example const model = await trainOneClass({ x: readings }, { nu: 0.05 });
 */
export function trainOneClass<const Calibrated extends boolean = false>(
  data: UnlabelledInput | DataInput,
  options?: OneClassOptions & { probability?: Calibrated },
): Promise<OneClassModel<Calibrated>> {
  return train('one-class', data, options) as Promise<OneClassModel<Calibrated>>;
}
