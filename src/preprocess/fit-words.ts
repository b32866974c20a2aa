// Learns to encode categories, tags and texts. Each function gives undefined for a column that never varies.
import type { Steps } from '../core/steps.ts';
import { codeTotals } from '../data/census.ts';
import { itemsOf } from '../data/items.ts';
import { checkLimit, LIMITS } from '../data/limits.ts';
import { quote } from '../data/messages.ts';
import { type Column, cellAt } from '../data/table.ts';
import type { Fitting } from './fitting.ts';
import { areBooleans, booleanCategoryOf, categoryOf, termsOf } from './tokens.ts';
import type { EncoderOf } from './types.ts';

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

interface Count {
  /** Of the cells that have the term. */
  weight: number;
  /** The last of them, which must not count twice. */
  cell: number;
}

interface Frequencies {
  /** Sorted. */
  terms: string[];
  counts: Map<string, Count>;
  total: number;
}

/** The most frequent of the terms into which the cells are split. */
function* countTerms(
  column: Column,
  fitting: Fitting,
  split: (cell: string) => string[],
  most: number,
): Steps<Frequencies | undefined> {
  const cells = tally(column, fitting);
  const counts = new Map<string, Count>();
  let [total, read] = [0, 0];
  for (const [cell, weight] of cells) {
    total += weight;
    for (const term of split(String(cell))) {
      const count = counts.get(term);
      if (!count) counts.set(term, { weight, cell: read });
      else if (count.cell < read) {
        count.weight += weight;
        count.cell = read;
      }
    }
    if (counts.size > 40 * most) keepMostFrequent(counts, 10 * most);
    if (++read % 256 === 0) yield;
  }
  keepMostFrequent(counts, most);
  return cells.size > 1 && counts.size > 0 ? { terms: [...counts.keys()].sort(), counts, total } : undefined;
}

export function* fitTags(column: Column, fitting: Fitting): Steps<EncoderOf<'tags'> | undefined> {
  const tagsOf = (cell: string): string[] => itemsOf(cell).flatMap((item) => categoryOf(item) || []);
  const found = yield* countTerms(column, fitting, tagsOf, LIMITS.categories);
  return found && { name: column.name, type: 'tags', tags: found.terms };
}

export function* fitWords(column: Column, fitting: Fitting): Steps<EncoderOf<'text'> | undefined> {
  const ngrams = fitting.ngrams === 'words' ? undefined : fitting.ngrams;
  const found = yield* countTerms(column, fitting, (cell) => termsOf(cell, ngrams), MAX_WORDS);
  if (!found) return undefined;
  const { terms: words, counts, total } = found;
  const rarities = words.map((word) => Math.log((1 + total) / (1 + (counts.get(word) as Count).weight)) + 1);
  return { name: column.name, type: 'text', words, rarities, ngrams };
}

function keepMostFrequent(frequencies: Map<string, Count>, count: number): void {
  if (frequencies.size <= count) return;
  for (const [word] of [...frequencies].sort((a, b) => b[1].weight - a[1].weight).slice(count))
    frequencies.delete(word);
}
