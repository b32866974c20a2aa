// Columns that give the target away. They are usually recorded after it, and so are unknown when a prediction is needed.
import { countsOf, extent, sum, sumOf } from '../core/statistics.ts';
import { parseNumber } from '../data/cells.ts';
import type { Inputs } from '../data/inputs.ts';
import { quoteAll } from '../data/messages.ts';
import { type Column, cellAt, isTable, namesOf, selectTableRows } from '../data/table.ts';
import { ENOUGH_ROWS } from '../preprocess/profile.ts';
import type { Prepared } from './prepare.ts';

/** Columns are judged on about this many rows, with as many of each class. */
const SAMPLE = 1000;
/** A copy of the classes makes less than this share of the errors of always saying the commonest. */
const MOST_ERRORS = 0.02;
/** A copy of a number has at least this rank correlation with it. */
const LEAST_CORRELATION = 0.999;

/** `x` has its columns' types. A lone column is all that the model has, so it may well tell the target. */
export function targetCopyWarnings(x: Inputs, prepared: Prepared): string[] {
  const { y, classes } = prepared;
  if (!isTable(x) || prepared.labelSets) return [];
  const used = x.columns.filter(({ type }) => type !== 'ignore');
  const rows = balancedSample(prepared);
  if (used.length < 2 || rows.length < ENOUGH_ROWS) return [];
  const targets = Float64Array.from(rows, (row) => y[row]);
  const givesAway = classes.length > 0 ? tellsClasses(targets) : tellsNumbers(targets);
  const columns = selectTableRows({ ...x, columns: used }, rows).columns.filter(givesAway);
  if (columns.length === 0) return [];
  const [subject, it] = columns.length > 1 ? ['Each of the columns', 'them'] : ['Column', 'it'];
  return [
    `${subject} ${quoteAll(namesOf({ columns }))} alone gives the target away. If that is not known yet when you ` +
      `predict, the scores are too good: give ${it} the type ignore.`,
  ];
}

/** Evenly spaced rows of each class. */
function balancedSample({ y, classes, weights }: Prepared): number[] {
  const groupOf = (row: number): number => (classes.length > 0 ? y[row] : 0);
  const sizes = new Int32Array(classes.length || 1);
  for (let row = 0; row < y.length; row++) if (weights?.[row] !== 0) sizes[groupOf(row)]++;
  const steps = sizes.map((size) => Math.ceil(size / Math.max(10, SAMPLE / sizes.length)));
  const rows: number[] = [];
  for (let row = 0; row < y.length; row++) {
    if (weights?.[row] !== 0 && --sizes[groupOf(row)] % steps[groupOf(row)] === 0) rows.push(row);
  }
  return rows;
}

/** A column tells the classes by its values, or by where it is empty or 0, as a date of leaving does. */
function tellsClasses(y: Float64Array): (column: Column) => boolean {
  const allowed = MOST_ERRORS * (y.length - extent([...countsOf(y).values()])[1]);
  const errsLittle = (keyOf: (row: number) => unknown): boolean => {
    const classesOfKeys = new Map<unknown, number[]>();
    for (let row = 0; row < y.length && classesOfKeys.size <= y.length / 5; row++) {
      const key = keyOf(row);
      const known = classesOfKeys.get(key) ?? [];
      classesOfKeys.set(key, known);
      known.push(y[row]);
    }
    // A value that only one row has predicts nothing.
    const right = Array.from(classesOfKeys.values(), (all) =>
      all.length > 1 ? extent([...countsOf(all).values()])[1] : 0,
    );
    return y.length - sum(right) < allowed;
  };
  return (column) => {
    if (column.vectors) return false;
    const isEmpty = (row: number): boolean =>
      /^(0([.,]0+)?|n\/?a|nan|null|none|-|)$/i.test(String(cellAt(column, row)));
    return errsLittle((row) => cellAt(column, row)) || errsLittle(isEmpty);
  };
}

/** A column tells a number if it puts the rows in the same order: the price in another currency, or its logarithm. */
function tellsNumbers(y: Float64Array): (column: Column) => boolean {
  const ofTarget = centredRanks(y);
  const dot = (a: Float64Array, b: Float64Array): number => sumOf(a, (value, at) => value * b[at]);
  return (column) => {
    if (column.type !== 'number') return false;
    const numbers = y.map((_, row) =>
      column.codes?.[row]
        ? parseNumber(column.texts[column.codes[row]], column.decimal)
        : (column.numbers?.[row] ?? NaN),
    );
    if (numbers.some(Number.isNaN)) return false;
    const ranks = centredRanks(numbers);
    return Math.abs(dot(ranks, ofTarget)) > LEAST_CORRELATION * Math.sqrt(dot(ranks, ranks) * dot(ofTarget, ofTarget));
  };
}

/** Equal values share the mean of their ranks. */
function centredRanks(values: Float64Array): Float64Array {
  const sorted = values.toSorted();
  const ranks = new Map<number, number>();
  for (let first = 0, last = 0; last < sorted.length; last++) {
    if (sorted[last] === sorted[last + 1]) continue;
    ranks.set(sorted[last], (first + last - sorted.length + 1) / 2);
    first = last + 1;
  }
  return values.map((value) => ranks.get(value) as number);
}
