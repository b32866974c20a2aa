import Papa from 'papaparse';

/** As a separator: any run of spaces and tabs. */
export const BLANKS = ' ';
/** As a separator: the file has one column. */
export const NONE = '\n';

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

/** Many files with tabs, or with one column, quote nothing. */
export function mayBeUnquoted(separator: string): boolean {
  return separator === '\t' || separator === NONE;
}
