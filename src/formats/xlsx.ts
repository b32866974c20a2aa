import readWorkbook from 'read-excel-file/universal';
import type { Cell } from '../data/column-builder.ts';
import { invalidData, quote, quoteAll } from '../data/messages.ts';
import { nameFinder, type Table } from '../data/table.ts';
import type { Chunks } from './blocks.ts';
import { gridOfRows, tablesOfGrid } from './grid.ts';
import type { Reading } from './options.ts';
import { wholeBytes } from './source.ts';

/** A workbook's unpacked XML and its cells, over its bytes. */
const GROWTH = 15;

/** The sheet that was asked for, or else the one with the most cells: the others are often notes. */
export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const sheets = await readWorkbook(await wholeBytes(chunks, GROWTH)).catch((error: unknown) => {
    throw invalidData(
      'The file is not a readable xlsx workbook. If it is a zip archive, unpack it; otherwise save it again.',
      error,
    );
  });
  const names = sheets.map(({ sheet }) => sheet);
  const sizes = sheets.map(({ data }) =>
    data.reduce((sum, row) => sum + row.filter((cell) => cell !== null).length, 0),
  );
  const chosen =
    sheets[reading.sheet === undefined ? sizes.indexOf(Math.max(...sizes)) : nameFinder(names)(reading.sheet)];
  if (!chosen) throw invalidData(`There is no sheet ${quote(reading.sheet)}. The sheets are ${quoteAll(names)}.`);
  if (reading.sheet === undefined && sizes.filter(Boolean).length > 1) {
    reading.notes.push(
      `Read the sheet ${quote(chosen.sheet)}, the largest of ${quoteAll(names)}. Choose another with --sheet.`,
    );
  }
  const rows = chosen.data as Cell[][];
  const margin = (rows[0] ?? []).findIndex((_, at) => rows.some((row) => row[at] !== null));
  yield* tablesOfGrid(gridOfRows(margin > 0 ? rows.map((row) => row.slice(margin)) : rows), reading);
}
