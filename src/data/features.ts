export type NumberArray =
  | Float64Array
  | Float32Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

/** A matrix stored row after row. */
export interface DenseMatrix {
  values: NumberArray;
  rows: number;
  columns: number;
}

/** Compressed sparse rows: row r is the entries from `offsets[r]` up to `offsets[r + 1]`, by rising column. */
export interface SparseMatrix {
  values: NumberArray;
  /** Columns, counted from 0. */
  indices: Int32Array;
  offsets: Int32Array;
  rows: number;
  columns: number;
}

export type Matrix = DenseMatrix | SparseMatrix;

/** What a kernel reads: finite numbers, or texts for a string kernel. */
export type Features = Matrix | readonly string[];

export function isTexts(x: Features): x is readonly string[] {
  return Array.isArray(x);
}

export function isSparse(x: Matrix): x is SparseMatrix {
  return 'offsets' in x;
}

export function rowCount(x: Features): number {
  return isTexts(x) ? x.length : x.rows;
}

/** 0, 1 … count − 1. */
export function sequence(count: number): Int32Array {
  const numbers = new Int32Array(count);
  for (let index = 0; index < count; index++) numbers[index] = index;
  return numbers;
}

/** One row with all its columns. */
export function denseRow(x: Matrix, row: number): Float64Array {
  if (!isSparse(x)) return new Float64Array(x.values.subarray(row * x.columns, (row + 1) * x.columns));
  const dense = new Float64Array(x.columns);
  for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) dense[x.indices[at]] = x.values[at];
  return dense;
}

/** A copy of the given rows, in the given order. */
export function selectRows<X extends Features>(x: X, rows: ArrayLike<number>): X;
export function selectRows(x: Features, rows: ArrayLike<number>): Features {
  if (isTexts(x)) return Array.from(rows, (row) => x[row]);
  const Values = x.values.constructor as new (length: number) => NumberArray;
  const { columns } = x;
  if (!isSparse(x)) {
    const values = new Values(rows.length * columns);
    for (let k = 0; k < rows.length; k++) {
      values.set(x.values.subarray(rows[k] * columns, (rows[k] + 1) * columns), k * columns);
    }
    return { values, rows: rows.length, columns };
  }
  const offsets = new Int32Array(rows.length + 1);
  for (let k = 0; k < rows.length; k++) offsets[k + 1] = offsets[k] + x.offsets[rows[k] + 1] - x.offsets[rows[k]];
  const values = new Values(offsets[rows.length]);
  const indices = new Int32Array(values.length);
  for (let k = 0; k < rows.length; k++) {
    const [from, to] = [x.offsets[rows[k]], x.offsets[rows[k] + 1]];
    values.set(x.values.subarray(from, to), offsets[k]);
    indices.set(x.indices.subarray(from, to), offsets[k]);
  }
  return { values, indices, offsets, rows: rows.length, columns };
}
