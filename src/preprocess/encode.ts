import { withRoom } from '../data/column-builder.ts';
import { type DenseMatrix, type Features, isTexts, type Matrix, type SparseMatrix } from '../data/features.ts';
import type { Inputs } from '../data/inputs.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quote } from '../data/messages.ts';
import { cellAt, isTable, numbersOf, placeOf, type Table } from '../data/table.ts';
import { type ColumnWriter, columnWriter, type Emit } from './encode-column.ts';
import { encodeMatrix } from './encode-matrix.ts';
import type { Encoder, TableEncoder } from './encoder.ts';
import { matchColumns } from './match.ts';
import { widthOf } from './summary.ts';

/** Turns inputs into the features that a kernel reads. No row is dropped, and each depends on its own cells alone. */
export function encode(encoder: Encoder | undefined, x: Inputs, onNote?: (note: string) => void): Features {
  if (encoder?.kind === 'table') return encodeTable(encoder, matchColumns(encoder, x), onNote);
  if (encoder?.kind === 'texts') return !isTable(x) && isTexts(x) ? x : textsOf(matchColumns(encoder, x));
  if (isTable(x)) return encodeMatrix(encoder, matrixOf(x), onNote);
  if (!isTexts(x)) return encodeMatrix(encoder, x, onNote);
  if (encoder) throw invalidData('The model was trained on numbers, but the rows are texts.');
  return x;
}

function textsOf({ rows, columns }: Table): string[] {
  return Array.from({ length: rows }, (_, row) => String(cellAt(columns[0], row)));
}

/** A table of plain numbers, for a model that was trained on a matrix. */
function matrixOf(table: Table): DenseMatrix {
  const { rows, columns } = table;
  const values = new Float64Array(rows * columns.length);
  for (const [at, column] of columns.entries()) {
    for (const [row, number] of numbersOf(column).entries()) {
      if (Number.isNaN(number)) {
        throw invalidData(
          `${placeOf(table, row)}, column ${quote(column.name)}: the model needs a number, not ${quote(cellAt(column, row))}.`,
        );
      }
      values[row * columns.length + at] = number;
    }
  }
  return { values, rows, columns: columns.length };
}

/** The writers of a table's columns, and the first feature of each; the last start is the width. */
interface Layout {
  rows: number;
  writers: ColumnWriter[];
  starts: number[];
  Values: Float32ArrayConstructor | Float64ArrayConstructor;
}

function encodeTable(encoder: TableEncoder, table: Table, onNote?: (note: string) => void): Matrix {
  const used = encoder.columns.filter(({ type }) => type !== 'ignore');
  const writers = used.map((column, at) => columnWriter(column, table, table.columns[at]));
  const starts = [0];
  for (const [at, column] of used.entries()) starts.push(starts[at] + widthOf(column));
  const layout = { rows: table.rows, writers, starts, Values: encoder.bits === 32 ? Float32Array : Float64Array };
  // A sparse entry takes the room of two dense ones. Narrow rows are small either way.
  const x = starts[used.length] > Math.max(32, 2 * used.length) ? writeSparse(layout) : writeDense(layout);
  for (const note of writers.flatMap((writer) => writer.notes())) if (note) onNote?.(note);
  return x;
}

function writeDense({ rows, writers, starts, Values }: Layout): DenseMatrix {
  const columns = starts[writers.length];
  checkLimit('values', rows * columns, 'The encoded table', 'Use fewer rows or columns.');
  const values = new Values(rows * columns);
  let start = 0;
  const emit: Emit = (feature, value) => {
    values[start + feature] = value;
  };
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < writers.length; at++) {
      start = row * columns + starts[at];
      writers[at].write(row, emit);
    }
  }
  return { values, rows, columns };
}

function writeSparse({ rows, writers, starts, Values }: Layout): SparseMatrix {
  let values = new Values(rows * writers.length);
  let indices = new Int32Array(values.length);
  const offsets = new Int32Array(rows + 1);
  let [start, count] = [0, 0];
  const emit: Emit = (feature, value) => {
    if (value === 0) return;
    if (count === values.length) {
      checkLimit('values', count + 1, 'The encoded table', 'Use fewer rows or columns.');
      [values, indices] = [withRoom(values, count + 1), withRoom(indices, count + 1)];
    }
    indices[count] = start + feature;
    values[count++] = value;
  };
  for (let row = 0; row < rows; offsets[++row] = count) {
    for (let at = 0; at < writers.length; at++) {
      start = starts[at];
      writers[at].write(row, emit);
    }
  }
  return {
    values: values.subarray(0, count),
    indices: indices.subarray(0, count),
    offsets,
    rows,
    columns: starts[writers.length],
  };
}
