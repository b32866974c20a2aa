import { parquetMetadata, parquetReadObjects } from 'hyparquet';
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

/** Reads one group of rows at a time, so that few records exist at once. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const file = await wholeBytes(chunks, 1);
  const builder = builderFor(reading);
  try {
    const metadata = parquetMetadata(file);
    checkLimit('rows', Number(metadata.num_rows), 'The table', 'Use a sample of them.');
    for (const group of metadata.row_groups) {
      checkMemory(BYTES_A_CELL * Number(group.num_rows) * group.columns.length);
      const range = { rowStart: builder.rows, rowEnd: builder.rows + Number(group.num_rows) };
      for (const record of await parquetReadObjects({ file, metadata, compressors, ...range }))
        builder.addRecord(record);
    }
  } catch (error) {
    throw error instanceof MaxMarginError
      ? error
      : invalidData('The Parquet file is damaged or cut short. Get it again.', error);
  }
  yield builder.take();
}
