import Papa from 'papaparse';
import { type Decimal, NumberScanner } from '../data/cells.ts';

/** As a separator: any run of spaces and tabs. */
export const BLANKS = ' ';
/** As a separator: the file has one column. */
export const NONE = '\n';

const LINE_FEED = 10;

export interface Split {
  rows: string[][];
  /** The first row whose quotes are wrong, and whether they are only still open. */
  fault?: { row: number; open: boolean };
}

function wordsOfLine(line: string): string[] {
  if (!line.includes('"')) return line.match(/\S+/g) ?? [];
  return (line.match(/"[^"]*"(?!\S)|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, '$1'));
}

/** Papa Parse takes a quote as such only at the very start of a cell. */
function withoutPadding(text: string, separator: string): string {
  const escaped = `\\u{${separator.charCodeAt(0).toString(16)}}`;
  // Looking back from each quote is far quicker than looking ahead from each separator.
  return new RegExp(`"(?<=(?:^|${escaped}) +")`, 'mu').test(text)
    ? text.replace(new RegExp(`(^|${escaped}) +(?="(?!"[^"${escaped}\n]))`, 'gmu'), '$1')
    : text;
}

/** Splits lines into cells. Unless they are `quoted`, a quote is a character like any other. */
export function splitText(text: string, separator: string, quoted = true): Split {
  if (separator === BLANKS) return { rows: text.split('\n').map(wordsOfLine) };
  // The core parser alone is twice as fast as Papa.parse, whose wrapper keeps each block's cells alive.
  const delimiter = separator === NONE ? '\x1f' : separator;
  const parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: quoted ? undefined : true });
  const { data, errors }: Papa.ParseResult<string[]> = parser.parse(
    quoted ? withoutPadding(text, delimiter) : text,
    0,
    false,
  );
  return { rows: data, fault: errors[0] && { row: errors[0].row ?? 0, open: errors[0].code === 'MissingQuotes' } };
}

/**
 * Splits whole lines that have no quotes. In the columns that have a decimal mark in `formats`, numbers are
 * parsed where they stand, which spares making a text of each.
 */
export function splitNumbers(text: string, separator: string, formats: (Decimal | undefined)[]): (string | number)[][] {
  const rows: (string | number)[][] = [];
  const mark = separator.charCodeAt(0);
  const scanner = new NumberScanner();
  let cells: (string | number)[] = [];
  for (let from = 0; from < text.length; ) {
    const format = formats[cells.length];
    const number = format ? scanner.readQuantity(text, from, format) : NaN;
    // A decimal mark that separates cells too is no part of a number.
    const after = format && format !== separator ? scanner.end : from;
    let to = after;
    let code = text.charCodeAt(to);
    while (code !== mark && code !== LINE_FEED) code = text.charCodeAt(++to);
    if (to === after && to > from && !Number.isNaN(number)) cells.push(number);
    else cells.push(text.slice(from, to));
    from = to + 1;
    if (code !== LINE_FEED) continue;
    rows.push(cells);
    cells = [];
  }
  return rows;
}

/** Many files with tabs, or with one column, quote nothing. */
export function mayBeUnquoted(separator: string): boolean {
  return separator === '\t' || separator === NONE;
}
