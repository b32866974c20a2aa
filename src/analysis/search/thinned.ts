import { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { subset } from '../../data/dataset.ts';
import { shuffledGroups } from '../../data/sampling.ts';
import { pick } from '../../data/table.ts';
import { prepare } from '../../train/prepare.ts';
import { truthOf } from '../metrics/tally.ts';
import { Folds } from '../validation/folds.ts';
import type { Study } from '../validation/study.ts';

/** A sample has a sixth of the rows, so that its fits take about a thirty-sixth of the time, but is never small. */
const SHARE = 1 / 6;
const LEAST_ROWS = 2500;
/** A sample of more than this share would save too little. */
const MOST_SHARE = 0.25;

/** The study of a sample of each class's rows in each fold, or undefined if a sample would not pay. */
export function* thinned(study: Study): Steps<Study | undefined> {
  const { settings, folds } = study;
  const { y, weights } = study.dataset;
  const share = Math.max(SHARE, LEAST_ROWS / (weights?.filter(Boolean) ?? y).length);
  if (share > MOST_SHARE || settings.landmarks) return undefined;
  const strata = Array.from(folds.foldOfRow, (fold, row) =>
    settings.task === 'classify' ? `${fold} ${y[row]}` : fold,
  );
  const chosen = shuffledGroups(strata, new Random(settings.seed ?? 0))
    .map((group) => group.filter((row) => weights?.[row] !== 0))
    .flatMap((group) => group.slice(0, Math.ceil(share * group.length)));
  const rows = Int32Array.from(chosen).sort();
  const dataset = subset(study.dataset, rows);
  return {
    ...study,
    dataset,
    truth: truthOf(study.truth, rows),
    folds: new Folds(folds.count, pick(folds.foldOfRow, rows), folds.timeOrder),
    whole: yield* prepare(dataset, settings),
  };
}
