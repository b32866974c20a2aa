import { chunksOf } from '../../core/chunks.ts';
import { inTurn, together } from '../../core/progress.ts';
import { type Control, isPast, runSteps, type Steps } from '../../core/steps.ts';
import { invalidData } from '../../data/messages.ts';
import type { AnyOptions } from '../../train/options.ts';
import { prepare } from '../../train/prepare.ts';
import { truthOf } from '../metrics/tally.ts';
import { type Fold, fitCalibrated, fitTogether, onlyClass } from './fold-fits.ts';
import type { FoldOutputs, Study } from './study.ts';

/** Each may hold an encoded copy of the data. */
const FOLDS_AT_ONCE = 10;

/** Fits sets of options on a study's folds, in as few jobs as their preprocessing allows. */
export class Validator {
  private readonly study: Study;
  private readonly kept = new Map<number, Fold>();
  /** One local job has all the threads and all the memory, but a cluster may have room for many. */
  private readonly each: typeof inTurn;

  constructor(study: Study) {
    this.study = study;
    this.each = study.settings.runner ? together : inTurn;
  }

  /**
   * Gives `outputs[candidate][fold]`, less the last folds if time ran out before they began.
   * Candidates that differ in cost alone should come by rising cost.
   */
  async validate(candidates: AnyOptions[], numbers: number[], control: Control): Promise<FoldOutputs[][]> {
    const isCalibrated = this.study.settings.task === 'classify' && candidates[0].probability === true;
    const parts = await inTurn(chunksOf(numbers, FOLDS_AT_ONCE), control, async (some, ofChunk) => {
      const folds = await runSteps(this.prepareFolds(some), ofChunk);
      const groups = isCalibrated ? chunksOf(folds, 1) : runsThatShare(folds);
      return this.each(groups, ofChunk, (group, own) => this.fit(candidates, group, isCalibrated, own));
    });
    return candidates.map((_, candidate) => parts.flat().flatMap((outputs) => outputs[candidate] ?? []));
  }

  private async fit(
    candidates: AnyOptions[],
    folds: Fold[],
    isCalibrated: boolean,
    control: Control,
  ): Promise<FoldOutputs[][]> {
    const [first] = folds;
    if (isPast(control.deadline)) return [];
    if (first.prepared.classes.length === 1) return candidates.map(() => [onlyClass(first, isCalibrated)]);
    if (!isCalibrated) return fitTogether(this.study, candidates, folds, control);
    return this.each(candidates, control, async (options, own) =>
      isPast(own.deadline) ? [] : [await fitCalibrated(options, first, own)],
    );
  }

  private *prepareFolds(numbers: number[]): Steps<Fold[]> {
    const folds: Fold[] = [];
    for (const number of numbers) {
      if (yield) break;
      const fold = this.kept.get(number) ?? (yield* this.prepareFold(number));
      if (number < FOLDS_AT_ONCE) this.kept.set(number, fold);
      folds.push(fold);
    }
    return folds;
  }

  private *prepareFold(number: number): Steps<Fold> {
    const { dataset, truth, folds, whole, settings } = this.study;
    const training = { ...dataset, weights: folds.trainingWeights(number, dataset.weights) };
    if (!training.weights.some(Boolean)) {
      throw invalidData(`Fold ${number + 1} has no training row with any weight. Use fewer folds.`);
    }
    const own = yield* prepare(training, settings);
    const { encoder } = whole;
    const isLearnt = encoder?.kind === 'table' || (encoder?.kind === 'matrix' && encoder.scaling !== undefined);
    const shares = !isLearnt && !folds.timeOrder && !whole.targetScale && own.classes.length === whole.classes.length;
    const prepared = shares ? { ...own, x: whole.x, y: whole.y } : own;
    const heldOut = folds.heldOut(number);
    return { number, heldOut, truth: truthOf(truth, heldOut), training, prepared, shares };
  }
}

function runsThatShare(folds: Fold[]): Fold[][] {
  const runs: Fold[][] = [];
  for (const [at, fold] of folds.entries()) {
    if (fold.shares && folds[at - 1]?.shares) runs[runs.length - 1].push(fold);
    else runs.push([fold]);
  }
  return runs;
}
