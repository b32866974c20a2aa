import type { Steps } from '../core/steps.ts';
import { withRoom } from '../data/column-builder.ts';
import { CELLS_A_TEXT, eachRow } from '../data/each-row.ts';
import type { Matrix } from '../data/features.ts';
import { checkLimit } from '../data/limits.ts';
import type { Table } from '../data/table.ts';
import type { ColumnWriter, Sink, Source } from './column-writer.ts';
import { NumberWriter, vectorWriter } from './encode-numbers.ts';
import { CategoryWriter, tagWriter, wordWriter } from './encode-words.ts';
import { mapFeatures } from './feature-maps.ts';
import { selectFeatures } from './select-features.ts';
import { widthOf } from './summary.ts';
import type { ColumnEncoder, TableEncoder } from './types.ts';

function writerOf(encoder: Exclude<ColumnEncoder, { type: 'ignore' }>, source: Source, format: 1 | 2): ColumnWriter {
  if (encoder.type === 'category') return new CategoryWriter(encoder, source);
  if (encoder.type === 'tags') return tagWriter(encoder, source);
  if (encoder.type === 'text') return wordWriter(encoder, source, format);
  if (encoder.type === 'vector') return vectorWriter(encoder, source);
  // A model of format 1 learnt from dates as their texts read, whatever the file declared.
  return new NumberWriter(
    encoder,
    format === 1 ? { ...source, column: { ...source.column, days: undefined } } : source,
  );
}

/** Encodes a table whose columns are those that the encoder uses, in its order. `strict` refuses unreadable cells. */
export function* encodeTable(
  encoder: TableEncoder,
  table: Table,
  onNote?: (note: string) => void,
  strict = false,
): Steps<Matrix> {
  const { rows } = table;
  const writers: ColumnWriter[] = [];
  let [width, entries, cells] = [0, 0, 0];
  for (const column of encoder.columns) {
    if (column.type === 'ignore') continue;
    const source = { table, column: table.columns[writers.length], start: width, strict };
    writers.push(writerOf(column, source, encoder.format ?? 1));
    const isText = column.type === 'text' || column.type === 'tags';
    const filled = isText || column.type === 'category' ? 1 : widthOf(column);
    width += widthOf(column);
    entries += filled;
    cells += isText ? CELLS_A_TEXT : filled;
    yield;
  }
  // A sparse entry takes the room of two dense ones. Narrow rows are small either way.
  const sparse = width > Math.max(32, 2 * entries);
  const length = rows * (sparse ? entries : width);
  checkSize(length);
  const values = encoder.bits === 32 ? new Float32Array(length) : new Float64Array(length);
  const sink = sparse ? new SparseSink(values, rows, width) : new DenseSink(values, rows, width);
  yield* eachRow(rows, cells, (row) => {
    for (let at = 0; at < writers.length; at++) writers[at].write(row, sink);
    sink.endRow();
  });
  for (const note of writers.flatMap((writer) => writer.notes())) if (note) onNote?.(note);
  return yield* selectFeatures(
    encoder.maps ? yield* mapFeatures(sink.finish(), encoder.maps) : sink.finish(),
    encoder.selected,
  );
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
