import { isMissing, isMissingNumber, parseNumber } from '../data/cells.ts';
import { nameFinder } from '../data/table.ts';
import { isDate } from '../preprocess/dates.ts';
import { expectedNames, type Reading } from './options.ts';

/** Where a table begins among the first rows of a file that are not empty. */
export interface Layout {
  /** Rows above the table. */
  titles: number;
  /** The header's cells, if there is one. */
  header?: string[];
  /** The header could be a row of data. */
  doubtful?: boolean;
  /** Rows above the data: titles, the header, and units. */
  firstData: number;
  width: number;
}

const LONGEST_NAME = 60;

/** The value that occurs most often; of several, the greatest. */
export function mostCommon(values: readonly number[]): { value: number; count: number } {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const [value, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
  return { value, count };
}

/** A number or a date: nothing that would name a column. */
export function isValue(text: string): boolean {
  return !Number.isNaN(parseNumber(text)) || isDate(text);
}

function filledWidth(row: readonly string[]): number {
  return row.findLastIndex(Boolean) + 1;
}

export function findLayout(sample: readonly string[][], reading: Reading): Layout {
  const usual = mostCommon(sample.map(({ length }) => length)).value;
  let titles = countTitles(sample, usual, reading);
  const verdict = reading.header ?? isHeader(sample[titles], sample.slice(titles + 1), reading);
  // With no header below it, a row of full length is a row of data with gaps, unless it is one unheard-of text.
  const isData = (row: string[]): boolean =>
    row.length === usual && (filledWidth(row) > 1 || sample.slice(titles).some(([cell]) => cell === row[0]));
  while (!verdict && titles > 0 && isData(sample[titles - 1])) titles--;
  const [first, ...body] = sample.slice(titles);
  const width = Math.max(...[first, ...body.filter(({ length }) => length === usual)].map(filledWidth));
  if (!verdict) return { titles, firstData: titles, width: Math.min(width, usual) };
  // R writes no name above its row names.
  const lacksFirst = first.length === usual - 1 && width === usual && /^[ \t]$/.test(reading.separator ?? '');
  const header = lacksFirst ? ['', ...first] : first;
  const firstData = titles + (startsWithUnits(body) ? 2 : 1);
  return { titles, header, firstData, width: Math.min(width, header.length), doubtful: verdict === 'perhaps' };
}

/** The first rows that begin with a word and are much shorter or emptier than the table's. */
function countTitles(sample: readonly string[][], usual: number, reading: Reading): number {
  const full = Math.max(...sample.filter(({ length }) => length === usual).map((row) => row.filter(Boolean).length));
  const isTitle = (row: string[]): boolean => {
    const filled = row.filter(Boolean);
    if (full < 2 || isValue(filled[0]) || (filled.length > 1 && namesColumns(row, reading))) return false;
    if (filled.length <= Math.max(full / 2, 1)) return true;
    return filled[0].startsWith('#') ? row.length !== usual : row.length < usual - 1;
  };
  const first = sample.findIndex((row) => !isTitle(row));
  return Math.max(first, 0);
}

/** Whether the first row has a word above each column of numbers, and nothing above the others. */
function startsWithUnits([first, ...rest]: readonly string[][]): boolean {
  if (rest.length < 2 || first.length < 2 || first.some(isValue) || first.every(isMissing)) return false;
  return first.every((cell, at) => cell === '' || rest.some((row) => isValue(row[at] ?? '')));
}

/** Whether the row holds a name that the user or the model expects. */
export function namesColumns(row: readonly string[], reading: Reading): boolean {
  const { target } = reading;
  const expected = expectedNames(reading);
  const names = typeof target === 'string' && !/^(first|last)$/.test(target) ? [target, ...expected] : expected;
  const find = nameFinder(row);
  return names.some((name) => !isValue(name) && find(name) >= 0);
}

/** Each column votes: a header is a word above numbers, or above categories that it is not one of. */
function isHeader(first: readonly string[], body: readonly string[][], reading: Reading): boolean | 'perhaps' {
  const expected = expectedNames(reading);
  if (first.every((cell, at) => cell === expected[at]) || namesColumns(first, reading)) return true;
  if (countsColumns(first, body)) return 'perhaps';
  const others = body.filter((row) => row.some((cell, at) => cell !== first[at]));
  const below = (at: number): string[] => others.map((row) => row[at] ?? '');
  const votes = first.slice(0, 1000).map((cell, at) => voteOn(cell, below(at)));
  const total = votes.reduce((sum, vote) => sum + vote);
  if (votes.includes(2)) return total > 0 && (first.some(isValue) ? 'perhaps' : true);
  // A model's own names were not found, so words above words are more likely data.
  return total >= 0 && expected.length === 0 && !first.some(isValue) && 'perhaps';
}

/** How much a first cell looks like the name of the cells below it, from −1 to 2. */
function voteOn(cell: string, column: readonly string[]): number {
  const below = column.filter((text) => !isMissingNumber(text));
  if (isMissingNumber(cell) || below.length === 0) return 0;
  if (below.filter(isValue).length > below.length / 2) return isValue(cell) ? -1 : 2;
  if (below.includes(cell) || cell.length > LONGEST_NAME) return -1;
  return new Set(below).size <= below.length / 2 ? 1 : 0;
}

/** Names such as 0, 1, 2 above fractions, or 2021, 2022, 2023. */
function countsColumns(first: readonly string[], body: readonly string[][]): boolean {
  const run = [...first.keys()].filter((at) => isValue(first[at]));
  const counts = (row: readonly string[]): boolean =>
    run.every((at, step) => row[at] === String(Number(row[run[0]]) + step));
  if (run.length < 2 || body.length === 0 || !counts(first) || body.some(counts)) return false;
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
