import { extent } from '../core/statistics.ts';
import { count, significant } from '../core/wording.ts';
import type { ColumnEncoder, ColumnSummary, Encoder, NumberScale } from './types.ts';

export function widthOfScale({ missingCodes }: NumberScale): number {
  return missingCodes ? 2 : 1;
}

export function widthOf(column: ColumnEncoder): number {
  switch (column.type) {
    case 'category':
      return column.categories.length + (column.unseen ? 1 : 0);
    case 'tags':
      return column.tags.length;
    case 'text':
      return column.words.length;
    case 'vector':
      return column.items.reduce((sum, item) => sum + widthOfScale(item), 0);
    case 'ignore':
      return 0;
    default:
      return widthOfScale(column) + (column.type === 'date' ? 2 * column.periods.length : 0);
  }
}

function detailOf(column: ColumnEncoder): string {
  switch (column.type) {
    case 'category':
      return count(column.categories.length, 'category', 'categories');
    case 'tags':
      return count(column.tags.length, 'tag');
    case 'text':
      return column.ngrams
        ? `${count(column.words.length, 'term')}, with ${column.ngrams}`
        : count(column.words.length, 'word');
    case 'vector':
      return count(column.items.length, 'number');
    case 'ignore':
      return column.reason;
    case 'date':
      return count(widthOf(column), 'feature');
    default: {
      const unit = column.type === 'duration' ? 's' : column.unit;
      const mean = `mean ${significant(column.fill)}${unit ? ` ${unit}` : ''}`;
      const codes = column.missingCodes?.length && `${column.missingCodes.join(' or ')} is missing`;
      return [mean, codes, column.tails && 'extremes compressed'].filter(Boolean).join('; ');
    }
  }
}

/** Each column of the training table with its type. A matrix has no such columns. */
export function describeColumns(encoder: Encoder | undefined): ColumnSummary[] {
  const maps = (encoder?.kind === 'table' && encoder.maps) || [];
  const [least, most] = extent(maps.map(({ weight }) => weight));
  let next = 0;
  return summarizeColumns(encoder).map(({ name, type, detail, end }) => {
    // A date's trend and cycles are weighed apart. The column has the largest of their weights.
    let weight = -1;
    for (; maps[next]?.end <= end; next++) weight = Math.max(weight, maps[next].weight / most);
    return { name, type, detail, ...(least < most && weight >= 0 && { weight }) };
  });
}

/** The same with each column's features, which are those from `start` up to `end`. */
export function summarizeColumns(encoder: Encoder | undefined): (ColumnSummary & { start: number; end: number })[] {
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

function namesOfScale(name: string, { missingCodes }: NumberScale): string[] {
  return missingCodes ? [name, `${name}:missing`] : [name];
}

function namesOfFeatures(column: ColumnEncoder): string[] {
  const { name } = column;
  switch (column.type) {
    case 'category':
      return [
        ...column.categories.map((category) => `${name}=${category}`),
        ...(column.unseen ? [`${name}:unseen`] : []),
      ];
    case 'tags':
    case 'text':
      return (column.type === 'tags' ? column.tags : column.words).map((word) => `${name}:${word}`);
    case 'vector':
      return column.items.flatMap((item, at) => namesOfScale(`${name}.${at}`, item));
    case 'ignore':
      return [];
    default: {
      const periods = column.type === 'date' ? column.periods : [];
      return [
        ...namesOfScale(name, column),
        ...periods.flatMap((days) => [`${name}:sin ${days}d`, `${name}:cos ${days}d`]),
      ];
    }
  }
}

/** A name for each feature of an encoded table, such as `age` or `port=Cherbourg`, and for each selected one of a matrix. */
export function featureNames(encoder: Encoder | undefined): string[] {
  const names = encoder?.kind === 'table' ? encoder.columns.flatMap(namesOfFeatures) : [];
  return encoder?.selected?.map((feature) => names[feature] ?? String(feature + firstIndexOf(encoder))) ?? names;
}
