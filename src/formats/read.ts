import { takeCensus } from '../data/census.ts';
import { type Dataset, type RecordData, selectInputs, toDataset, toUnlabelled } from '../data/dataset.ts';
import type { Matrix } from '../data/features.ts';
import { invalidData, quote } from '../data/messages.ts';
import type { Column, Table } from '../data/table.ts';
import { declareTypes, findColumn } from '../data/target.ts';
import { matrixOf } from '../preprocess/encode.ts';
import type { Chunks } from './blocks.ts';
import { readLibsvm } from './libsvm-data.ts';
import { whileRoom } from './memory.ts';
import { type FileTable, type Format, type Reading, type ReadOptions, startReading } from './options.ts';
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
): AsyncGenerator<FileTable> {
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
      if (table.matrix) return withMatrix(dataset, table.matrix);
      return reading.precomputed ? { ...dataset, x: matrixOf(dataset.x as Table) } : dataset;
    }
  }
  throw invalidData('The file has no rows of data.');
}

function datasetOf(table: FileTable, reading: Reading): Dataset<string | number> {
  const { target, columns, notes } = reading;
  const { matrix, weights: ofFile, ...cells } = table;
  const weights = reading.weights ?? ofFile;
  const rows = declareTypes(cells, columns);
  if (target === false) return toUnlabelled({ rows, weights, notes });
  const { multiLabel } = reading;
  if (multiLabel)
    return toDataset({ rows, target: target ?? 'last', weights, notes, multiLabel } as RecordData) as Dataset<string>;
  const isLikely = target === undefined || (matrix && rows.columns.some(({ type }) => type !== 'ignore'));
  const { name } = isLikely ? likelyTarget(rows, reading.weights) : findColumn(rows, target, 'target');
  if (target === undefined) notes.push(`Took ${quote(name)} as the target. Name another with --target.`);
  return toDataset({ rows, target: name, weights, notes }) as Dataset<string | number>;
}

/** The rows of the matrix that the dataset kept, in place of its columns. */
function withMatrix(dataset: Dataset<string | number>, matrix: Matrix): Dataset<string | number> {
  const { positions } = dataset.x as Table;
  return { ...dataset, x: positions ? selectInputs(matrix, positions) : matrix };
}

/** The last column that is no list or index; but the first where the last is free text, as in `label<TAB>text`. */
export function likelyTarget(table: Table, weights?: string): Column {
  const weighing = weights === undefined ? undefined : findColumn(table, weights, 'weights');
  const isList = ({ texts }: Column): boolean =>
    texts.length > 1 && texts.slice(1, 20).every((text) => /^\[.*\]$/s.test(text));
  const usable = table.columns.filter((column) => column !== weighing && column.type !== 'ignore' && !column.isIndex);
  const columns = usable.every(isList) ? usable : usable.filter((column) => !isList(column));
  if (columns.length === 0) throw invalidData('The table has no column that could be the target.');
  const [first, last] = [columns[0], columns[columns.length - 1]];
  const { words, numbers, texts } = takeCensus(last);
  const isText = words > numbers && texts.length > table.rows / 2;
  return isText && !first.numbers && first.texts.length < last.texts.length ? first : last;
}
