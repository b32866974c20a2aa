import { type Decimal, parseNumber } from './cells.ts';
import type { NumberArray } from './features.ts';
import { quote } from './messages.ts';

export const COLUMN_TYPES = ['number', 'category', 'date', 'duration', 'vector', 'tags', 'text', 'ignore'] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];
export type DateOrder = 'day-first' | 'month-first';

/** A row's cell is the text `texts[codes[row]]`; where that code is 0, it is `numbers[row]`, or else empty. */
export interface Column {
  name: string;
  /** Trimmed, and each listed once unless they hardly ever repeat. The first is the empty one. */
  texts: string[];
  codes?: Uint8Array | Int32Array;
  /** NaN where the cell is no number. */
  numbers?: Float64Array;
  /** By code, the cells that came as arrays of numbers. Their texts are placeholders. */
  vectors?: (Float64Array | undefined)[];
  /** By code, the days since 1970, where the file declares the format of its dates. */
  days?: Float64Array;
  /** The file marks the column as the names of its rows, so it is not the default target. */
  isIndex?: boolean;
  /** How to read a text such as 1,234, where anything tells. */
  decimal?: Decimal;
  /** The type, where the file or the user declared it. */
  type?: ColumnType;
  /** How to read 01/02/2024, where the user said. */
  dateOrder?: DateOrder;
}

/** Named columns of cells, as they were read: nothing is imputed or encoded yet. */
export interface Table {
  rows: number;
  columns: Column[];
  /** Each row's line in its file. */
  lines?: Int32Array;
  /** Where each row stood in the table that these rows were selected from. */
  positions?: Int32Array;
  /** The file had no header, so the names are made up and the order is what counts. */
  unnamed?: boolean;
  /** The names of all the file's columns, where some (the target, the weights) have been taken out. */
  header?: string[];
}

export function isTable(x: object): x is Table {
  return 'columns' in x && Array.isArray(x.columns);
}

/** A cell as it was read: a text, a number, or the empty text. */
export function cellAt({ texts, codes, numbers, vectors }: Column, row: number): string | number {
  if (codes?.[row]) return vectors?.[codes[row]] ? `[${vectors[codes[row]]}]` : texts[codes[row]];
  return numbers && !Number.isNaN(numbers[row]) ? numbers[row] : '';
}

/** Every cell as a number, or NaN, given the number that each text stands for. It may be the column's own array. */
export function numbersOf(column: Column, ofTexts: Float64Array = parseTexts(column)): Float64Array {
  const { codes, numbers } = column;
  if (!codes || (numbers && ofTexts.every(Number.isNaN))) return numbers as Float64Array;
  const result = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++)
    result[row] = codes[row] || !numbers ? ofTexts[codes[row]] : numbers[row];
  return result;
}

/** The number that each of the column's texts stands for, with or without the unit after it, or NaN. */
export function parseTexts({ texts, decimal }: Column, unit = ''): Float64Array {
  const bare = (text: string): string => (unit && text.endsWith(unit) ? text.slice(0, -unit.length).trim() : text);
  return new Float64Array(texts.map((text) => parseNumber(bare(text), decimal)));
}

/** Where a row is, for a message: "Line 7" in a file, and "Row 6" among records. */
export function placeOf(table: Table, row: number): string {
  return table.lines ? `Line ${table.lines[row]}` : `Row ${row + 1}`;
}

/** A cell and its place, with which a message begins. */
export function cellPlace(table: Table, column: Column, row: number): string {
  return `${placeOf(table, row)}, column ${quote(column.name)}: ${quote(cellAt(column, row))}`;
}

function looseName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_.-]+/g, '');
}

/** Gives a name's position, or −1. Letter case, spaces and joiners count only when they tell two names apart. */
export function nameFinder(names: readonly string[]): (name: string) => number {
  const exact = new Map(names.map((name, at) => [name, at]));
  let loose: Map<string, number> | undefined;
  return (name) => {
    if (!exact.has(name)) loose ??= new Map(names.map((other, at) => [looseName(other), at]));
    return exact.get(name) ?? loose?.get(looseName(name)) ?? -1;
  };
}

export function namesOf(table: { columns: readonly { name: string }[] }): string[] {
  return table.columns.map(({ name }) => name);
}

/** A copy of the given items, in the given order. */
export function pick<Values extends NumberArray>(values: Values, rows: ArrayLike<number>): Values {
  const picked = new (values.constructor as new (length: number) => Values)(rows.length);
  for (let at = 0; at < rows.length; at++) picked[at] = values[rows[at]];
  return picked;
}

export function selectTableRows(table: Table, rows: ArrayLike<number>): Table {
  const columns = table.columns.map((column) => ({
    ...column,
    codes: column.codes && pick(column.codes, rows),
    numbers: column.numbers && pick(column.numbers, rows),
  }));
  const positions = table.positions ? pick(table.positions, rows) : Int32Array.from(rows);
  return { ...table, rows: rows.length, columns, positions, lines: table.lines && pick(table.lines, rows) };
}
