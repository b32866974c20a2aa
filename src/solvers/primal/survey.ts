// What a few evenly spaced rows tell about a matrix.

import { mean } from '../../core/statistics.ts';
import { denseRow, isSparse, type Matrix } from '../../data/features.ts';
import { startOf } from '../../kernels/packing/packer.ts';

function spacedRows(rows: number, most: number): number[] {
  const count = Math.min(most, rows);
  return Array.from({ length: count }, (_, k) => Math.floor(((k + 0.5) * rows) / count));
}

function meanOverRows(rows: number, measure: (row: number) => number): number {
  return mean(spacedRows(rows, 63).map(measure));
}

/** The share of entries that are not zero. */
export function densityOf(x: Matrix): number {
  if (x.columns === 0) return 1;
  if (isSparse(x)) return x.offsets[x.rows] / (x.rows * x.columns);
  return meanOverRows(x.rows, (row) => denseRow(x, row).filter((value) => value !== 0).length) / x.columns;
}

/** How many products of two entries a row has, given where each row's entries begin. */
export function pairsPerRow(starts: Uint32Array): number {
  return meanOverRows(starts.length - 1, (row) => (starts[row + 1] - starts[row] - 1) ** 2) / 2;
}

function median(values: number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/**
 * Writes a point to subtract from every row, and lists its columns for sparse rows. The bias absorbs the shift, and a
 * column such as a Unix time no longer swamps the others. A sparse matrix stays as sparse as it was.
 */
export function centreOf(x: Matrix, dense: boolean, centre: Float64Array): number[] {
  const rows = spacedRows(x.rows, 15);
  if (dense) {
    const sample = rows.map((row) => denseRow(x, row));
    for (let column = 0; column < x.columns; column++) centre[column] = median(sample.map((row) => row[column]));
    return [];
  }
  const centred: number[] = [];
  for (let at = startOf(x, rows[0]); at < startOf(x, rows[0] + 1); at++) {
    if (Math.abs(x.values[at]) <= 1) continue;
    const column = isSparse(x) ? x.indices[at] : at % x.columns;
    const values = rows.map((row) => entryOf(x, row, column) ?? 0);
    const middle = median(values);
    const isFar = values.every((value) => Math.abs(value - middle) < Math.abs(middle) / 2);
    if (!isFar || !isFull(x, column)) continue;
    centre[column] = middle;
    centred.push(column);
  }
  return centred;
}

function entryOf(x: Matrix, row: number, column: number): number | undefined {
  if (!isSparse(x)) return x.values[row * x.columns + column] || undefined;
  for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) if (x.indices[at] === column) return x.values[at];
}

function isFull(x: Matrix, column: number): boolean {
  for (let row = 0; row < x.rows; row++) if (entryOf(x, row, column) === undefined) return false;
  return true;
}
