import type { Steps } from '../core/steps.ts';
import { codeTotals } from '../data/census.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, type ColumnType, cellAt, numbersOf, parseTexts } from '../data/table.ts';
import { readDates } from './dates.ts';
import type { ColumnEncoder, NumberScale } from './encoder.ts';
import { type Scale, scaleOf, statisticsOf } from './scaling.ts';
import { categoryOf, wordsOf } from './tokens.ts';
import { unitOf } from './units.ts';

export interface Fitting {
  rows: number;
  scale: Scale;
  weights?: Float64Array;
}

/** The most frequent words of a text column are kept. */
const MAX_WORDS = 100_000;
/** A year, a week and a day. */
const PERIODS = [365.2425, 7, 1];

/** Learns how to encode a column of a known type. Gives undefined for one that never varies. */
export function* fitColumn(
  column: Column,
  type: Exclude<ColumnType, 'ignore'>,
  fitting: Fitting,
): Steps<ColumnEncoder | undefined> {
  if (type === 'text') return yield* fitWords(column, fitting);
  return { number: fitNumbers, date: fitDates, category: fitCategories }[type](column, fitting);
}

function fitNumbers(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const unit = unitOf(column.texts);
  const ofTexts = parseTexts(column, unit);
  const scale = column.numbers
    ? fitScale(column.name, numbersOf(column, ofTexts), fitting)
    : fitScale(column.name, ofTexts, { ...fitting, weights: codeTotals(column, fitting.weights) });
  return (
    scale && { name: column.name, type: 'number', ...scale, unit, decimal: column.decimal === ',' ? ',' : undefined }
  );
}

function fitScale(name: string, numbers: Float64Array, { scale, weights }: Fitting): NumberScale | undefined {
  const statistics = statisticsOf(numbers, weights);
  const fill = statistics.mean;
  // Unscaled, a constant still counts in a dot product.
  if (scale === 'none') return Number.isFinite(fill) ? { fill, center: 0, spread: 1 } : undefined;
  const [center, spread] = scaleOf(statistics, scale, `column ${quote(name)}`);
  return spread > 0 ? { fill, center, spread } : undefined;
}

function fitDates(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const { name } = column;
  const { days: ofTexts, order } = readDates(column);
  if (!column.codes) throw invalidData(`Column ${quote(name)} holds numbers, not dates. Give it the type number.`);
  const days = numbersOf({ ...column, numbers: undefined }, ofTexts);
  const scale = fitScale(name, days, { ...fitting, scale: fitting.scale === 'range' ? 'range' : 'standard' });
  if (!scale) return undefined;
  // A cycle can be told from a trend only if the dates go round it about twice, and stop at different points of it.
  const first = days.find(Number.isFinite) as number;
  const periods = PERIODS.filter(
    (period) => scale.spread > period / 2 && days.some((day) => Math.abs((day - first) % period) > 1e-6),
  );
  return { name, type: 'date', ...scale, order, periods };
}

/** The total weight of each distinct cell. */
function tally(column: Column, { rows, weights }: Fitting): Map<string | number, number> {
  const totals = new Map<string | number, number>();
  const add = (cell: string | number, weight: number): unknown => totals.set(cell, (totals.get(cell) ?? 0) + weight);
  const { texts, codes, numbers } = column;
  for (let row = 0; numbers && row < rows; row++)
    if (!codes?.[row]) add(cellAt(column, row), weights ? weights[row] : 1);
  for (const [code, total] of codeTotals(column, weights).entries()) {
    if (total > 0 && (code > 0 || !numbers)) add(texts[code], total);
  }
  return totals;
}

function fitCategories(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const spellings = new Map<string, { text: string; weight: number }>();
  for (const [cell, weight] of tally(column, fitting)) {
    const key = categoryOf(cell, column.decimal);
    // Each category is shown in its most frequent spelling, unless that is a number or a missing value.
    const text = /\p{L}/u.test(key) ? String(cell) : key;
    if (weight > (spellings.get(key)?.weight ?? 0)) spellings.set(key, { text, weight });
    checkLimit('categories', spellings.size, `Column ${quote(column.name)}`, 'Give it the type ignore or text.');
  }
  const categories = [...spellings].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { text }]) => text);
  return categories.length > 1 ? { name: column.name, type: 'category', categories } : undefined;
}

function* fitWords(column: Column, fitting: Fitting): Steps<ColumnEncoder | undefined> {
  const cells = tally(column, fitting);
  const frequencies = new Map<string, number>();
  let [total, read] = [0, 0];
  for (const [cell, weight] of cells) {
    total += weight;
    for (const word of new Set(wordsOf(cell))) frequencies.set(word, (frequencies.get(word) ?? 0) + weight);
    if (frequencies.size > 40 * MAX_WORDS) keepMostFrequent(frequencies, 10 * MAX_WORDS);
    if (++read % 256 === 0) yield;
  }
  keepMostFrequent(frequencies, MAX_WORDS);
  const words = [...frequencies.keys()].sort();
  const rarities = words.map((word) => Math.log((1 + total) / (1 + (frequencies.get(word) as number))) + 1);
  return cells.size > 1 && words.length > 0 ? { name: column.name, type: 'text', words, rarities } : undefined;
}

function keepMostFrequent(frequencies: Map<string, number>, count: number): void {
  if (frequencies.size <= count) return;
  for (const [word] of [...frequencies].sort((a, b) => b[1] - a[1]).slice(count)) frequencies.delete(word);
}
