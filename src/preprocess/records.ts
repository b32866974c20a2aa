// Records to predict. Each is matched to the model's columns by its own fields, whatever else is in the batch.
import type { Steps } from '../core/steps.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, nameFinder, type Table } from '../data/table.ts';
import { tableOfRecords } from '../data/table-builder.ts';
import { columnFinder, usedNames } from './match.ts';
import type { TableEncoder } from './types.ts';

interface Fields {
  /** The training data's name for a field, if it had one. */
  nameOf: (field: string) => string | undefined;
  /** The columns that the model reads. */
  used: string[];
}

const fieldsOfEncoders = new WeakMap<TableEncoder, Fields>();

/** The field of a record that a nested column comes from: `size` for `size.width`. */
function outerField(name: string): string {
  return name.split('.')[0];
}

function fieldsOf(encoder: TableEncoder): Fields {
  let fields = fieldsOfEncoders.get(encoder);
  if (!fields) {
    const names = [...encoder.header.map(outerField), ...encoder.header];
    const find = nameFinder(names);
    fields = { nameOf: (field) => names[find(field)], used: usedNames(encoder) };
    fieldsOfEncoders.set(encoder, fields);
  }
  return fields;
}

/** A field that a record lacks is a missing value, unless the record has one that training did not: a misspelling. */
function findMisspelling(record: object, { nameOf, used }: Fields): string | undefined {
  if (used.every((name) => name in record)) return undefined;
  const given = Object.keys(record);
  const unknown = given.find((field) => nameOf(field) === undefined);
  const names = new Set(given.map(nameOf));
  const absent = used.find((name) => !names.has(name) && !names.has(outerField(name)));
  return unknown && absent && `has no field ${quote(absent)}, but has ${quote(unknown)}, which training did not see`;
}

/** The records as a table whose columns are those that the encoder uses, in its order. */
export function* matchRecords(
  encoder: TableEncoder,
  records: readonly object[],
  onNote?: (note: string) => void,
): Steps<Table> {
  const fields = fieldsOf(encoder);
  const table = yield* tableOfRecords(records, { columnOf: (field) => fields.nameOf(field) ?? field });
  for (let row = 0; row < records.length; row++) {
    const fault = findMisspelling(records[row], fields);
    if (!fault) continue;
    const message = `Row ${row + 1} ${fault}. Correct the name, or give null for a missing value.`;
    if (!onNote) throw invalidData(message);
    onNote(message);
    break;
  }
  const find = columnFinder(table);
  const empty = (name: string): Column => ({ name, texts: [''], codes: new Uint8Array(table.rows) });
  return { ...table, columns: fields.used.map((name) => find(name) ?? empty(name)) };
}
