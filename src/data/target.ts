import { MaxMarginError } from '../core/errors.ts';
import { isCode, parseNumber } from './cells.ts';
import { holdsNumbers, takeCensus } from './census.ts';
import { invalidData, quote, quoteAll } from './messages.ts';
import {
  COLUMN_TYPES,
  type Column,
  type ColumnType,
  cellAt,
  cellPlace,
  nameFinder,
  namesOf,
  numbersOf,
  type Table,
} from './table.ts';

/** Finds a column by its name, by its number from 1, or as "first" or "last". `role` is for the message. */
export function findColumn(table: Table, wanted: string | number, role: string): Column {
  const names = namesOf(table);
  const named = typeof wanted === 'string' ? nameFinder(names)(wanted) : -1;
  const number = wanted === 'first' ? 1 : wanted === 'last' ? names.length : Number(wanted);
  const column = table.columns[named >= 0 ? named : number - 1];
  if (column) return column;
  const known = table.unnamed
    ? `There is no header, so give a number from 1 to ${names.length}`
    : `The columns are ${quoteAll(names)}`;
  throw invalidData(`There is no column ${quote(wanted)} for the ${role}. ${known}.`);
}

export function withoutColumns(table: Table, taken: readonly (Column | undefined)[]): Table {
  const columns = table.columns.filter((column) => !taken.includes(column));
  return { ...table, columns, header: table.header ?? namesOf(table) };
}

/** The cells as numbers, NaN where one is missing. A word is an error, since nothing can stand in for it. */
export function strictNumbers(table: Table, column: Column, cure: string): Float64Array {
  const { firstWord } = takeCensus(column);
  if (firstWord < 0) return numbersOf(column);
  throw invalidData(`${cellPlace(table, column, firstWord)} is not a number. ${cure}`);
}

/** A target column's labels: numbers with NaN for none, or texts as they were written with '' for none. */
export function labelsOf(table: Table, column: Column): Float64Array | string[] {
  const census = takeCensus(column);
  if (column.type ? column.type === 'number' : holdsNumbers(column, census) && !census.texts.some(isCode)) {
    return strictNumbers(table, column, 'Correct it, or give the column the type category.');
  }
  // An accent may be one character or two, and the label looks the same.
  const firstSpelling = new Map(column.texts.toReversed().map((text) => [text.normalize(), text]));
  const texts = column.texts.map((text) => firstSpelling.get(text.normalize()) as string);
  const labels = new Array<string>(table.rows);
  for (let row = 0; row < table.rows; row++) {
    labels[row] = column.codes?.[row] ? texts[column.codes[row]] : String(cellAt(column, row));
  }
  return labels;
}

/** Numeric labels that are written in one way only, and not as the number prints: +1, 2.0, 10%. */
export function spellingsOf(column: Column): Map<number, string> | undefined {
  const spellings = new Map<number, string>();
  for (const text of column.numbers ? [] : column.texts) {
    const number = parseNumber(text, column.decimal);
    if (!Number.isNaN(number)) spellings.set(number, spellings.has(number) ? String(number) : text);
  }
  return [...spellings].some(([number, text]) => text !== String(number)) ? spellings : undefined;
}

/** The table with the given types on its columns. A type for the target, which is no longer there, is passed over. */
export function declareTypes(table: Table, types: Readonly<Record<string, ColumnType>> = {}): Table {
  const declared = new Map<Column, ColumnType>();
  const inHeader = nameFinder(table.header ?? []);
  for (const [wanted, type] of Object.entries(types)) {
    if (!COLUMN_TYPES.includes(type)) {
      throw new MaxMarginError(
        'invalid-option',
        `${quote(type)} is no column type. Use one of ${COLUMN_TYPES.join(', ')}.`,
      );
    }
    const name = table.header?.[inHeader(wanted) >= 0 ? inHeader(wanted) : Number(wanted) - 1];
    if (name === undefined || namesOf(table).includes(name))
      declared.set(findColumn(table, name ?? wanted, 'column types'), type);
  }
  return {
    ...table,
    columns: table.columns.map((column) => ({ ...column, type: declared.get(column) ?? column.type })),
  };
}
