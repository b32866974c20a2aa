import { MaxMarginError } from '../core/errors.ts';
import { count, some } from '../core/wording.ts';
import { invalidData, quote, quoteAll } from '../data/messages.ts';
import { nameFinder, type Table } from '../data/table.ts';
import type { Chunks } from './blocks.ts';
import { gridOfRows, tablesOfGrid } from './grid.ts';
import type { Reading } from './options.ts';
import { wholeBytes } from './source.ts';
import { listSheets, type Sheet } from './workbook.ts';
import type { Cells } from './worksheet.ts';

/** A workbook's unpacked XML and its cells, over its bytes. */
const GROWTH = 15;

export async function* readTables(chunks: Chunks, reading: Reading): AsyncGenerator<Table> {
  const { rows, uncalculated } = readWorkbook(new Uint8Array(await wholeBytes(chunks, GROWTH)), reading);
  checkFormulas(uncalculated, reading);
  const margin = (rows[0] ?? []).findIndex((_, at) => rows.some((row) => row[at] !== null));
  yield* tablesOfGrid(gridOfRows(margin > 0 ? rows.map((row) => row.slice(margin)) : rows), reading);
}

function readWorkbook(bytes: Uint8Array, reading: Reading): Cells {
  try {
    return chooseSheet(listSheets(bytes), reading);
  } catch (error) {
    if (error instanceof MaxMarginError) throw error;
    throw invalidData(
      'The file is not a readable xlsx workbook. If it is a zip archive, unpack it; otherwise save it again.',
      error,
    );
  }
}

/** The sheet that was asked for, or else the visible one with the most cells: the others are often notes. */
function chooseSheet(sheets: Sheet[], { sheet: wanted, notes }: Reading): Cells {
  const names = sheets.map(({ name }) => name);
  if (wanted !== undefined) {
    const named = sheets[nameFinder(names)(wanted)];
    if (named) return named.read();
    throw invalidData(`There is no sheet ${quote(wanted)}. The sheets are ${quoteAll(names)}.`);
  }
  const shown = sheets
    .flatMap(({ name, hidden, read }) => (hidden ? [] : { name, ...read() }))
    .filter(({ filled }) => filled > 0);
  if (shown.length === 0) {
    const hidesCells = sheets.some(({ hidden, read }) => hidden && read().filled > 0);
    const cure = hidesCells ? `Name a hidden one with --sheet: ${quoteAll(names)}.` : 'Save the table in it.';
    throw invalidData(`The workbook shows no sheet with cells. ${cure}`);
  }
  const largest = shown.reduce((leader, sheet) => (sheet.filled > leader.filled ? sheet : leader));
  if (shown.length > 1) {
    const others = quoteAll(shown.map(({ name }) => name));
    notes.push(`Read the sheet ${quote(largest.name)}, the largest of ${others}. Choose another with --sheet.`);
  }
  return largest;
}

/** Formulas in one row alone are likely its totals, which are passed over anyway. */
function checkFormulas(cells: string[], { notes }: Reading): void {
  if (cells.length === 0) return;
  const fault = `The formulas in ${count(cells.length, 'cell')} (${some(cells, 3)}) have no saved values.`;
  const message = `${fault} Open the workbook in a spreadsheet program and save it, which calculates them.`;
  if (new Set(cells.map((cell) => cell.replace(/\D+/, ''))).size > 1) throw invalidData(message);
  notes.push(message);
}
