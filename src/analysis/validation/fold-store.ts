import { type Control, runSteps } from '../../core/steps.ts';
import { isTexts } from '../../data/features.ts';
import { invalidData } from '../../data/messages.ts';
import type { AnyOptions } from '../../train/options.ts';
import { prepare } from '../../train/prepare.ts';
import { reweight } from '../../train/reweight.ts';
import { select } from '../../train/select.ts';
import { truthOf } from '../metrics/tally.ts';
import type { Fold } from './fold-fits.ts';
import type { Study } from './study.ts';

/** Folds are kept while their features have fewer values than this together, or while they are few. */
const KEPT = { values: 2 ** 25, folds: 10 };

/** The options that decide what a fold's features and targets are. */
export type Preparation = Pick<AnyOptions, 'scale' | 'ngrams' | 'targetTransform' | 'reweight' | 'select'>;

export function preparationOf({ scale, ngrams, targetTransform, reweight, select }: Preparation): Preparation {
  return { scale, ngrams, targetTransform, reweight: reweight ?? 0, select };
}

/** Prepares a study's folds, and keeps those that were used last. */
export class FoldStore {
  private readonly study: Study;
  private readonly kept = new Map<string, Fold>();

  constructor(study: Study) {
    this.study = study;
  }

  async get(number: number, options: Preparation, control: Control): Promise<Fold> {
    const preparation = preparationOf(options);
    const key = JSON.stringify([number, preparation]);
    const fold = this.kept.get(key) ?? (await this.prepare(number, preparation, control));
    this.kept.delete(key);
    this.kept.set(key, fold);
    let values = 0;
    for (const [at, [old, { prepared, shares }]] of [...this.kept].reverse().entries()) {
      values += prepared.y.length + (shares || isTexts(prepared.x) ? 0 : prepared.x.values.length);
      if (at >= KEPT.folds && values > KEPT.values) this.kept.delete(old);
    }
    return fold;
  }

  private async prepare(number: number, preparation: Preparation, { signal }: Control): Promise<Fold> {
    const { dataset, truth, folds, whole, run } = this.study;
    const settings = { ...this.study.settings, ...preparation };
    if (preparation.select) {
      const all = await this.get(number, { ...preparation, select: undefined }, { signal });
      return { ...all, prepared: await select(all.prepared, settings, { ...run, signal }), shares: false };
    }
    if (preparation.reweight) {
      const before = await this.get(number, { ...preparation, reweight: preparation.reweight - 1 }, { signal });
      return { ...before, prepared: await reweight(before.prepared, settings, 1, { ...run, signal }) };
    }
    const training = { ...dataset, weights: folds.trainingWeights(number, dataset.weights) };
    if (!training.weights.some(Boolean)) {
      throw invalidData(`Fold ${number + 1} has no training row with any weight. Use fewer folds.`);
    }
    const own = await runSteps(prepare(training, settings), { signal });
    const { encoder } = whole;
    const isLearnt = encoder?.kind === 'table' || (encoder?.kind === 'matrix' && encoder.scaling !== undefined);
    const hasOwnTargets =
      whole.targetScale !== undefined || own.logShift !== undefined || own.classes.length !== whole.classes.length;
    const shares = !isLearnt && !whole.encoder?.selected && !folds.timeOrder && !hasOwnTargets;
    const prepared = shares ? { ...own, x: whole.x, y: whole.y } : own;
    const heldOut = folds.heldOut(number);
    return { number, heldOut, truth: truthOf(truth, heldOut), training, prepared, shares };
  }
}
