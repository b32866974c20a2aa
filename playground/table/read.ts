// From a file's bytes to its columns, before anything is taken for the target.
import { count } from '../../src/core/wording.ts';
import { takeCensus } from '../../src/data/census.ts';
import { type Dataset, toDataset } from '../../src/data/dataset.ts';
import { invalidData, quote } from '../../src/data/messages.ts';
import { type Column, isTable, type Table } from '../../src/data/table.ts';
import { declareTypes, findColumn } from '../../src/data/target.ts';
import { openSource } from '../../src/formats/source.ts';
import { type ColumnType, parseDataset, type ReadOptions } from '../../src/index.ts';

/** Fewer leave next to nothing to hold out. A letter or a program, if it parses at all, has fewer rows or one column. */
const LEAST_ROWS = 10;

/** A table with all its columns, or else rows of numbers with their labels, as in LIBSVM's format. */
export async function readContents(bytes: ArrayBuffer, options: ReadOptions): Promise<Dataset> {
  const contents = await parseDataset(bytes, { ...options, target: false });
  if (!isTable(contents.x)) return parseDataset(bytes, options);
  const { rows, columns } = contents.x;
  if (columns.length >= 2 && rows >= LEAST_ROWS) return contents;
  const found = `It has ${count(rows, 'row')} in ${count(columns.length, 'column')}`;
  throw invalidData(
    `${found}, and training needs ${LEAST_ROWS} rows and 2 columns. If it has more, choose its separator under Reading.`,
  );
}

/** None, unless the file is a workbook. */
export async function sheetNames(bytes: ArrayBuffer): Promise<string[]> {
  try {
    if ((await openSource(bytes, {})).format !== 'xlsx') return [];
    const { listSheets } = await import('../../src/formats/workbook.ts');
    return listSheets(new Uint8Array(bytes)).map(({ name }) => name);
  } catch {
    // Reading the contents meets the same fault, and explains it.
    return [];
  }
}

export function tableOf({ x }: Dataset): Table | undefined {
  return isTable(x) ? x : undefined;
}

export function isEmpty(column: Column): boolean {
  const { numbers, words } = takeCensus(column);
  return numbers + words === 0;
}

export function withTarget(contents: Dataset, target: string, types: Record<string, ColumnType>): Dataset {
  const table = tableOf(contents);
  if (!table) return contents;
  if (isEmpty(findColumn(table, target, 'target'))) {
    throw invalidData(`The column ${quote(target)} is empty. Choose another column to predict.`);
  }
  return toDataset({ rows: declareTypes(table, types), target, weights: contents.weights, notes: contents.notes });
}
