import { chunksOf } from '../../core/chunks.ts';
import { inTurn, together } from '../../core/progress.ts';
import { type Control, isPast } from '../../core/steps.ts';
import { holdsOut } from '../../train/calibration-folds.ts';
import type { AnyOptions } from '../../train/options.ts';
import { type Fold, fitCalibrated, fitTogether, onlyClass } from './fold-fits.ts';
import { FoldStore, type Preparation } from './fold-store.ts';
import type { FoldOutputs, Study } from './study.ts';

/** Each may hold an encoded copy of the data. */
const FOLDS_AT_ONCE = 10;

/** Fits sets of options on a study's folds, in as few jobs as their preprocessing allows. */
export class Validator {
  private readonly study: Study;
  readonly store: FoldStore;
  /** One local job has all the threads and all the memory, but a cluster may have room for many. */
  private readonly each: typeof inTurn;

  constructor(study: Study) {
    this.study = study;
    this.store = new FoldStore(study);
    this.each = study.settings.runner ? together : inTurn;
  }

  /**
   * Gives `outputs[candidate][fold]`, less the last folds if time ran out before they began.
   * The candidates must agree in their `Preparation` and their kernel's type.
   * Those that differ in cost alone should come by rising cost.
   */
  async validate(candidates: AnyOptions[], numbers: number[], control: Control): Promise<FoldOutputs[][]> {
    const isCalibrated = /classify|multi-label/.test(this.study.settings.task) && holdsOut(candidates[0]);
    const parts = await inTurn(chunksOf(numbers, FOLDS_AT_ONCE), control, async (some, ofChunk) => {
      const folds = await this.prepareFolds(
        some,
        isCalibrated ? { ...candidates[0], reweight: 0, select: undefined } : candidates[0],
        ofChunk,
      );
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
      isPast(own.deadline) ? [] : [await fitCalibrated(this.study.settings.task, options, first, own)],
    );
  }

  /** Less the last ones, if time runs out. */
  private async prepareFolds(numbers: number[], options: Preparation, control: Control): Promise<Fold[]> {
    const folds: Fold[] = [];
    for (const number of numbers)
      if (!isPast(control.deadline)) folds.push(await this.store.get(number, options, control));
    return folds;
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
