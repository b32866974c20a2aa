// What the search of a table may choose among.
import { extent } from '../../core/statistics.ts';
import { isSparse, type Matrix } from '../../data/features.ts';
import type { TableEncoder } from '../../preprocess/types.ts';
import { skewnessOf } from '../../train/skew.ts';
import type { Choices } from '../results.ts';
import type { Study } from '../validation/study.ts';
import { type KernelStart, LINEAR_START, STARTS } from './kernel-starts.ts';

/** A target that is more skewed than this is tried as its logarithm. */
const LEAST_SKEWNESS = 0.3;
/** Texts with more distinct words than this on average are not split into characters, which would take long. */
const MOST_WORDS_FOR_CHARACTERS = 60;

/** The values that each option may take, the likeliest first. One that the user states has none. */
export type Alternatives = { [Name in keyof Choices]: Choices[Name][] };

function hasTexts({ columns }: TableEncoder): boolean {
  return columns.some(({ type }) => type === 'text');
}

export function kernelsFor({ whole, settings, options }: Study, encoder: TableEncoder): KernelStart[] {
  if (settings.kernel.type === 'linear') return hasTexts(encoder) ? [LINEAR_START] : [];
  // Among word counts, the L1 distance is slow and no better.
  const isOpen = options.kernel === undefined && !(hasTexts(encoder) && isSparse(whole.x as Matrix));
  return STARTS.filter(({ kernel }) => isOpen || kernel === settings.kernel.type);
}

export function choicesFor({ whole, options, settings, dataset }: Study, encoder: TableEncoder): Alternatives {
  const x = whole.x as Matrix;
  const columns = encoder.columns.filter(({ type }) => type !== 'ignore').length;
  const isShort = x.values.length / x.rows <= MOST_WORDS_FOR_CHARACTERS + columns;
  const isSkewed =
    settings.task === 'regress' && extent(dataset.y as ArrayLike<number>)[0] >= 0 && skewnessOf(whole) > LEAST_SKEWNESS;
  // A scale that the user states holds exactly, and a linear model stays linear in its columns.
  const mayBend =
    options.scale === undefined &&
    !whole.labelSets &&
    settings.kernel.type !== 'linear' &&
    !(hasTexts(encoder) && columns === 1);
  const all: Alternatives = {
    ...(mayBend && { scale: ['blend'], reweight: [1, 0, 2] }),
    ...(hasTexts(encoder) && { ngrams: isShort ? ['words', 'characters'] : ['words', 'pairs'] }),
    ...(isSkewed && { targetTransform: ['none', 'log'] }),
  };
  return Object.fromEntries(
    Object.entries(all).filter(([name]) => options[name as keyof typeof options] === undefined),
  );
}
