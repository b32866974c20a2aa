import { MaxMarginError } from '../../core/errors.ts';
import { type DenseMatrix, type Features, isSparse, isTexts, type SparseMatrix } from '../../data/features.ts';
import { pick } from '../../data/table.ts';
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

/** Merges the two rows' entries, which both rise by feature. */
function blendSparse(x: SparseMatrix, blends: Blend[]): SparseMatrix {
  const lengthOf = (row: number): number => x.offsets[row + 1] - x.offsets[row];
  const kept = new Int32Array(blends.reduce((most, { own, donor }) => most + lengthOf(own) + lengthOf(donor), 0));
  const offsets = new Int32Array(blends.length + 1);
  let count = 0;
  for (const [row, { own, donor, isDonated }] of blends.entries()) {
    const [ownEnd, donorEnd] = [x.offsets[own + 1], x.offsets[donor + 1]];
    for (let a = x.offsets[own], b = x.offsets[donor]; a < ownEnd || b < donorEnd; ) {
      const isDonors = a === ownEnd || (b < donorEnd && x.indices[b] < x.indices[a]);
      const at = isDonors ? b++ : a++;
      if (isDonated(x.indices[at]) === isDonors) kept[count++] = at;
    }
    offsets[row + 1] = count;
  }
  const entries = kept.subarray(0, count);
  return {
    values: pick(x.values, entries),
    indices: pick(x.indices, entries),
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
