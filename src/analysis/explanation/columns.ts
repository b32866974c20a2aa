import { MaxMarginError } from '../../core/errors.ts';
import { type DenseMatrix, type Features, isSparse, isTexts, type SparseMatrix } from '../../data/features.ts';
import type { ModelData } from '../../model/model-data.ts';
import { summarizeColumns } from '../../preprocess/encoder.ts';
import { firstIndexOf } from '../../preprocess/summary.ts';

/** The columns that a user knows, each of which may have become many features. */
export interface Columns {
  count: number;
  nameOf(column: number): string;
  ofFeature(feature: number): number;
}

/** How many columns the model was trained on, those that it ignores included. */
export function columnCount({ encoder, features }: ModelData): number {
  return summarizeColumns(encoder).length || features;
}

export function columnsOf({ encoder, functions: { kernel } }: ModelData, x: Features): Columns {
  if (kernel.type === 'precomputed') {
    throw new MaxMarginError('unsupported', 'A model with a precomputed kernel has no columns to explain it by.');
  }
  const used = summarizeColumns(encoder).filter(({ type }) => type !== 'ignore');
  if (isTexts(x)) return { count: 1, nameOf: () => used[0]?.name ?? 'text', ofFeature: () => 0 };
  if (encoder?.kind !== 'table') {
    const first = firstIndexOf(encoder);
    return { count: x.columns, nameOf: (column) => String(column + first), ofFeature: (feature) => feature };
  }
  const owners = new Int32Array(x.columns);
  for (const [column, { start, end }] of used.entries()) owners.fill(column, start, end);
  return { count: used.length, nameOf: (column) => used[column].name, ofFeature: (feature) => owners[feature] };
}

/** A made-up row: some features are those of the donor row, and the rest those of its own. */
export interface Blend {
  own: number;
  donor: number;
  isDonated(feature: number): boolean;
}

export function blendRows(x: Features, blends: Blend[]): Features {
  if (isTexts(x)) return blends.map(({ own, donor, isDonated }) => x[isDonated(0) ? donor : own]);
  return isSparse(x) ? blendSparse(x, blends) : blendDense(x, blends);
}

function blendDense({ values: from, columns }: DenseMatrix, blends: Blend[]): DenseMatrix {
  const values = new Float64Array(blends.length * columns);
  for (const [row, { own, donor, isDonated }] of blends.entries()) {
    for (let k = 0; k < columns; k++) values[row * columns + k] = from[(isDonated(k) ? donor : own) * columns + k];
  }
  return { values, rows: blends.length, columns };
}

function blendSparse(x: SparseMatrix, blends: Blend[]): SparseMatrix {
  const offsets = new Int32Array(blends.length + 1);
  const kept: number[] = [];
  for (const [row, { own, donor, isDonated }] of blends.entries()) {
    const entries = [
      ...entriesOf(x, own).filter((at) => !isDonated(x.indices[at])),
      ...entriesOf(x, donor).filter((at) => isDonated(x.indices[at])),
    ];
    for (const at of entries.sort((a, b) => x.indices[a] - x.indices[b])) kept.push(at);
    offsets[row + 1] = kept.length;
  }
  const values = Float64Array.from(kept, (at) => x.values[at]);
  return {
    values,
    indices: Int32Array.from(kept, (at) => x.indices[at]),
    offsets,
    rows: blends.length,
    columns: x.columns,
  };
}

function entriesOf({ offsets }: SparseMatrix, row: number): number[] {
  return Array.from({ length: offsets[row + 1] - offsets[row] }, (_, k) => offsets[row] + k);
}

/** The columns in which two rows may differ: of sparse rows, only those that either has. */
export function columnsInUse(x: Features, columns: Columns, rows: [number, number]): number[] {
  if (isTexts(x) || !isSparse(x)) return Array.from({ length: columns.count }, (_, column) => column);
  return [...new Set(rows.flatMap((row) => entriesOf(x, row)).map((at) => columns.ofFeature(x.indices[at])))];
}
