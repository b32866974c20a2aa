import { type Inputs, type Label, type Labels, selectInputs } from '../data/dataset.ts';
import { sequence } from '../data/features.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, cellAt, nameFinder, namesOf, type Table } from '../data/table.ts';
import { findColumn, strictNumbers, withoutColumns } from '../data/target.ts';
import { namesForModel } from '../preprocess/match.ts';
import { categoryOf } from '../preprocess/tokens.ts';
import { readLibsvm } from './libsvm-data.ts';
import { type BatchOptions, type Reading, startReading } from './options.ts';
import { readTables } from './read.ts';
import { openSource, type Source } from './source.ts';

/** Some of a file's rows, ready for a model. */
export interface Batch {
  x: Inputs;
  /** The labels, if they were asked for. */
  y?: Labels<Label>;
  /** Rows left out because they have no label. */
  skipped: number;
  /** The columns to keep, with their cells as they were written. */
  kept: { name: string; cells: (string | number)[] }[];
  /** What a user should know of how the file was read. Each note comes once. */
  notes: string[];
}

/** Parses rows for a trained model, a few megabytes at a time. A file without rows is an error. */
export async function* parseBatches(source: Source, options: BatchOptions = {}): AsyncGenerator<Batch> {
  const reading = startReading(options, true);
  const { format, chunks } = await openSource(source, reading);
  let rows = 0;
  if (format === 'libsvm') {
    for await (const { x, y } of readLibsvm(chunks, reading)) {
      rows += x.rows;
      const labels = typeof reading.classes?.[0] === 'string' ? Array.from(y, String) : y;
      if (x.rows > 0) yield { x, y: reading.labelled ? labels : undefined, skipped: 0, kept: [], notes: [] };
    }
  } else {
    for await (const table of readTables(format, chunks, reading)) {
      rows += table.rows;
      if (table.rows > 0) yield batchOf(table, reading);
    }
  }
  if (rows === 0) throw invalidData('The file has no rows of data.');
}

function batchOf(read: Table, reading: Reading): Batch {
  const { encoder, keep = [], labelled } = reading;
  const names = encoder && encoder.kind !== 'matrix' ? namesForModel(encoder, read) : undefined;
  const table = names
    ? { ...read, unnamed: false, columns: read.columns.map((column, at) => ({ ...column, name: names[at] })) }
    : read;
  const kept = keep.map((name) => findColumn(read.unnamed ? table : read, name, 'columns to keep'));
  const target = targetOf(table, reading);
  const labels = labelled && target ? labelsLike(table, target, reading.classes) : undefined;
  const rows = sequence(table.rows).filter((row) => !labels || labels[row] !== undefined);
  // A model without named columns reads all that are left, in their order.
  const x = withoutColumns(table, [target, ...(names ? [] : kept)]);
  return {
    x: rows.length < table.rows ? selectInputs(x, rows) : x,
    y: labels?.filter((label) => label !== undefined),
    skipped: table.rows - rows.length,
    kept: kept.map((column) => ({ name: column.name, cells: Array.from(rows, (row) => cellAt(column, row)) })),
    notes: reading.notes.splice(0),
  };
}

function targetOf(table: Table, { target, labelled }: Reading): Column | undefined {
  if (target === false || (target === undefined && !labelled)) return undefined;
  const isAbsent =
    typeof target === 'string' && nameFinder(namesOf(table))(target) < 0 && !/^(first|last)$/.test(target);
  return isAbsent && !labelled ? undefined : findColumn(table, target ?? 'last', 'target');
}

/** The cells as labels of the classes' type, since one batch cannot tell what the whole column holds. */
function labelsLike(table: Table, column: Column, classes: readonly Label[] | undefined): (Label | undefined)[] {
  if (typeof (classes?.[0] ?? 0) === 'number') {
    const numbers = strictNumbers(
      table,
      column,
      `The model's labels are numbers${classes ? `, such as ${quote(classes[0])}` : ''}.`,
    );
    return Array.from(numbers, (number) => (Number.isNaN(number) ? undefined : number));
  }
  const exact = new Map(classes?.map((label) => [String(label), label]));
  const loose = new Map(classes?.map((label) => [categoryOf(String(label)), label]));
  loose.delete('');
  return Array.from({ length: table.rows }, (_, row) => {
    const text = String(cellAt(column, row));
    return text === '' ? undefined : (exact.get(text) ?? loose.get(categoryOf(text, column.decimal)) ?? text);
  });
}
