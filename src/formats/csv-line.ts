/** A spreadsheet would run it. A number, or a sign alone, is harmless. */
const FORMULA = /^\s*[=@＝＠＋－]|^[\t\r]|^\s*[+-](?!(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$|$)/i;

function csvCell(cell: string | number | boolean | undefined): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  // Some spreadsheets split at semicolons and tabs too, which would let a formula begin a cell.
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line of CSV with its line break. A text that a spreadsheet would take for a formula gets an apostrophe. */
export function csvLine(cells: readonly (string | number | boolean | undefined)[]): string {
  // Readers skip an empty line, which would shift the rows after it.
  return `${cells.map(csvCell).join(',') || '""'}\n`;
}
