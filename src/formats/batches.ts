import { isMissingNumber } from '../data/cells.ts';
import { type Inputs, type Label, type Labels, selectInputs } from '../data/dataset.ts';
import { sequence } from '../data/features.ts';
import { labelColumns, listsOf } from '../data/label-lists.ts';
import { classFinder } from '../data/labels.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, cellAt, nameFinder, namesOf, pick, type Table } from '../data/table.ts';
import { findColumn, strictNumbers, withoutColumns } from '../data/target.ts';
import { namesForModel } from '../preprocess/match.ts';
import { categoryOf } from '../preprocess/tokens.ts';
import { readLibsvm } from './libsvm-data.ts';
import { type BatchOptions, type FileTable, type Reading, startReading } from './options.ts';
import { readTables } from './read.ts';
import { openSource, type Source } from './source.ts';

/** Some of a file's rows, ready for a model. */
export interface Batch {
  x: Inputs;
  /** The labels, if they were asked for. */
  y?: Labels<Label>;
  /** With the labels, the weights that the file gives its rows, as ARFF can. */
  weights?: Float64Array;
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

function batchOf({ matrix, weights, ...read }: FileTable, reading: Reading): Batch {
  const { encoder, keep = [], labelled } = reading;
  const names = encoder && encoder.kind !== 'matrix' ? namesForModel(encoder, read) : undefined;
  const table = names
    ? { ...read, unnamed: false, columns: read.columns.map((column, at) => ({ ...column, name: names[at] })) }
    : read;
  const kept = keep.map((name) => findColumn(read.unnamed ? table : read, name, 'columns to keep'));
  const lists = reading.multiLabel && labelled ? labelColumns(table, reading.target || 'last') : undefined;
  const target = lists
    ? undefined
    : ((matrix && table.columns.find(({ type }) => type !== 'ignore')) ?? targetOf(table, reading));
  const labels = lists
    ? listsOf(table, lists)
    : labelled && target
      ? labelsLike(table, target, reading.classes)
      : undefined;
  const rows = sequence(table.rows).filter((row) => !labels || labels[row] !== undefined);
  // A model without named columns reads all that are left, in their order.
  const x = matrix ?? withoutColumns(table, [target, ...(lists ?? []), ...(names ? [] : kept)]);
  return {
    x: rows.length < table.rows ? selectInputs(x, rows) : x,
    y: labels?.filter((label) => label !== undefined),
    ...(labels && weights && { weights: pick(weights, rows) }),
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
  const find = classFinder(classes ?? []);
  // Among the classes 0 and 1, TRUE is a label too.
  const areKnown = column.texts.every((text) => isMissingNumber(text) || find(text) >= 0);
  const areNumbers = typeof (classes?.[0] ?? 0) === 'number';
  if (areNumbers && (column.numbers || !areKnown)) {
    const numbers = strictNumbers(
      table,
      column,
      `The model's labels are numbers${classes ? `, such as ${quote(classes[0])}` : ''}.`,
    );
    return Array.from(numbers, (number) => (Number.isNaN(number) ? undefined : number));
  }
  const labelOf = (cell: string | number): Label | undefined => {
    const text = String(cell);
    if (text === '' || (areNumbers && isMissingNumber(text))) return undefined;
    return classes?.[find(text)] ?? classes?.[find(categoryOf(text, column.decimal))] ?? text;
  };
  const ofTexts = column.texts.map(labelOf);
  return Array.from({ length: table.rows }, (_, row) =>
    column.codes?.[row] ? ofTexts[column.codes[row]] : labelOf(cellAt(column, row)),
  );
}
