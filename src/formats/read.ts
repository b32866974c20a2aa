import { takeCensus } from '../data/census.ts';
import { type Dataset, toDataset, toUnlabelled } from '../data/dataset.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, cellPlace, type Table } from '../data/table.ts';
import { declareTypes, findColumn } from '../data/target.ts';
import { matrixOf } from '../preprocess/encode.ts';
import { categoryOf } from '../preprocess/tokens.ts';
import type { Chunks } from './blocks.ts';
import { readLibsvm } from './libsvm-data.ts';
import { whileRoom } from './memory.ts';
import { type Format, type Reading, type ReadOptions, startReading } from './options.ts';
import { openSource, type Source } from './source.ts';

/** Each format's library is loaded when a file needs it. */
const READERS = {
  csv: () => import('./csv.ts'),
  xlsx: () => import('./xlsx.ts'),
  arff: () => import('./arff.ts'),
  json: () => import('./json.ts'),
  parquet: () => import('./parquet.ts'),
};

/** The file's table, or its batches, with what the user declared of its columns. */
export async function* readTables(
  format: Exclude<Format, 'libsvm'>,
  chunks: Chunks,
  reading: Reading,
): AsyncGenerator<Table> {
  const reader = await READERS[format]();
  for await (const table of reader.readTables(chunks, reading)) {
    const { dateOrder } = reading;
    yield { ...table, columns: table.columns.map((column) => ({ ...column, dateOrder })) };
  }
}

/**
 * Parses the contents of a data file: LIBSVM, CSV with any separator, xlsx, ARFF, JSON, JSON Lines or Parquet,
 * gzipped or not. The content tells the format.
 *
 * @example
 * const data = await parseDataset(await file.arrayBuffer(), { target: 'species' });
 */
export async function parseDataset(source: Source, options: ReadOptions = {}): Promise<Dataset<string | number>> {
  const reading = startReading(options, false);
  const { format, chunks } = await openSource(source, reading);
  if (format === 'libsvm') {
    for await (const { x, y } of readLibsvm(whileRoom(chunks), reading))
      return reading.target === false ? toUnlabelled({ x }) : toDataset({ x, y });
  } else {
    for await (const table of readTables(format, whileRoom(chunks), reading)) {
      if (table.rows === 0) break;
      const dataset = datasetOf(table, reading);
      return reading.precomputed ? { ...dataset, x: matrixOf(dataset.x as Table) } : dataset;
    }
  }
  throw invalidData('The file has no rows of data.');
}

function datasetOf(table: Table, { target, weights, columns, notes }: Reading): Dataset<string | number> {
  const rows = declareTypes(table, columns);
  if (target === false) return toUnlabelled({ rows, weights, notes });
  const column = target === undefined ? likelyTarget(rows, weights) : findColumn(rows, target, 'target');
  const { name } = column;
  if (target === undefined) notes.push(`Took ${quote(name)} as the target. Name another with --target.`);
  notes.push(...nearTwin(rows, column));
  return toDataset({ rows, target: name, weights, notes }) as Dataset<string | number>;
}

/** The last column; but the first where the last holds texts that rarely repeat, as in `label<TAB>text`. */
function likelyTarget(table: Table, weights: string | undefined): Column {
  const weighing = weights === undefined ? undefined : findColumn(table, weights, 'weights');
  const columns = table.columns.filter((column) => column !== weighing && column.type !== 'ignore');
  if (columns.length === 0) throw invalidData('The table has no column that could be the target.');
  const [first, last] = [columns[0], columns[columns.length - 1]];
  const { words, numbers, texts } = takeCensus(last);
  const isText = words > numbers && texts.length > table.rows / 2;
  return isText && !first.numbers && first.texts.length < last.texts.length ? first : last;
}

/** Labels stay as they were written, so "Yes" beside "yes" makes two classes, which is seldom meant. */
function nearTwin(table: Table, column: Column): string[] {
  const seen = new Map<string, string>();
  for (const [code, text] of column.texts.entries()) {
    const key = categoryOf(text, column.decimal);
    const twin = seen.get(key) ?? text;
    if (/\p{L}/u.test(key) && twin.normalize() !== text.normalize()) {
      const cell = cellPlace(table, column, column.codes?.indexOf(code) ?? 0);
      return [`${cell} and ${quote(twin)} are two labels. If they mean the same, spell them alike.`];
    }
    seen.set(key, text);
  }
  return [];
}
