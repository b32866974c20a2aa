// Learns to encode categories, tags and texts. Each function gives undefined for a column that never varies.
import { sum } from '../core/statistics.ts';
import type { Steps } from '../core/steps.ts';
import { codeTotals } from '../data/census.ts';
import { itemsOf } from '../data/items.ts';
import { checkLimit, LIMITS } from '../data/limits.ts';
import { quote } from '../data/messages.ts';
import { type Column, cellAt } from '../data/table.ts';
import { type WordFinder, wordFinders } from './encode-words.ts';
import type { Fitting } from './fitting.ts';
import { areBooleans, booleanCategoryOf, categoryOf, visitTerms } from './tokens.ts';
import type { EncoderOf, Ngrams } from './types.ts';
import { chooseVocabulary, SplitTexts, type Vocabulary } from './vocabulary.ts';

/** The most frequent words of a text column are kept. */
const MAX_WORDS = 100_000;
/** A new category is a novelty if less than this share of the training rows had one that no other row had. */
const RARELY_NEW = 0.01;

/** The total weight of each distinct cell. */
function tally(column: Column, { rows, weights }: Fitting): Map<string | number, number> {
  const totals = new Map<string | number, number>();
  const add = (cell: string | number, weight: number): unknown => totals.set(cell, (totals.get(cell) ?? 0) + weight);
  const { texts, codes, numbers, vectors } = column;
  for (let row = 0; numbers && row < rows; row++)
    if (!codes?.[row]) add(cellAt(column, row), weights ? weights[row] : 1);
  for (const [code, total] of codeTotals(column, weights).entries()) {
    if (total > 0 && (code > 0 || !numbers)) add(vectors?.[code] ? `[${vectors[code]}]` : texts[code], total);
  }
  return totals;
}

export function fitCategories(column: Column, fitting: Fitting): EncoderOf<'category'> | undefined {
  const { name, decimal } = column;
  const cells = tally(column, fitting);
  const boolean = areBooleans(cells.keys()) || undefined;
  const spellings = new Map<string, { text: string; weight: number; total: number }>();
  for (const [cell, weight] of cells) {
    const plain = categoryOf(cell, decimal);
    const key = boolean ? booleanCategoryOf(cell, decimal) : plain;
    const spelling = spellings.get(key) ?? { text: '', weight: 0, total: 0 };
    // Each category is shown in its most frequent spelling, unless that is a number or a missing value.
    if (weight > spelling.weight)
      Object.assign(spelling, { text: /\p{L}/u.test(plain) ? String(cell) : plain, weight });
    spelling.total += weight;
    spellings.set(key, spelling);
    checkLimit('categories', spellings.size, `Column ${quote(name)}`, 'Give it the type ignore or text.');
  }
  const categories = [...spellings].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { text }]) => text);
  const lone = [...spellings.values()].filter(({ total }) => total <= 1).length;
  const unseen = (fitting.novelty && lone < RARELY_NEW * fitting.rows && categories.some(Boolean)) || undefined;
  return categories.length > 1 || unseen ? { name, type: 'category', categories, boolean, unseen } : undefined;
}

/** A column's texts and their weights. They are its own list, which its folds share, unless some cells are no texts. */
function weighTexts(column: Column, fitting: Fitting): [string[], Float64Array] {
  if (!column.numbers && !column.vectors) return [column.texts, codeTotals(column, fitting.weights)];
  const cells = tally(column, fitting);
  return [Array.from(cells.keys(), String), Float64Array.from(cells.values())];
}

function varies(texts: string[], weights: Float64Array): boolean {
  const first = texts.find((_, at) => weights[at] > 0);
  return texts.some((text, at) => weights[at] > 0 && text !== first);
}

export function* fitTags(column: Column, fitting: Fitting): Steps<EncoderOf<'tags'> | undefined> {
  const [texts, weights] = weighTexts(column, fitting);
  const split = new SplitTexts(texts, (text, visit) => {
    for (const tag of itemsOf(text).map((item) => categoryOf(item))) if (tag) visit(tag, 0, tag.length);
  });
  const { terms: tags } = yield* chooseVocabulary(split, weights, LIMITS.categories);
  return tags.length > 0 && varies(texts, weights) ? { name: column.name, type: 'tags', tags } : undefined;
}

const splitsOfTexts = new WeakMap<string[], Partial<Record<Ngrams, SplitTexts>>>();

/** Goes on with what earlier fits have split of the same texts. */
function* chooseWords(texts: string[], weights: Float64Array, ngrams: Ngrams): Steps<[SplitTexts, Vocabulary]> {
  const earlier = splitsOfTexts.get(texts)?.[ngrams];
  const split = earlier ?? new SplitTexts(texts, (text, visit) => visitTerms(text, visit, ngrams));
  const vocabulary = yield* chooseVocabulary(split, weights, MAX_WORDS);
  // What a full lexicon lacks must not depend on those fits.
  const { isFull } = split.lexicon;
  splitsOfTexts.set(texts, { ...splitsOfTexts.get(texts), [ngrams]: isFull ? undefined : split });
  return earlier && isFull ? yield* chooseWords(texts, weights, ngrams) : [split, vocabulary];
}

export function* fitWords(column: Column, fitting: Fitting): Steps<EncoderOf<'text'> | undefined> {
  const { ngrams = 'words' } = fitting;
  const [texts, weights] = weighTexts(column, fitting);
  const [split, { terms: words, frequencies, places }] = yield* chooseWords(texts, weights, ngrams);
  if (words.length === 0 || !varies(texts, weights)) return undefined;
  const finders = wordFinders.get(texts) ?? new WeakMap<string[], WordFinder>();
  wordFinders.set(texts, finders);
  finders.set(words, ({ codes }, row, found) => {
    const numbers = split.numbersOf(codes?.[row] ?? 0);
    for (let at = 0; at < numbers.length; at++) found(places[numbers[at]] ?? -1);
  });
  const total = sum(weights);
  const rarities = frequencies.map((frequency) => Math.log((1 + total) / (1 + frequency)) + 1);
  return { name: column.name, type: 'text', words, rarities, ngrams: ngrams === 'words' ? undefined : ngrams };
}
