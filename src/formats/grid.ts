import { type Decimal, findDecimal } from '../data/cells.ts';
import { type Cell, cellText } from '../data/column-builder.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, plural, quote } from '../data/messages.ts';
import { nameFinder, type Table } from '../data/table.ts';
import { TableBuilder } from '../data/table-builder.ts';
import { peek } from './blocks.ts';
import { columnNames, findLayout, isValue, type Layout } from './header.ts';
import type { Reading } from './options.ts';

/** Rows of cells as a file has them, with titles, header and empty rows still among them. */
export interface GridBlock {
  rows: Cell[][];
  lines: number[];
}

const SAMPLE_ROWS = 200;
const SAMPLE_CELLS = 20_000;
const BATCH_CELLS = 2 ** 19;

/** A builder that leaves the columns to keep as they were written. */
export function builderFor({ keep = [] }: Reading): TableBuilder {
  const find = nameFinder(keep.map((name) => (/^\d+$/.test(name) ? `column ${name}` : name)));
  return new TableBuilder((name) => keep.includes(name) || find(name) >= 0);
}

export function isBatchFull(builder: TableBuilder, reading: Reading): boolean {
  return reading.batched && builder.cells >= BATCH_CELLS;
}

function isBlank(cell: Cell): boolean {
  return cellText(cell) === '';
}

/** The first rows that are not empty, as texts. */
function sampleOf(blocks: readonly GridBlock[]): string[][] {
  const sample: string[][] = [];
  for (const { rows } of blocks) {
    for (const row of rows) {
      checkLimit('columns', row.length, 'The table', 'Give the numbers in LIBSVM format.');
      if (!row.every(isBlank)) sample.push(row.map(cellText));
      if (sample.length >= SAMPLE_ROWS || (sample.length > 8 && sample.length * row.length > SAMPLE_CELLS))
        return sample;
    }
  }
  return sample;
}

/** The file's decimal mark. Where nothing in it decides, a semicolon between the cells suggests a comma. */
function decimalOf(body: readonly string[][], { decimal, separator, notes }: Reading): Decimal {
  const found = findDecimal(body.flat());
  if (decimal ?? found.decimal) return (decimal ?? found.decimal) as Decimal;
  const { ambiguous = '' } = found;
  const guess = separator === ';' && !ambiguous.includes('.') ? ',' : '.';
  if (ambiguous.includes(',') || (ambiguous && separator === ';')) {
    const reading = ambiguous.includes(guess) ? 'a decimal mark' : 'a thousands separator';
    notes.push(
      `Read numbers such as ${quote(ambiguous)} as having ${reading}. If that is wrong, set --decimal "${guess === '.' ? ',' : '.'}".`,
    );
  }
  return guess;
}

/** Finds the table among rows of cells, and gives it whole or in batches. */
export async function* tablesOfGrid(grid: AsyncIterable<GridBlock>, reading: Reading): AsyncGenerator<Table> {
  let seen = 0;
  const [head, blocks] = await peek(grid, ({ rows }) => {
    seen += rows.filter((row) => !row.every(isBlank)).length;
    return seen > 8;
  });
  const sample = sampleOf(head);
  if (sample.length === 0) throw invalidData('The file has no rows.');
  const layout = findLayout(sample, reading);
  const above = layout.titles + (layout.header ? 1 : 0);
  if (layout.titles > 0)
    reading.notes.push(
      `Passed over ${plural(layout.titles, 'row')} above the table, from ${quote(sample[0].find(Boolean))}.`,
    );
  const builder = builderFor(reading);
  const decimal = decimalOf(sample.slice(above), reading);
  for (const name of columnNames(layout)) builder.addColumn(name, decimal);
  const filter = new RowFilter(layout, above);
  const take = (): Table => ({ ...builder.take(), unnamed: !layout.header });
  for await (const { rows, lines } of blocks) {
    for (let at = 0; at < rows.length; at++)
      if (filter.isData(rows[at], lines[at])) builder.addRow(rows[at], lines[at]);
    if (isBatchFull(builder, reading)) yield take();
  }
  reading.notes.push(...filter.notes());
  yield take();
}

/** Tells rows of data from empty rows, comments, repeated headers and closing remarks, and refuses ragged ones. */
class RowFilter {
  private readonly layout: Layout;
  private above: number;
  private repeats = 0;
  /** A line of words alone. It is a remark if no data follows it, and otherwise a ragged row. */
  private remark: { line: number; text: string } | undefined;

  constructor(layout: Layout, above: number) {
    this.layout = layout;
    this.above = above;
  }

  isData(row: readonly Cell[], line: number): boolean {
    const { width, header } = this.layout;
    if (row.every(isBlank) || this.above-- > 0) return false;
    if (header && row[0] === header[0] && header.every((name, at) => name === cellText(row[at]))) {
      this.repeats++;
      return false;
    }
    if (row.length < width || (row.length > width && !row.slice(width).every(isBlank))) {
      const text = cellText(row[0]);
      if (text.startsWith('#') && (row.length === 1 || /^#\s/.test(text))) return false;
      if (row.length > 1 || isValue(text) || width < 3) throw this.ragged(line, row.length);
      this.remark ??= { line, text };
      return false;
    }
    if (this.remark) throw this.ragged(this.remark.line, 1);
    return true;
  }

  notes(): string[] {
    const notes = this.repeats > 0 ? [`Passed over ${plural(this.repeats, 'repeat')} of the header.`] : [];
    if (this.remark)
      notes.push(`Passed over the text below the table, from line ${this.remark.line}: ${quote(this.remark.text)}.`);
    return notes;
  }

  private ragged(line: number, cells: number): Error {
    const { width, header } = this.layout;
    const cure =
      cells > width ? 'Put quotes around a cell that holds the separator.' : 'Give every row a cell for each column.';
    return invalidData(
      `Line ${line} has ${plural(cells, 'cell')}, but ${header ? 'the header has' : 'the other rows have'} ${width}. ${cure}`,
    );
  }
}

/** Rows that are already in memory, numbered from 1. */
export async function* gridOfRows(rows: Cell[][]): AsyncGenerator<GridBlock> {
  yield { rows, lines: rows.map((_, at) => at + 1) };
}
