import { count } from '../core/wording.ts';
import { ColumnBuilder } from '../data/column-builder.ts';
import { denseRow, isSparse, isTexts, type Matrix } from '../data/features.ts';
import type { Inputs } from '../data/inputs.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quoteAll } from '../data/messages.ts';
import { type Column, isTable, nameFinder, namesOf, type Table } from '../data/table.ts';
import type { TableEncoder, TextsEncoder } from './encoder.ts';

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

/** The names that columns without a header must have: all those of the training file, its inputs, or those in use. */
function namesByPosition(encoder: TableEncoder | TextsEncoder, width: number): string[] {
  const used = encoder.columns.filter(({ type }) => type !== 'ignore');
  const names = [namesOf(encoder), encoder.header, namesOf({ columns: used })].find(({ length }) => length === width);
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

/** The inputs as a table whose columns are those that the encoder uses, in its order. */
export function matchColumns(encoder: TableEncoder | TextsEncoder, x: Inputs): Table {
  const table = isTable(x) ? x : isTexts(x) ? tableOfTexts(x) : tableOfMatrix(x, encoder.columns.length);
  const names = namesForModel(encoder, table);
  const find = nameFinder(names);
  const wanted = namesOf({ columns: encoder.columns.filter(({ type }) => type !== 'ignore') });
  const absent = wanted.filter((name) => find(name) < 0);
  if (absent.length > 0) {
    throw invalidData(
      `The model needs the column${absent.length > 1 ? 's' : ''} ${quoteAll(absent)}, but the data has only ${quoteAll(names)}.`,
    );
  }
  return { ...table, columns: wanted.map((name) => ({ ...table.columns[find(name)], name })) };
}
