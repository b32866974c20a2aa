import { type Cell, ColumnBuilder } from './column-builder.ts';
import { checkLimit } from './limits.ts';
import { invalidData, quote } from './messages.ts';
import type { Table } from './table.ts';

const MAX_DEPTH = 8;

/** Visits each cell of a record. A nested object or array gives columns such as `size.width` and `tags.0`. */
function forEachCell(record: object, visit: (name: string, cell: Cell) => void, prefix = '', depth = 0): void {
  if (depth > MAX_DEPTH) throw invalidData(`The field ${quote(prefix)} is nested too deeply. Leave it out.`);
  for (const [key, value] of Object.entries(record)) {
    if (typeof value !== 'object' || value === null || value instanceof Date) visit(prefix + key, value);
    else forEachCell(value, visit, `${prefix}${key}.`, depth + 1);
  }
}

/** A column for each field that any record has. */
export function tableOfRecords(records: readonly unknown[], verbatim?: (name: string) => boolean): Table {
  checkLimit('rows', records.length, 'The table', 'Use a sample of them.');
  const builders = new Map<string, ColumnBuilder>();
  const seenIn = new Map<string, number>();
  for (const [row, record] of records.entries()) {
    if (typeof record !== 'object' || record === null) {
      throw invalidData(`Row ${row + 1} is ${quote(record)}, but each row must be an object.`);
    }
    forEachCell(record, (name, cell) => {
      if (cell === Infinity || cell === -Infinity) {
        throw invalidData(
          `Row ${row + 1}, column ${quote(name)}: ${cell} is not finite. Use null for a missing value.`,
        );
      }
      if (seenIn.get(name) === row) throw invalidData(`Row ${row + 1} has two fields named ${quote(name)}.`);
      seenIn.set(name, row);
      if (!builders.has(name)) {
        checkLimit('columns', builders.size + 1, 'The table', 'Give the numbers as a matrix.');
        checkLimit('values', (builders.size + 1) * records.length, 'The table', 'Use fewer rows or columns.');
        builders.set(name, new ColumnBuilder('.', verbatim?.(name)));
      }
      const builder = builders.get(name) as ColumnBuilder;
      builder.pad(row);
      builder.push(cell);
    });
  }
  const columns = Array.from(builders, ([name, builder]) => {
    builder.pad(records.length);
    return builder.finish(name);
  });
  return { rows: records.length, columns };
}
