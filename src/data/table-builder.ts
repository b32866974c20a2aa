import type { Steps } from '../core/steps.ts';
import type { Decimal } from './cells.ts';
import { type Cell, ColumnBuilder, withRoom } from './column-builder.ts';
import { eachRow } from './each-row.ts';
import { checkLimit, LIMITS } from './limits.ts';
import { invalidData, quote } from './messages.ts';
import type { Table } from './table.ts';

const MAX_DEPTH = 8;

/** Collects rows, given as lists of cells or as records, and hands them over as a table, all at once or in batches. */
export class TableBuilder {
  rows = 0;
  private lines: Int32Array | undefined;
  private columns: ColumnBuilder[] = [];
  private readonly names: string[] = [];
  private readonly positions = new Map<string, number>();
  private readonly isVerbatim: (name: string, at: number) => boolean;

  /** `isVerbatim` picks the columns whose cells must stay as they were written. */
  constructor(isVerbatim: (name: string, at: number) => boolean = () => false) {
    this.isVerbatim = isVerbatim;
  }

  get cells(): number {
    return this.rows * this.names.length;
  }

  addColumn(name: string, decimal?: Decimal): number {
    checkLimit('columns', this.names.length + 1, 'The table', 'Give the numbers as a matrix or in LIBSVM format.');
    this.checkSize(this.names.length + 1);
    this.positions.set(name, this.names.length);
    this.names.push(name);
    return this.columns.push(new ColumnBuilder(decimal, this.isVerbatim(name, this.columns.length))) - 1;
  }

  /** A cell for each column. */
  addRow(cells: readonly Cell[], line?: number): void {
    const { columns } = this;
    for (let at = 0; at < columns.length; at++) columns[at].push(cells[at]);
    this.endRow(line);
  }

  /** A new field makes a new column. A nested object or array gives columns such as `size.width` and `tags.0`. */
  addRecord(record: unknown, line?: number): void {
    if (typeof record !== 'object' || record === null) {
      throw invalidData(`${this.place(line)} is ${quote(record)}, but each row must be an object.`);
    }
    this.addFields(record as Record<string, unknown>, '', 0, line);
    this.endRow(line);
  }

  /** The rows added since the last call. */
  take(): Table {
    const { rows } = this;
    const columns = this.columns.map((builder, at) => {
      builder.pad(rows);
      return builder.finish(this.names[at]);
    });
    const table = { rows, columns, lines: this.lines?.subarray(0, rows) };
    this.columns = columns.map(({ name, decimal }, at) => new ColumnBuilder(decimal, this.isVerbatim(name, at)));
    [this.rows, this.lines] = [0, undefined];
    return table;
  }

  private addFields(record: Record<string, unknown>, prefix: string, depth: number, line?: number): void {
    if (depth > MAX_DEPTH)
      throw invalidData(`${this.place(line)}: ${quote(prefix)} is nested too deeply. Leave it out.`);
    for (const key of Object.keys(record)) {
      const name = prefix + key;
      const value = record[key];
      if (typeof value === 'object' && value !== null && !(value instanceof Date)) {
        this.addFields(value as Record<string, unknown>, `${name}.`, depth + 1, line);
        continue;
      }
      if (value === Infinity || value === -Infinity) {
        throw invalidData(
          `${this.place(line)}, column ${quote(name)}: ${value} is not finite. Use null for a missing value.`,
        );
      }
      const column = this.columns[this.positions.get(name) ?? this.addColumn(name)];
      if (column.rows > this.rows) throw invalidData(`${this.place(line)} has two fields named ${quote(name)}.`);
      column.pad(this.rows);
      column.push(value as Cell);
    }
  }

  private endRow(line?: number): void {
    if (line !== undefined) {
      this.lines = withRoom(this.lines ?? new Int32Array(8), this.rows + 1);
      this.lines[this.rows] = line;
    }
    if (++this.rows > LIMITS.rows || this.cells > LIMITS.values) this.checkSize(this.names.length);
  }

  private checkSize(columns: number): void {
    checkLimit('rows', this.rows, 'The table', 'Use a sample of them.');
    checkLimit('values', this.rows * columns, 'The table', 'Use fewer rows or columns.');
  }

  private place(line?: number): string {
    return line === undefined ? `Row ${this.rows + 1}` : `Line ${line}`;
  }
}

export function* tableOfRecords(records: readonly unknown[]): Steps<Table> {
  checkLimit('rows', records.length, 'The table', 'Use a sample of them.');
  const builder = new TableBuilder();
  yield* eachRow(records.length, Object.keys(records[0] ?? {}).length, (row) => builder.addRecord(records[row]));
  return builder.take();
}
