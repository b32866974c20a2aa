import { type Control, isPast, runSteps, type Steps } from '../../core/steps.ts';
import { type Dataset, selectInputs } from '../../data/dataset.ts';
import { invalidData } from '../../data/messages.ts';
import type { FitResult } from '../../solvers/job.ts';
import { defaultRunner } from '../../solvers/runner.ts';
import type { AnyOptions } from '../../train/options.ts';
import { type Plan, planTasks } from '../../train/plan.ts';
import { type Prepared, prepare } from '../../train/prepare.ts';
import { checkOptions, type Settings } from '../../train/settings.ts';
import { train } from '../../train/train.ts';
import { findWarnings } from '../../train/warnings.ts';
import { type Outputs, readOutputs } from '../metrics/outputs.ts';
import { partOf, secondsLeft, together } from '../progress.ts';
import { FoldJob } from './fold-job.ts';
import type { FoldOutputs, Study } from './study.ts';

/** A fold's training rows, prepared alone but numbered as in the whole data. */
interface Fold {
  number: number;
  heldOut: Int32Array;
  prepared: Prepared;
  /** Its features and classes are those of all the rows, so it can share a job with other folds. */
  shares: boolean;
}

/** Each may hold an encoded copy of the data. */
const FOLDS_AT_ONCE = 10;

/** Fits sets of options on a study's folds. */
export class Validator {
  private readonly study: Study;
  private readonly kept = new Map<number, Fold>();

  constructor(study: Study) {
    this.study = study;
  }

  /** Gives `outputs[candidate][fold]`. Candidates that differ in cost alone should come by rising cost. */
  async validate(candidates: AnyOptions[], numbers: number[], control: Control): Promise<FoldOutputs[][]> {
    const all = candidates.map((): FoldOutputs[] => []);
    for (let at = 0; at < numbers.length; at += FOLDS_AT_ONCE) {
      const some = numbers.slice(at, at + FOLDS_AT_ONCE);
      const folds = await runSteps(this.prepareFolds(some), { signal: control.signal });
      const onProgress = partOf(control.onProgress, at / numbers.length, (at + some.length) / numbers.length);
      const shared = folds.filter(({ shares }) => shares);
      const groups = [shared, ...folds.filter(({ shares }) => !shares).map((fold) => [fold])].filter(
        ({ length }) => length > 0,
      );
      const found = await together(groups, { ...control, onProgress }, (group, own) =>
        this.fit(candidates, group, own),
      );
      const order = groups.flat();
      for (const [candidate, outputs] of all.entries()) {
        const inOrder = found.flatMap((ofGroup) => ofGroup[candidate]);
        outputs.push(...folds.map((fold) => inOrder[order.indexOf(fold)]));
      }
    }
    return all;
  }

  private *prepareFolds(numbers: number[]): Steps<Fold[]> {
    const folds: Fold[] = [];
    for (const number of numbers) {
      const fold = this.kept.get(number) ?? (yield* this.prepareFold(number));
      if (number < FOLDS_AT_ONCE) this.kept.set(number, fold);
      folds.push(fold);
      yield;
    }
    return folds;
  }

  private *prepareFold(number: number): Steps<Fold> {
    const { folds, whole, settings } = this.study;
    const own = yield* prepare(this.trainingData(number), settings);
    const { encoder } = whole;
    const isLearnt = encoder?.kind === 'table' || (encoder?.kind === 'matrix' && encoder.scaling !== undefined);
    const shares = !isLearnt && !folds.timeOrder && !whole.targetScale && own.classes.length === whole.classes.length;
    const prepared = shares ? { ...own, x: whole.x, y: whole.y } : own;
    return { number, heldOut: folds.heldOut(number), prepared, shares };
  }

  private trainingData(fold: number): Dataset {
    const { dataset, folds } = this.study;
    const weights = folds.trainingWeights(fold, dataset.weights);
    if (!weights.some(Boolean))
      throw invalidData(`Fold ${fold + 1} has no training row with any weight. Use fewer folds.`);
    return { ...dataset, weights };
  }

  private async fit(candidates: AnyOptions[], folds: Fold[], control: Control): Promise<FoldOutputs[][]> {
    const { settings, whole, run } = this.study;
    const [first] = folds;
    if (first.prepared.classes.length === 1) return candidates.map(() => [onlyClass(first)]);
    if (settings.task === 'classify' && candidates[0].probability) return this.fitModels(candidates, folds, control);

    const batch = new FoldJob(first.shares ? whole : first.prepared);
    const readers = candidates.map((options) => {
      const own = checkOptions(settings.task, options);
      return folds.map((fold) => {
        const plan = planTasks(fold.prepared, own);
        const find = batch.add(plan, fold.number, fold.heldOut);
        return (results: FitResult[][]) => readFits(fold, own, plan, find(results));
      });
    });
    const results = await (settings.runner ?? defaultRunner)(batch.job, { ...run, ...control });
    return readers.map((ofCandidate) => ofCandidate.map((read) => read(results)));
  }

  /** Calibration has folds of its own within each fold, so it takes whole models. */
  private async fitModels(candidates: AnyOptions[], folds: Fold[], control: Control): Promise<FoldOutputs[][]> {
    const { dataset, settings } = this.study;
    const all: FoldOutputs[][] = [];
    for (const [at, options] of candidates.entries()) {
      const onProgress = partOf(control.onProgress, at / candidates.length, (at + 1) / candidates.length);
      const outputs = await together(
        folds,
        { ...control, onProgress },
        async ({ number, heldOut: rows }, { deadline, ...own }) => {
          const model = await train('classify', this.trainingData(number), {
            ...options,
            ...own,
            timeLimit: secondsLeft(deadline),
          });
          const cutShort = isPast(deadline);
          const x = model.encode(selectInputs(dataset.x, rows));
          const values = await model.decideEncoded(x, { signal: own.signal, threads: settings.threads });
          return { rows, outputs: readOutputs(model.data, values), cutShort, warnings: () => model.training.warnings };
        },
      );
      all.push(outputs);
    }
    return all;
  }
}

function onlyClass({ heldOut: rows, prepared: { classes } }: Fold): FoldOutputs {
  const outputs: Outputs = { classes, predicted: new Int32Array(rows.length), calibrated: false };
  return { rows, outputs, cutShort: false, warnings: () => [] };
}

function readFits({ heldOut: rows, prepared }: Fold, settings: Settings, plan: Plan, fits: FitResult[]): FoldOutputs {
  const { mean, spread } = prepared.targetScale ?? { mean: 0, spread: 1 };
  const values = new Float64Array(rows.length * fits.length);
  for (const [f, { heldOut = [] }] of fits.entries()) {
    for (let row = 0; row < heldOut.length; row++) values[row * fits.length + f] = mean + spread * heldOut[row];
  }
  return {
    rows,
    outputs: readOutputs({ task: settings.task, classes: prepared.classes, multiclass: plan.multiclass }, values),
    cutShort: fits.some(({ stop }) => stop === 'time-limit'),
    warnings: () => findWarnings(prepared, settings, plan, fits),
  };
}
