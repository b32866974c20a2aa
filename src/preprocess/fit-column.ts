import { MaxMarginError } from '../core/errors.ts';
import { checkLimit } from '../data/limits.ts';
import { quote } from '../data/messages.ts';
import { type Column, type ColumnType, cellAt, numbersOf } from '../data/table.ts';
import { findDateOrder, parseDate } from './dates.ts';
import type { ColumnEncoder, NumberScale } from './encoder.ts';
import { columnStatistics, type Scale } from './scaling.ts';
import { categoryOf, wordsOf } from './tokens.ts';

export interface Fitting {
  rows: number;
  scale: Scale;
  weights?: Float64Array;
  onNote: (note: string) => void;
}

/** The most frequent words of a text column are kept. */
const MAX_WORDS = 100_000;
/** A year, a week and a day. */
const PERIODS = [365.2425, 7, 1];

/** Learns how to encode a column of a known type. A column that never varies is ignored. */
export function fitColumn(column: Column, type: Exclude<ColumnType, 'ignore'>, fitting: Fitting): ColumnEncoder {
  const learn = { number: fitNumbers, date: fitDates, category: fitCategories, text: fitWords }[type];
  return learn(column, fitting) ?? { name: column.name, type: 'ignore', reason: 'constant' };
}

function fitNumbers(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const scale = fitScale(column.name, numbersOf(column), fitting);
  return scale && { name: column.name, type: 'number', ...scale };
}

function fitScale(name: string, numbers: Float64Array, { rows, scale, weights }: Fitting): NumberScale | undefined {
  let present = weights;
  if (numbers.includes(NaN)) present = numbers.map((number, row) => (Number.isNaN(number) ? 0 : (weights?.[row] ?? 1)));
  const statistics = columnStatistics({ values: numbers, rows, columns: 1 }, present);
  const [fill, deviation, least, most] = [
    statistics.mean[0],
    statistics.deviation[0],
    statistics.least[0],
    statistics.most[0],
  ];
  // Unscaled, a constant still counts in a dot product.
  if (scale === 'none') return least <= most ? { fill, center: 0, spread: 1 } : undefined;
  if (!(least < most)) return undefined;
  const [center, spread] = scale === 'range' ? [least / 2 + most / 2, most / 2 - least / 2] : [fill, deviation];
  if (Number.isFinite(fill + spread) && spread > 0) return { fill, center, spread };
  throw new MaxMarginError(
    'overflow',
    `The numbers in column ${quote(name)} are too extreme to scale. Use another unit.`,
  );
}

function fitDates(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const { name } = column;
  const found = findDateOrder(column.texts);
  const order = column.dateOrder ?? found.order ?? 'month-first';
  if (found.ambiguous && !found.order && !column.dateOrder) {
    fitting.onNote(
      `Column ${quote(name)}: read dates such as ${quote(found.ambiguous)} with the month first. If the day is first, set the date order to day-first.`,
    );
  }
  const days = numbersOf({ ...column, numbers: column.codes ? undefined : column.numbers }, (text) =>
    parseDate(text, order),
  );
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
  const ofTexts = new Float64Array(column.texts.length);
  for (let row = 0; row < rows; row++) {
    const weight = weights ? weights[row] : 1;
    if (column.codes?.[row]) ofTexts[column.codes[row]] += weight;
    else totals.set(cellAt(column, row), (totals.get(cellAt(column, row)) ?? 0) + weight);
  }
  for (const [code, total] of ofTexts.entries()) if (total > 0) totals.set(column.texts[code], total);
  return totals;
}

function fitCategories(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const categories = new Set<string>();
  for (const cell of tally(column, fitting).keys()) {
    categories.add(categoryOf(cell, column.decimal));
    checkLimit('categories', categories.size, `Column ${quote(column.name)}`, 'Give it the type ignore or text.');
  }
  return categories.size > 1 ? { name: column.name, type: 'category', categories: [...categories].sort() } : undefined;
}

function fitWords(column: Column, fitting: Fitting): ColumnEncoder | undefined {
  const cells = tally(column, fitting);
  const frequencies = new Map<string, number>();
  let total = 0;
  for (const [cell, weight] of cells) {
    total += weight;
    for (const word of new Set(wordsOf(cell))) frequencies.set(word, (frequencies.get(word) ?? 0) + weight);
    if (frequencies.size > 40 * MAX_WORDS) keepMostFrequent(frequencies, 10 * MAX_WORDS);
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
