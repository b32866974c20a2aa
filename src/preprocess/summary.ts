import { count, significant } from '../core/wording.ts';
import type { ColumnEncoder, ColumnSummary, Encoder } from './encoder.ts';

export function widthOf(column: ColumnEncoder): number {
  if (column.type === 'category') return column.categories.length;
  if (column.type === 'text') return column.words.length;
  if (column.type === 'date') return 1 + 2 * column.periods.length;
  return column.type === 'number' ? 1 : 0;
}

function detailOf(column: ColumnEncoder): string {
  if (column.type === 'category') return count(column.categories.length, 'category', 'categories');
  if (column.type === 'text') return count(column.words.length, 'word');
  if (column.type === 'number') return `mean ${significant(column.fill)}${column.unit ? ` ${column.unit}` : ''}`;
  return column.type === 'date' ? count(widthOf(column), 'feature') : column.reason;
}

/** Each column of the training table, with its type and its features. A matrix has no such columns. */
export function summarizeColumns(encoder: Encoder | undefined): ColumnSummary[] {
  if (encoder?.kind === 'texts') return encoder.columns.map((column) => ({ ...column, detail: '', start: 0, end: 0 }));
  if (encoder?.kind !== 'table') return [];
  let end = 0;
  return encoder.columns.map((column) => {
    const start = end;
    end += widthOf(column);
    return { name: column.name, type: column.type, detail: detailOf(column), start, end };
  });
}

/** The number by which the user knows a matrix's first column. */
export function firstIndexOf(encoder: Encoder | undefined): number {
  return encoder?.kind === 'matrix' ? encoder.firstIndex : 1;
}

/** A name for each feature of an encoded table, such as `age` or `port=Cherbourg`. */
export function featureNames(encoder: Encoder | undefined): string[] {
  if (encoder?.kind !== 'table') return [];
  return encoder.columns.flatMap((column) => {
    const { name } = column;
    if (column.type === 'category') return column.categories.map((category) => `${name}=${category}`);
    if (column.type === 'text') return column.words.map((word) => `${name}:${word}`);
    if (column.type !== 'date') return column.type === 'number' ? [name] : [];
    return [name, ...column.periods.flatMap((days) => [`${name}:sin ${days}d`, `${name}:cos ${days}d`])];
  });
}
