// What a few evenly spaced rows tell about a matrix.
import { mean } from '../../core/statistics.ts';
import { denseRow, isSparse, type Matrix, type SparseMatrix } from '../../data/features.ts';

function spacedRows(x: Matrix, most: number): number[] {
  const count = Math.min(most, x.rows);
  return Array.from({ length: count }, (_, k) => Math.floor(((k + 0.5) * x.rows) / count));
}

function meanOverRows(x: Matrix, measure: (row: number) => number): number {
  return mean(spacedRows(x, 63).map(measure));
}

/** The share of entries that are not zero. */
export function densityOf(x: Matrix): number {
  if (x.columns === 0) return 1;
  if (isSparse(x)) return x.offsets[x.rows] / (x.rows * x.columns);
  return meanOverRows(x, (row) => denseRow(x, row).filter((value) => value !== 0).length) / x.columns;
}

/** How many products of two entries a row has. */
export function pairsPerRow(x: Matrix): number {
  return meanOverRows(x, (row) => (isSparse(x) ? x.offsets[row + 1] - x.offsets[row] : x.columns) ** 2) / 2;
}

function median(values: number[]): number {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/**
 * Writes a point to subtract from every row, and says whether it has any column. The bias absorbs the shift, and a
 * column such as a Unix time no longer swamps the others. A sparse matrix stays as sparse as it was.
 */
export function centreOf(x: Matrix, dense: boolean, centre: Float64Array): boolean {
  const rows = spacedRows(x, 15);
  if (dense || !isSparse(x)) {
    const sample = rows.map((row) => denseRow(x, row));
    for (let column = 0; column < x.columns; column++) centre[column] = median(sample.map((row) => row[column]));
    return true;
  }
  let any = false;
  for (let at = x.offsets[rows[0]]; at < x.offsets[rows[0] + 1]; at++) {
    if (Math.abs(x.values[at]) <= 1) continue;
    const column = x.indices[at];
    const values = rows.map((row) => entryOf(x, row, column) ?? 0);
    const middle = median(values);
    const isFar = values.every((value) => Math.abs(value - middle) < Math.abs(middle) / 2);
    if (!isFar || !isFull(x, column)) continue;
    centre[column] = middle;
    any = true;
  }
  return any;
}

function entryOf(x: SparseMatrix, row: number, column: number): number | undefined {
  for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) if (x.indices[at] === column) return x.values[at];
}

function isFull(x: SparseMatrix, column: number): boolean {
  for (let row = 0; row < x.rows; row++) if (entryOf(x, row, column) === undefined) return false;
  return true;
}
