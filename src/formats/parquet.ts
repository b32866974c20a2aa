import { type FileMetaData, type ParquetReadOptions, parquetMetadata, parquetRead, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { MaxMarginError } from '../core/errors.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData } from '../data/messages.ts';
import type { Table } from '../data/table.ts';
import type { Chunks } from './blocks.ts';
import { builderFor } from './grid.ts';
import { checkMemory } from './memory.ts';
import type { Reading } from './options.ts';
import { wholeBytes } from './source.ts';

const BYTES_A_CELL = 50;
const UNNAMED_INDEX = /^__index_level_\d+__$/;

/** Reads one group of rows at a time, so that few cells exist twice. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const file = await wholeBytes(chunks, 1);
  const builder = builderFor(reading);
  let indices: unknown[];
  try {
    const metadata = parquetMetadata(file);
    checkLimit('rows', Number(metadata.num_rows), 'The table', 'Use a sample of them.');
    indices = pandasIndices(metadata);
    const intervals = uncoverIntervals(metadata);
    for (const group of metadata.row_groups) {
      const rows = Number(group.num_rows);
      checkMemory(BYTES_A_CELL * rows * group.columns.length);
      const range = { rowStart: builder.rows, rowEnd: builder.rows + rows };
      const columns = await readColumns({ file, metadata, compressors, ...range });
      for (const name of intervals) {
        const cells = columns.get(name) as ArrayLike<Uint8Array | null>;
        columns.set(
          name,
          Array.from(cells, (bytes) => bytes && intervalText(bytes)),
        );
      }
      if ([...columns.values()].some(({ length }) => length !== rows)) throw new Error('A column lacks rows.');
      builder.addColumns(columns, rows);
    }
  } catch (error) {
    if (error instanceof MaxMarginError) throw error;
    const lacking = /^parquet (.*) not supported/.exec((error as Error).message)?.[1];
    if (lacking)
      throw invalidData(`The Parquet file uses ${lacking}, which cannot be read. Save it without, or as CSV.`, error);
    throw invalidData('The Parquet file is damaged or cut short. Get it again.', error);
  }
  const table = builder.take();
  for (const column of table.columns.filter(({ name }) => indices.includes(name))) {
    column.isIndex = true;
    if (UNNAMED_INDEX.test(column.name)) column.type = 'ignore';
  }
  yield table;
}

/** The cells of each column, in the file's order. hyparquet hands them over in pages. */
async function readColumns(
  options: ParquetReadOptions & { metadata: FileMetaData },
): Promise<Map<string, ArrayLike<unknown>>> {
  const names = parquetSchema(options.metadata).children.map(({ element }) => element.name);
  const pages = new Map(names.map((name): [string, ArrayLike<unknown>[]] => [name, []]));
  await parquetRead({ ...options, onChunk: ({ columnName, columnData }) => pages.get(columnName)?.push(columnData) });
  const join = (own: ArrayLike<unknown>[]): ArrayLike<unknown> =>
    own.length === 1 ? own[0] : ([] as unknown[]).concat(...own.map((page) => Array.from(page)));
  return new Map(Array.from(pages, ([name, own]) => [name, join(own)]));
}

/** The columns that hold the index of a frame that pandas saved. */
function pandasIndices({ key_value_metadata: pairs = [] }: FileMetaData): unknown[] {
  return JSON.parse(pairs.find(({ key }) => key === 'pandas')?.value ?? '{}').index_columns ?? [];
}

/** hyparquet refuses intervals, but gives their bytes once they are not marked as such. Gives their columns' names. */
function uncoverIntervals(metadata: FileMetaData): string[] {
  const elements = parquetSchema(metadata).children.map(({ element }) => element);
  const intervals = elements.filter((element) => element.converted_type === 'INTERVAL');
  for (const element of intervals) element.converted_type = undefined;
  return intervals.map(({ name }) => name);
}

/** An interval is three little-endian counts: months, days and milliseconds. */
function intervalText({ buffer, byteOffset }: Uint8Array): string {
  const [months, days, milliseconds] = [0, 4, 8].map((at) => new DataView(buffer).getUint32(byteOffset + at, true));
  return `P${months}M${days}DT${milliseconds / 1000}S`;
}
