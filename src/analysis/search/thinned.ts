import { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { subset } from '../../data/dataset.ts';
import { shuffledGroups } from '../../data/sampling.ts';
import { pick } from '../../data/table.ts';
import { chooseMulticlass } from '../../train/classes.ts';
import { prepare, rowsWithWeight } from '../../train/prepare.ts';
import { truthOf } from '../metrics/tally.ts';
import { Folds } from '../validation/folds.ts';
import type { Study } from '../validation/study.ts';

/** A sample has a sixth of the rows, so that its fits take about a thirty-sixth of the time, but is never small. */
const SHARE = 1 / 6;
const LEAST_ROWS = 2500;
/** A sample of more than this share would save too little. */
const MOST_SHARE = 0.25;

/** Beyond `most` classes a sample has a share of them, and so the square of that share of the pairs. */
const CLASSES = { most: 40, share: 1 / 3, least: 24 };

export interface Sample {
  study: Study;
  /** Of the rows that one decision function learns from. */
  share: number;
}

/** The study of some of the classes or some of the rows, or undefined if a sample would not pay. */
export function* thinned(study: Study): Steps<Sample | undefined> {
  const { settings, folds } = study;
  if (settings.landmarks) return undefined;
  const random = new Random(settings.seed ?? 0);
  const ofClasses = someClasses(study, random);
  const rows = ofClasses ?? someRows(study, random);
  if (!rows) return undefined;
  const dataset = subset(study.dataset, rows);
  const sample = {
    ...study,
    dataset,
    truth: truthOf(study.truth, rows),
    folds: new Folds(folds.count, pick(folds.foldOfRow, rows), folds.timeOrder),
    whole: yield* prepare(dataset, settings),
  };
  return { study: sample, share: ofClasses ? 1 : rows.length / study.dataset.y.length };
}

/**
 * All the rows of some classes, of which the larger are the likelier. One against one, their pairs are the very
 * problems that they are among all the classes.
 */
function someClasses({ whole, settings }: Study, random: Random): Int32Array | undefined {
  const { classes, y, weights } = whole;
  if (classes.length <= CLASSES.most || chooseMulticlass(classes, settings) !== 'ovo') return undefined;
  const rows = rowsWithWeight(weights, y.length);
  const named = whole.positive === undefined ? [] : [classes.indexOf(whole.positive)];
  const drawn = new Set([...named, ...pick(y, random.shuffle(rows.slice()))]);
  const chosen = new Set([...drawn].slice(0, Math.max(CLASSES.least, CLASSES.share * classes.length)));
  return rows.filter((row) => chosen.has(y[row]));
}

/** Some of each class's rows in each fold. */
function someRows({ settings, folds, dataset: { y, weights } }: Study, random: Random): Int32Array | undefined {
  const share = Math.max(SHARE, LEAST_ROWS / (weights?.filter(Boolean) ?? y).length);
  if (share > MOST_SHARE) return undefined;
  const strata = Array.from(folds.foldOfRow, (fold, row) =>
    settings.task === 'classify' ? `${fold} ${y[row]}` : fold,
  );
  const chosen = shuffledGroups(strata, random)
    .map((group) => group.filter((row) => weights?.[row] !== 0))
    .flatMap((group) => group.slice(0, Math.ceil(share * group.length)));
  return Int32Array.from(chosen).sort();
}
