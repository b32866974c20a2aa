import { Random } from '../../core/random.ts';
import { shuffledGroups } from '../../data/split.ts';
import type { Study } from '../validation/study.ts';

/** A sample has a sixth of the rows, so that its fits take about a thirty-sixth of the time, but is never small. */
const SHARE = 1 / 6;
const LEAST_ROWS = 2500;
/** A sample of more than this share would save too little. */
const MOST_SHARE = 0.25;

/**
 * The study with weight left on a sample of each class's rows, or undefined if a sample would not pay.
 * Its folds are the same, and still score every row.
 */
export function thinned(study: Study): Study | undefined {
  const { dataset, settings } = study;
  const { y, weights: given } = dataset;
  const share = Math.max(SHARE, LEAST_ROWS / (given?.filter(Boolean) ?? y).length);
  if (share > MOST_SHARE || settings.landmarks) return undefined;
  const strata = settings.task === 'classify' ? y : new Uint8Array(y.length);
  const weights = new Float64Array(y.length);
  for (const group of shuffledGroups(strata, new Random(settings.seed ?? 0))) {
    const rows = group.filter((row) => given?.[row] !== 0);
    for (const row of rows.slice(0, Math.ceil(share * rows.length))) weights[row] = given?.[row] ?? 1;
  }
  return { ...study, dataset: { ...dataset, weights } };
}
