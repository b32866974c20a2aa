import { count } from '../core/wording.ts';
import { type Cell, cellText } from '../data/column-builder.ts';
import { invalidData, quote } from '../data/messages.ts';
import { isValue, type Layout } from './header.ts';

type Row = readonly Cell[];

const TOTAL = /^(grand )?(totals?|sum):?$/i;

export function isBlank(cell: Cell): boolean {
  return typeof cell !== 'number' && cellText(cell) === '';
}

/**
 * Passes on the rows of data, without empty rows, comments, repeated headers and what stands below the table.
 * Among rows to predict, an empty record is passed on too: people paste the predictions beside their file.
 */
export class RowFilter {
  private readonly layout: Layout;
  private readonly accept: (row: Row, line: number) => void;
  private readonly predicting: boolean;
  /** The lines of empty records. They count only if data follows, since spreadsheets end in many. */
  private empties: number[] = [];
  /** The header's first name as a number, since a reader may have parsed it. */
  private readonly firstName: number;
  private above: number;
  private repeats = 0;
  /** A line of words alone. It is a remark if no data follows it, and otherwise a ragged row. */
  private remark: { line: number; text: string } | undefined;
  /** A row that begins with "Total". It is a sum if no data follows it, and otherwise the word is a category. */
  private total: { line: number; row: Row } | undefined;
  private totalIsCategory = false;

  constructor(layout: Layout, predicting: boolean, accept: (row: Row, line: number) => void) {
    this.layout = layout;
    this.predicting = predicting;
    this.accept = accept;
    this.firstName = Number(layout.header?.[0] || NaN);
    this.above = layout.firstData;
  }

  add(row: Row, line: number): void {
    const { width, header } = this.layout;
    if (row.every(isBlank)) {
      if (this.predicting && this.above <= 0 && row.length >= width) this.empties.push(line);
      return;
    }
    if (this.above-- > 0) return;
    // In a file of one column, the header's word may be a value too.
    if (
      header &&
      (width > 1 || !this.predicting) &&
      (row[0] === header[0] || row[0] === this.firstName) &&
      header.every((name, at) => name === cellText(row[at]))
    )
      this.repeats++;
    else if (row.length < width || (row.length > width && !row.slice(width).every(isBlank))) this.addUneven(row, line);
    else this.addEven(row, line);
  }

  /** What was passed over. */
  notes(): string[] {
    const { repeats, remark, total } = this;
    return [
      repeats > 0 && `Passed over ${count(repeats, 'repeat')} of the header.`,
      total && `Passed over the totals in line ${total.line}.`,
      remark && `Passed over the text below the table, from line ${remark.line}: ${quote(remark.text)}.`,
    ].filter((note) => typeof note === 'string');
  }

  private addEven(row: Row, line: number): void {
    if (this.remark) throw this.ragged(this.remark.line, 1);
    if (this.total) {
      this.pass(this.total.row, this.total.line);
      [this.total, this.totalIsCategory] = [undefined, true];
    }
    if (!this.totalIsCategory && row.length > 1 && typeof row[0] === 'string' && TOTAL.test(row[0]))
      this.total = { line, row };
    else this.pass(row, line);
  }

  private pass(row: Row, line: number): void {
    if (this.empties.length > 0) {
      for (const empty of this.empties) if (empty < line) this.accept([], empty);
      this.empties = this.empties.filter((empty) => empty > line);
    }
    this.accept(row, line);
  }

  private addUneven(row: Row, line: number): void {
    const text = cellText(row[0]);
    if (text.startsWith('#') && (row.length === 1 || /^#\s/.test(text))) return;
    // One word may be a row that was cut short.
    if (row.length > 1 || isValue(text) || /^[\p{L}\p{N}_-]+$/u.test(text)) throw this.ragged(line, row.length);
    this.remark ??= { line, text };
  }

  private ragged(line: number, cells: number): Error {
    const { width, header } = this.layout;
    const cure =
      cells > width ? 'Put quotes around a cell that holds the separator.' : 'Give every row a cell for each column.';
    return invalidData(
      `Line ${line} has ${count(cells, 'cell')}, but ${header ? 'the header has' : 'the other rows have'} ${width}. ${cure}`,
    );
  }
}
