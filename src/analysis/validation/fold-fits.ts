import { chunksOf } from '../../core/chunks.ts';
import { inTurn, mapInSlices, secondsLeft } from '../../core/progress.ts';
import { type Control, isPast, runSteps, type Steps } from '../../core/steps.ts';
import { type Dataset, selectInputs } from '../../data/dataset.ts';
import { selectRows } from '../../data/features.ts';
import { Decider } from '../../model/decider.ts';
import type { ModelTask } from '../../model/model-data.ts';
import type { FitResult } from '../../solvers/job.ts';
import { defaultRunner } from '../../solvers/runner.ts';
import { buildModel } from '../../train/build.ts';
import type { AnyOptions } from '../../train/options.ts';
import { type Plan, planTasks } from '../../train/plan.ts';
import type { Prepared } from '../../train/prepare.ts';
import { toTarget } from '../../train/prepare.ts';
import { checkOptions, type Settings } from '../../train/settings.ts';
import { train } from '../../train/train.ts';
import { findWarnings } from '../../train/warnings.ts';
import { readOutputs } from '../metrics/outputs.ts';
import type { Truth } from '../metrics/tally.ts';
import { FoldJob, hasPairs } from './fold-job.ts';
import type { FoldOutputs, Study } from './study.ts';

export interface Fold {
  number: number;
  heldOut: Int32Array;
  /** Of the held-out rows. */
  truth: Truth;
  /** All the rows, with weight 0 on those that the fold's model must not see. */
  training: Dataset;
  prepared: Prepared;
  /** Its features and classes are those of the whole data, so it can share a job with other folds. */
  shares: boolean;
}

/** Fits every candidate on every one of these folds in one job. Gives `outputs[candidate][fold]`. */
export async function fitTogether(
  { settings, whole, run }: Study,
  candidates: AnyOptions[],
  folds: Fold[],
  control: Control,
): Promise<FoldOutputs[][]> {
  const batch = new FoldJob(folds[0].shares ? whole : folds[0].prepared);
  const { signal } = control;
  const readers = await mapInSlices(candidates, signal, (options) => {
    const own = checkOptions(settings.task, options);
    return folds.map((fold) => {
      const plan = planTasks(fold.prepared, own);
      const find = batch.add(plan, fold.number, fold.heldOut);
      return (results: FitResult[][]) => readFits(fold, own, plan, find(results));
    });
  });
  const results = await (settings.runner ?? defaultRunner)(batch.job, { ...run, ...control });
  const outputs = await inTurn(readers.flat(), { signal }, (read) => runSteps(read(results), { signal }));
  return chunksOf(outputs, folds.length);
}

function* readFits(
  { heldOut: rows, truth, prepared }: Fold,
  settings: Settings,
  plan: Plan,
  fits: FitResult[],
): Steps<FoldOutputs> {
  const values = hasPairs(plan)
    ? yield* new Decider(buildModel(prepared, settings, plan, fits)).evaluate(selectRows(prepared.x, rows), {
        threads: settings.threads,
      })
    : heldOutValues(prepared, rows.length, fits);
  return {
    rows,
    truth,
    outputs: readOutputs(
      {
        task: settings.task,
        classes: prepared.classes,
        labels: prepared.labelSets?.labels ?? [],
        multiclass: plan.multiclass,
      },
      values,
    ),
    cutShort: fits.some(({ stop }) => stop === 'time-limit'),
    warnings: () => findWarnings(prepared, settings, plan, fits),
  };
}

function heldOutValues(prepared: Prepared, rows: number, fits: FitResult[]): Float64Array {
  const inUnits = toTarget(prepared);
  const values = new Float64Array(rows * fits.length);
  for (const [f, { heldOut = [] }] of fits.entries()) {
    for (let row = 0; row < heldOut.length; row++) values[row * fits.length + f] = inUnits(heldOut[row]);
  }
  return values;
}

/** Calibration and thresholds have folds of their own within each fold, so they take a whole model. */
export async function fitCalibrated(
  task: ModelTask,
  options: AnyOptions,
  { training, heldOut: rows, truth }: Fold,
  { deadline, signal, onProgress }: Control,
): Promise<FoldOutputs> {
  const model = await train(task, training, { ...options, signal, onProgress, timeLimit: secondsLeft(deadline) });
  const cutShort = isPast(deadline);
  const x = model.encode(selectInputs(training.x, rows));
  const values = await model.decideEncoded(x, { signal, threads: options.threads });
  const { warnings } = model.training;
  return { rows, truth, outputs: readOutputs(model.data, values), cutShort, warnings: () => warnings };
}

/** A fold that is left with one class predicts that class. */
export function onlyClass({ heldOut: rows, truth, prepared: { classes } }: Fold, calibrated: boolean): FoldOutputs {
  const outputs = {
    classes,
    predicted: new Int32Array(rows.length),
    scores: new Float64Array(rows.length).fill(1),
    calibrated,
  };
  return { rows, truth, outputs, cutShort: false, warnings: () => [] };
}
