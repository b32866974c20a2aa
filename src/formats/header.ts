import { isMissingNumber, parseNumber } from '../data/cells.ts';
import { nameFinder } from '../data/table.ts';
import { parseDate } from '../preprocess/dates.ts';
import { expectedNames, type Reading } from './options.ts';

/** Where a table begins among the first rows of a file that are not empty. */
export interface Layout {
  /** Rows above the table. */
  titles: number;
  /** The header's cells, if there is one. */
  header?: string[];
  width: number;
}

/** The value that occurs most often; of several, the greatest. */
export function mostCommon(values: readonly number[]): { value: number; count: number } {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const [value, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
  return { value, count };
}

/** A number or a date: nothing that would name a column. */
export function isValue(text: string): boolean {
  return (
    !Number.isNaN(parseNumber(text, '.')) ||
    parseDate(text, 'day-first') > -Infinity ||
    parseDate(text, 'month-first') > -Infinity
  );
}

function filledWidth(row: readonly string[]): number {
  return row.findLastIndex(Boolean) + 1;
}

export function findLayout(sample: readonly string[][], reading: Reading): Layout {
  const common = mostCommon(sample.map(({ length }) => length)).value;
  const full = Math.max(...sample.filter(({ length }) => length === common).map((row) => row.filter(Boolean).length));
  const isTitle = (row: string[]): boolean => {
    const filled = row.filter(Boolean);
    const isShort = row.length < common - 1 || filled.length <= Math.max(full / 2, 1);
    return (
      full > 1 &&
      !isValue(filled[0]) &&
      (filled[0].startsWith('#') ? row.length !== common : isShort) &&
      !namesColumns(row, reading)
    );
  };
  let titles = Math.max(
    sample.findIndex((row) => !isTitle(row)),
    0,
  );
  const named = reading.header ?? isHeader(sample[titles], sample.slice(titles + 1), reading);
  // With no header below it, a row of full length with few cells is a row of data.
  while (!named && titles > 0 && sample[titles - 1].length === common) titles--;
  const rows = sample.slice(titles).filter(({ length }, at) => length === common || at === 0);
  const width = Math.max(...rows.map(filledWidth));
  if (!named) return { titles, width: Math.min(width, common) };
  // R writes no name above its row names.
  const lacksFirst =
    sample[titles].length === common - 1 && width === common && /^[ \t]$/.test(reading.separator ?? '');
  const header = lacksFirst ? ['', ...sample[titles]] : sample[titles];
  return { titles, header, width: Math.min(width, header.length) };
}

/** Whether the row holds a name that the user or the model expects. */
function namesColumns(row: readonly string[], reading: Reading): boolean {
  const find = nameFinder(row);
  const { target } = reading;
  const names = [
    ...expectedNames(reading),
    ...(typeof target === 'string' && !/^(first|last)$/.test(target) ? [target] : []),
  ];
  return (
    row.filter(Boolean).length > Math.min(names.length - 1, 1) &&
    names.some((name) => name !== '' && !isValue(name) && find(name) >= 0)
  );
}

/** Each column votes: a header is a word above numbers, or above categories that it is not one of. */
function isHeader(first: readonly string[], body: readonly string[][], reading: Reading): boolean {
  const expected = expectedNames(reading);
  if (namesColumns(first, reading) || (expected.length > 0 && first.every((cell, at) => cell === expected[at])))
    return true;
  if (body.length === 0) return expected.length === 0 && !first.some(isValue);
  if (countsColumns(first, body)) return true;
  let votes = 0;
  for (const [at, cell] of first.slice(0, 1000).entries()) {
    const below = body.map((row) => row[at] ?? '').filter((text) => !isMissingNumber(text));
    if (isMissingNumber(cell) || below.length === 0) continue;
    if (below.filter(isValue).length > below.length / 2) votes += isValue(cell) ? -1 : 2;
    else if (below.includes(cell)) votes -= 1;
    // A model's own names were not found, so an unusual category is more likely data.
    else if (new Set(below).size <= below.length / 2 && expected.length === 0) votes += 1;
  }
  return votes > 0 || (votes === 0 && expected.length === 0 && !first.some(isValue));
}

/** Names such as 0, 1, 2 above fractions, or 2021, 2022, 2023. */
function countsColumns(first: readonly string[], body: readonly string[][]): boolean {
  const run = [...first.keys()].filter((at) => isValue(first[at]));
  const counts = (row: readonly string[]): boolean =>
    run.every((at, step) => row[at] === String(Number(row[run[0]]) + step));
  if (run.length < 2 || !counts(first) || body.some(counts)) return false;
  const overFractions = run.some((at) => body.every((row) => /[.,]/.test(row[at] ?? '')));
  return /^(19|20)\d\d$/.test(first[run[0]]) || (first[run[0]] === '0' && overFractions);
}

/** A distinct name for each column: "column 3" where there is none, and "size (2)" for a second "size". */
export function columnNames({ header, width }: Layout): string[] {
  const uses = new Map<string, number>();
  return Array.from({ length: width }, (_, at) => {
    const written = (at === 0 ? header?.[0].replace(/^# (?=\S)/, '') : header?.[at]) ?? '';
    // pandas and R leave the name of their row numbers empty.
    const base = written || (header && at === 0 ? 'index' : `column ${at + 1}`);
    let name = base;
    while (uses.has(name)) {
      uses.set(base, (uses.get(base) as number) + 1);
      name = `${base} (${uses.get(base)})`;
    }
    uses.set(name, 1);
    return name;
  });
}
