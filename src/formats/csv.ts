import Papa from 'papaparse';
import { invalidData } from '../data/messages.ts';
import { nameFinder, type Table } from '../data/table.ts';
import { type Chunks, peek } from './blocks.ts';
import { type GridBlock, tablesOfGrid } from './grid.ts';
import { isValue, mostCommon } from './header.ts';
import { expectedNames, type Reading } from './options.ts';
import { textBlocks } from './source.ts';

/** By preference: where two split the rows evenly, the later one is more likely part of the cells. */
const SEPARATORS = ['\t', ';', '|', ','];
const BLANKS = ' ';
/** For a file of one column, in which no character separates. */
const NONE = '\0';
/** Excel's way to name the separator. */
const DECLARATION = /^"?sep=(.)"?(?=\n)/i;
const MAX_QUOTED = 2 ** 22;

interface Split {
  rows: string[][];
  /** The first row whose quotes are wrong, and whether they are only still open. */
  fault?: { row: number; open: boolean };
}

function split(text: string, separator: string, quoted = true): Split {
  if (separator === BLANKS) {
    const cellsOf = (line: string): string[] =>
      (line.match(/"[^"]*"(?!\S)|\S+/g) ?? []).map((cell) => (cell[0] === '"' ? cell.replace(/^"(.*)"$/, '$1') : cell));
    return { rows: text.split('\n').map(cellsOf) };
  }
  // Papa Parse takes a quote as such only at the very start of a cell.
  const padded =
    quoted && text.includes(' "')
      ? new RegExp(`(^|\\u{${separator.charCodeAt(0).toString(16)}}) +(?="(?!"[^"]))`, 'gmu')
      : undefined;
  const config = { delimiter: separator, newline: '\n', fastMode: !quoted || undefined } as const;
  const { data, errors } = Papa.parse<string[]>(padded ? text.replace(padded, '$1') : text, config);
  return { rows: data, fault: errors[0] && { row: errors[0].row ?? 0, open: errors[0].code === 'MissingQuotes' } };
}

/** The separator that gives the most rows one width. */
function findSeparator(head: string, reading: Reading): string {
  const lines = head.split('\n', 400).filter((line) => line.trim() !== '' && !/^#\s/.test(line));
  const expected = expectedNames(reading);
  if (nameFinder(expected)(lines[0]?.trim().replace(/^"(.*)"$/, '$1') ?? '') >= 0) return NONE;
  const sample = lines.join('\n');
  const evenness = (rows: string[][]): number => {
    const { value, count } = mostCommon(rows.map(({ length }) => length));
    return value > 1 ? count / rows.length : 0;
  };
  const words = split(sample, BLANKS).rows;
  if (
    !/[\t"]/.test(sample) &&
    evenness(words) === 1 &&
    words.slice(1, 20).every((row) => row.every(isValue)) &&
    words.length > 1
  )
    return BLANKS;
  const scores = SEPARATORS.map((separator) => {
    const { rows, fault } = split(sample, separator);
    return evenness(fault && !fault.open && separator === '\t' ? split(sample, separator, false).rows : rows);
  });
  const best = Math.max(...scores);
  if (best >= 0.5 && !(evenness(words) === 1 && best < 1)) return SEPARATORS[scores.indexOf(best)];
  return evenness(words) >= 0.6 || (evenness(words) >= 0.5 && lines.length > 2)
    ? BLANKS
    : best > 0 && expected.length === 0
      ? SEPARATORS[scores.indexOf(best)]
      : NONE;
}

/** Splits block after block, carrying over a quoted cell that runs past the end of one. */
async function* gridOf(blocks: AsyncIterable<string>, separator: string): AsyncGenerator<GridBlock> {
  let line = 1;
  let carried = '';
  let quoted = true;
  const next = (text: string, isLast: boolean): GridBlock => {
    let { rows, fault } = split(text, separator, quoted);
    const waits = fault?.open && !isLast && text.length < MAX_QUOTED;
    if (fault && !waits && (separator === '\t' || separator === NONE)) {
      // Many tab-separated files quote nothing, and a quote in them is just a character.
      quoted = false;
      ({ rows, fault } = split(text, separator, quoted));
    }
    // The text ends in a line break, so without a fault the last row is no row.
    rows.length = fault ? fault.row : Math.max(rows.length - 1, 0);
    const [first, mayBreak] = [line, quoted && text.includes('"')];
    const lines = rows.map((row) => {
      const start = line++;
      if (mayBreak) for (const cell of row) if (cell.includes('\n')) line += cell.split('\n').length - 1;
      return start;
    });
    if (fault && !waits)
      throw invalidData(
        `Line ${line} has a quote that is not closed at the end of its cell. Inside quotes, write a quote twice.`,
      );
    carried = fault
      ? text
          .split('\n')
          .slice(line - first)
          .join('\n')
      : '';
    return { rows, lines };
  };
  for await (const block of blocks) yield next(carried + (line === 1 ? block.replace(DECLARATION, '') : block), false);
  if (carried) yield next(carried, true);
}

/** Text with a line for each row, and any separator between the cells. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const [head, blocks] = await peek(textBlocks(chunks), (text) => /\S/.test(text));
  const text = head.join('');
  const separator = reading.separator ?? DECLARATION.exec(text)?.[1] ?? findSeparator(text, reading);
  yield* tablesOfGrid(gridOf(blocks, separator), { ...reading, separator });
}
