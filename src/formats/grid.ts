import { count } from '../core/wording.ts';
import { type Decimal, findDecimal } from '../data/cells.ts';
import { type Cell, cellText } from '../data/column-builder.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quote } from '../data/messages.ts';
import { nameFinder, type Table } from '../data/table.ts';
import { TableBuilder } from '../data/table-builder.ts';
import { peek } from './blocks.ts';
import { columnNames, findLayout, type Layout } from './header.ts';
import type { Reading } from './options.ts';
import { isBlank, RowFilter } from './row-filter.ts';

/** Rows of cells as a file has them, with titles, header and empty rows still among them. */
export interface GridBlock {
  rows: Cell[][];
  lines: number[];
}

/** The layout is judged on this many rows, or on fewer if they are wide. */
const SAMPLE = { least: 9, most: 200, cells: 20_000 };
const BATCH_CELLS = 2 ** 19;

/** A builder that leaves the columns to keep as they were written, and those that `alsoVerbatim` picks. */
export function builderFor({ keep = [] }: Reading, alsoVerbatim?: (name: string) => boolean): TableBuilder {
  const find = nameFinder(keep);
  return new TableBuilder({
    isVerbatim: (name, at) => find(name) >= 0 || keep.includes(String(at + 1)) || !!alsoVerbatim?.(name),
  });
}

export function isBatchFull(builder: TableBuilder, reading: Reading): boolean {
  return reading.batched && builder.cells >= BATCH_CELLS;
}

/** Rows that are already in memory, numbered from 1. */
export async function* gridOfRows(rows: Cell[][]): AsyncGenerator<GridBlock> {
  yield { rows, lines: rows.map((_, at) => at + 1) };
}

/** Finds the table among rows of cells, and gives it whole or in batches. */
export async function* tablesOfGrid(
  grid: AsyncIterable<GridBlock>,
  reading: Reading,
  builder = builderFor(reading),
): AsyncGenerator<Table> {
  const sample: string[][] = [];
  const [, blocks] = await peek(grid, ({ rows }) => addToSample(sample, rows) >= SAMPLE.least);
  if (sample.length === 0) throw invalidData('The file has no rows.');
  const layout = findLayout(sample, reading);
  reading.notes.push(...layoutNotes(layout, sample));
  const decimal = reading.decimal ?? decimalOf(sample.slice(layout.firstData), reading);
  for (const name of columnNames(layout)) builder.addColumn(name, decimal);

  const filter = new RowFilter(layout, reading.batched && !reading.labelled, (row, line) => builder.addRow(row, line));
  const take = (): Table => ({ ...builder.take(), unnamed: !layout.header });
  for await (const { rows, lines } of blocks) {
    // Only once more rows have come, so that the last batch, which has the last notes, is not empty.
    if (isBatchFull(builder, reading)) yield take();
    for (let at = 0; at < rows.length; at++) filter.add(rows[at], lines[at]);
  }
  reading.notes.push(...filter.notes());
  yield take();
}

/** Adds the rows that are not empty, as texts, and gives the size of the sample. */
function addToSample(sample: string[][], rows: readonly Cell[][]): number {
  for (const row of rows) {
    checkLimit('columns', row.length, 'The table', 'Give the numbers in LIBSVM format.');
    if (!row.every(isBlank)) sample.push(row.map(cellText));
    if (sample.length >= Math.min(SAMPLE.most, Math.max(SAMPLE.least, SAMPLE.cells / row.length))) break;
  }
  return sample.length;
}

function layoutNotes({ titles, doubtful, firstData }: Layout, sample: readonly string[][]): string[] {
  return [
    titles > 0 && `Passed over ${count(titles, 'row')} above the table, from ${quote(sample[0].find(Boolean))}.`,
    doubtful && 'Took the first row as the header. If it is data, give --no-header.',
    firstData > titles + 1 && 'Passed over the row of units below the header.',
  ].filter((note) => typeof note === 'string');
}

/** The file's decimal mark. Where nothing in it decides, a semicolon between the cells suggests a comma. */
function decimalOf(body: readonly string[][], { separator, notes }: Reading): Decimal {
  const { decimal, ambiguous = '' } = findDecimal(body.flat());
  if (decimal) return decimal;
  const [guess, other]: Decimal[] = separator === ';' && !ambiguous.includes('.') ? [',', '.'] : ['.', ','];
  if (ambiguous.includes(',') || (ambiguous && separator === ';')) {
    const mark = ambiguous.includes(guess) ? 'decimal mark' : 'thousands separator';
    notes.push(
      `Read numbers such as ${quote(ambiguous)} as having a ${mark}. If that is wrong, give --decimal "${other}".`,
    );
  }
  return guess;
}
