import type { Steps } from '../core/steps.ts';
import { withRoom } from '../data/column-builder.ts';
import { eachRow } from '../data/each-row.ts';
import type { Matrix } from '../data/features.ts';
import { checkLimit } from '../data/limits.ts';
import type { Table } from '../data/table.ts';
import { type ColumnWriter, columnWriter, type Sink } from './encode-column.ts';
import type { TableEncoder } from './encoder.ts';
import { widthOf } from './summary.ts';

/** A text takes about as long as this many numbers. */
const CELLS_A_TEXT = 100;

/** Encodes a table whose columns are those that the encoder uses, in its order. */
export function* encodeTable(encoder: TableEncoder, table: Table, onNote?: (note: string) => void): Steps<Matrix> {
  const { rows } = table;
  const writers: ColumnWriter[] = [];
  let [width, entries] = [0, 0];
  for (const column of encoder.columns.filter(({ type }) => type !== 'ignore')) {
    writers.push(columnWriter(column, width, table, table.columns[writers.length]));
    width += widthOf(column);
    entries += column.type === 'date' ? widthOf(column) : 1;
    yield;
  }
  // A sparse entry takes the room of two dense ones. Narrow rows are small either way.
  const sparse = width > Math.max(32, 2 * entries);
  const length = rows * (sparse ? entries : width);
  checkSize(length);
  const values = encoder.bits === 32 ? new Float32Array(length) : new Float64Array(length);
  const sink = sparse ? new SparseSink(values, rows, width) : new DenseSink(values, rows, width);
  const cells = encoder.columns.reduce((sum, { type }) => sum + (type === 'text' ? CELLS_A_TEXT : 1), 0);
  yield* eachRow(rows, cells, (row) => {
    for (let at = 0; at < writers.length; at++) writers[at].write(row, sink);
    sink.endRow();
  });
  for (const note of writers.flatMap((writer) => writer.notes())) if (note) onNote?.(note);
  return sink.finish();
}

function checkSize(values: number): void {
  checkLimit('values', values, 'The encoded table', 'Use fewer rows or columns.');
}

type Values = Float32Array | Float64Array;

class DenseSink implements Sink {
  private readonly matrix: { values: Values; rows: number; columns: number };
  private rowStart = 0;

  constructor(values: Values, rows: number, columns: number) {
    this.matrix = { values, rows, columns };
  }

  put(feature: number, value: number): void {
    this.matrix.values[this.rowStart + feature] = value;
  }

  endRow(): void {
    this.rowStart += this.matrix.columns;
  }

  finish(): Matrix {
    return this.matrix;
  }
}

class SparseSink implements Sink {
  private values: Values;
  private indices: Int32Array;
  private readonly offsets: Int32Array;
  private readonly columns: number;
  private rows = 0;
  private entries = 0;

  constructor(values: Values, rows: number, columns: number) {
    this.values = values;
    this.indices = new Int32Array(values.length);
    this.offsets = new Int32Array(rows + 1);
    this.columns = columns;
  }

  put(feature: number, value: number): void {
    if (value === 0) return;
    if (this.entries === this.values.length) {
      checkSize(this.entries + 1);
      this.values = withRoom(this.values, this.entries + 1);
      this.indices = withRoom(this.indices, this.entries + 1);
    }
    this.indices[this.entries] = feature;
    this.values[this.entries++] = value;
  }

  endRow(): void {
    this.offsets[++this.rows] = this.entries;
  }

  finish(): Matrix {
    const { offsets, rows, columns, entries } = this;
    return {
      values: this.values.subarray(0, entries),
      indices: this.indices.subarray(0, entries),
      offsets,
      rows,
      columns,
    };
  }
}
