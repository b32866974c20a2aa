import { count } from '../core/wording.ts';
import { ColumnBuilder } from '../data/column-builder.ts';
import { denseRow, isSparse, isTexts, type Matrix } from '../data/features.ts';
import type { Inputs } from '../data/inputs.ts';
import { isBracketed, itemsOf } from '../data/items.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quoteAll } from '../data/messages.ts';
import { type Column, cellAt, isTable, nameFinder, namesOf, type Table } from '../data/table.ts';
import type { TableEncoder, TextsEncoder } from './types.ts';

export function tableOfTexts(texts: readonly string[]): Table {
  const builder = new ColumnBuilder('.', true);
  for (const text of texts) builder.push(text);
  return { rows: texts.length, columns: [builder.finish('text')], unnamed: true };
}

/** Sparse rows say nothing of the columns past their last entry, so they take the given width. */
function tableOfMatrix(x: Matrix, width: number): Table {
  const length = isSparse(x) || x.rows === 0 ? Math.max(width, x.columns) : x.columns;
  checkLimit('columns', length, 'The table', 'The model was trained on fewer.');
  const columns = Array.from(
    { length },
    (): Column => ({ name: '', texts: [''], numbers: new Float64Array(x.rows), decimal: '.' }),
  );
  for (let row = 0; row < x.rows; row++) {
    for (const [at, value] of denseRow(x, row).entries()) (columns[at].numbers as Float64Array)[row] = value;
  }
  return { rows: x.rows, columns, unnamed: true };
}

export function usedNames({ columns }: TableEncoder | TextsEncoder): string[] {
  return columns.flatMap(({ name, type }) => (type === 'ignore' ? [] : name));
}

/** The names that columns without a header must have: all those of the training file, its inputs, or those in use. */
function namesByPosition(encoder: TableEncoder | TextsEncoder, width: number): string[] {
  const names = [namesOf(encoder), encoder.header, usedNames(encoder)].find(({ length }) => length === width);
  if (names) return names;
  throw invalidData(
    `The rows have ${count(width, 'column')}, but the model needs ${encoder.columns.length}: ${quoteAll(namesOf(encoder))}.`,
  );
}

/** What the model calls each of the table's columns. Where either file had no header, their order decides. */
export function namesForModel(encoder: TableEncoder | TextsEncoder, table: Table): string[] {
  const isMadeUp = (name: string): boolean => /^column \d+$/.test(name);
  const names = namesOf(table);
  const byPosition = table.unnamed || (!names.some(isMadeUp) && encoder.header.every(isMadeUp));
  return byPosition ? namesByPosition(encoder, names.length) : names;
}

/** One item of each list in a column. */
function itemColumn(lists: Column, rows: number, item: number, name: string): Column {
  const builder = new ColumnBuilder();
  for (let row = 0; row < rows; row++) {
    const vector = lists.vectors?.[lists.codes?.[row] ?? 0];
    const text = vector ? '' : String(cellAt(lists, row));
    builder.push(vector ? vector[item] : isBracketed(text) ? itemsOf(text)[item] : '');
  }
  return builder.finish(name);
}

/** Finds a column by its name. `size.0` may also be the first item of the lists in `size`. */
export function columnFinder(table: Table, names = namesOf(table)): (name: string) => Column | undefined {
  const find = nameFinder(names);
  return (name) => {
    if (find(name) >= 0) return { ...table.columns[find(name)], name };
    const [, outer, item] = /^(.+)\.(\d+)$/.exec(name) ?? [];
    const lists = outer ? table.columns[find(outer)] : undefined;
    return lists?.texts.some(isBracketed) ? itemColumn(lists, table.rows, Number(item), name) : undefined;
  };
}

/** The inputs as a table whose columns are those that the encoder uses, in its order. */
export function matchColumns(encoder: TableEncoder | TextsEncoder, x: Inputs): Table {
  const table = isTable(x) ? x : isTexts(x) ? tableOfTexts(x) : tableOfMatrix(x, encoder.columns.length);
  const names = namesForModel(encoder, table);
  const wanted = usedNames(encoder);
  const columns = wanted.map(columnFinder(table, names));
  if (columns.every((column) => column !== undefined)) return { ...table, columns };
  const absent = wanted.filter((_, at) => !columns[at]);
  throw invalidData(
    `The model needs the column${absent.length > 1 ? 's' : ''} ${quoteAll(absent)}, but the data has only ${quoteAll(names)}.`,
  );
}
