import type { Steps } from '../core/steps.ts';
import type { Decimal } from './cells.ts';
import { type Cell, ColumnBuilder, withRoom } from './column-builder.ts';
import { eachRow } from './each-row.ts';
import { checkLimit, LIMITS } from './limits.ts';
import { invalidData, quote } from './messages.ts';
import type { Table } from './table.ts';

const MAX_DEPTH = 8;

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function isNested(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(value instanceof Date);
}

export interface Naming {
  /** Picks the columns whose cells must stay as they were written. */
  isVerbatim?: (name: string, at: number) => boolean;
  /** The column that a record's field goes to. By default it has the field's name. */
  columnOf?: (field: string) => string;
}

/** Collects records and hands them over as a table, all at once or in batches. */
class RecordCollector {
  rows = 0;
  private lines: Int32Array | undefined;
  protected columns: ColumnBuilder[] = [];
  protected readonly names: string[] = [];
  protected readonly positions = new Map<string, number>();
  /** For each column, the one after it in the table. The key −1 gives the first. */
  private readonly next = new Map<number, number | undefined>();
  /** The column of the last field. A field that earlier records lacked goes after it, and not to the end. */
  private previous = -1;
  private readonly naming: Naming;

  constructor(naming: Naming = {}) {
    this.naming = naming;
  }

  get cells(): number {
    return this.rows * this.names.length;
  }

  addColumn(name: string, decimal?: Decimal): number {
    const at = this.names.length;
    checkLimit('columns', at + 1, 'The table', 'Give the numbers as a matrix or in LIBSVM format.');
    this.checkSize(at + 1);
    this.positions.set(name, at);
    this.names.push(name);
    this.columns.push(new ColumnBuilder(decimal, this.naming.isVerbatim?.(name, at)));
    this.next.set(at, this.next.get(this.previous)).set(this.previous, at);
    this.previous = at;
    return at;
  }

  /** A new field makes a new column. A nested object gives columns such as `size.width`. A flat array is one cell. */
  addRecord(record: unknown, line?: number): void {
    if (typeof record !== 'object' || record === null) {
      throw invalidData(`${this.place(line)} is ${quote(record)}, but each row must be an object.`);
    }
    this.previous = -1;
    this.addFields(record as Record<string, unknown>, '', 0, line);
    this.endRow(line);
  }

  /** The rows added since the last call. */
  take(): Table {
    const { rows } = this;
    const table: Table = { rows, columns: [], lines: this.lines?.subarray(0, rows) };
    for (let at = this.next.get(-1); at !== undefined; at = this.next.get(at)) {
      this.columns[at].pad(rows);
      const column = this.columns[at].finish(this.names[at]);
      table.columns.push(column);
      this.columns[at] = new ColumnBuilder(column.decimal, this.naming.isVerbatim?.(column.name, at));
    }
    [this.rows, this.lines] = [0, undefined];
    return table;
  }

  private addFields(record: Record<string, unknown>, prefix: string, depth: number, line?: number): void {
    if (depth > MAX_DEPTH)
      throw invalidData(`${this.place(line)}: ${quote(prefix)} is nested too deeply. Leave it out.`);
    for (const key of Object.keys(record)) {
      const value = record[key];
      const list = isList(value) && !Array.prototype.some.call(value, isNested) ? (value as Cell[]) : undefined;
      if (!list && isNested(value)) {
        this.addFields(value, `${prefix + key}.`, depth + 1, line);
        continue;
      }
      const name = this.naming.columnOf?.(prefix + key) ?? prefix + key;
      const infinite = list ? list.find(isInfinite) : isInfinite(value) && value;
      if (infinite) {
        throw invalidData(
          `${this.place(line)}, column ${quote(name)}: ${infinite} is not finite. Use null for a missing value.`,
        );
      }
      this.previous = this.positions.get(name) ?? this.addColumn(name);
      const column = this.columns[this.previous];
      if (column.rows > this.rows) throw invalidData(`${this.place(line)} has two fields named ${quote(name)}.`);
      column.pad(this.rows);
      if (list) column.pushList(list);
      else column.push(value as Cell);
    }
  }

  protected endRow(line?: number): void {
    if (line !== undefined) {
      this.lines = withRoom(this.lines ?? new Int32Array(8), this.rows + 1);
      this.lines[this.rows] = line;
    }
    if (++this.rows > LIMITS.rows || this.cells > LIMITS.values) this.checkSize(this.names.length);
  }

  protected checkSize(columns: number): void {
    checkLimit('rows', this.rows, 'The table', 'Use a sample of them.');
    checkLimit('values', this.rows * columns, 'The table', 'Use fewer rows or columns.');
  }

  private place(line?: number): string {
    return line === undefined ? `Row ${this.rows + 1}` : `Line ${line}`;
  }
}

/** Also takes rows and columns of cells, which the readers of files have and prediction does not. */
export class TableBuilder extends RecordCollector {
  get numberFormats(): (Decimal | undefined)[] {
    return this.columns.map((column) => column.numberFormat);
  }

  /** A cell for each column. */
  addRow(cells: readonly Cell[], line?: number): void {
    const { columns } = this;
    for (let at = 0; at < columns.length; at++) columns[at].push(cells[at]);
    this.endRow(line);
  }

  /** Rows that are given column by column. Plain cells go straight to their columns, and others through records. */
  addColumns(columns: Map<string, ArrayLike<unknown>>, rows: number): void {
    if (![...columns.values()].every(arePlain)) {
      for (let row = 0; row < rows; row++)
        this.addRecord(Object.fromEntries(Array.from(columns, ([name, cells]) => [name, cells[row]])));
      return;
    }
    for (const [name, cells] of columns) {
      const column = this.columns[this.positions.get(name) ?? this.addColumn(name)];
      column.pad(this.rows);
      for (let row = 0; row < rows; row++) column.push(cells[row] as Cell);
    }
    this.rows += rows;
    this.checkSize(this.names.length);
  }
}

function isInfinite(value: unknown): boolean {
  return value === Infinity || value === -Infinity;
}

function arePlain(cells: ArrayLike<unknown>): boolean {
  for (let row = 0; row < cells.length; row++) if (isNested(cells[row]) || isInfinite(cells[row])) return false;
  return true;
}

export function* tableOfRecords(records: readonly unknown[], naming?: Naming): Steps<Table> {
  checkLimit('rows', records.length, 'The table', 'Use a sample of them.');
  const builder = new RecordCollector(naming);
  yield* eachRow(records.length, Object.keys(records[0] ?? {}).length, (row) => builder.addRecord(records[row]));
  return builder.take();
}
