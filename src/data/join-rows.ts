import { extent, sumOf } from '../core/statistics.ts';
import { type Features, isSparse, isTexts, type Matrix, type SparseMatrix, sequence } from './features.ts';

export function asSparse(x: Matrix): SparseMatrix {
  if (isSparse(x)) return x;
  const indices = sequence(x.values.length).map((at) => at % x.columns);
  return { ...x, indices, offsets: sequence(x.rows + 1).map((row) => row * x.columns) };
}

/** The rows of all the parts, in their order. They are sparse if any part is. */
export function joinRows(parts: Features[]): Features {
  if (parts.every(isTexts)) return parts.flat();
  const matrices = parts as Matrix[];
  const Values = matrices.every(({ values }) => values instanceof Float32Array) ? Float32Array : Float64Array;
  const values = new Values(sumOf(matrices, (x) => x.values.length));
  const [, columns] = extent(matrices.map((x) => x.columns));
  const rows = sumOf(matrices, (x) => x.rows);
  const sparse = matrices.some(isSparse)
    ? { indices: new Int32Array(values.length), offsets: new Int32Array(rows + 1) }
    : undefined;
  let [entry, row] = [0, 0];
  for (const x of matrices) {
    values.set(x.values, entry);
    if (sparse) {
      const { indices, offsets } = asSparse(x);
      sparse.indices.set(indices, entry);
      sparse.offsets.set(
        offsets.map((offset) => offset + entry),
        row,
      );
    }
    [entry, row] = [entry + x.values.length, row + x.rows];
  }
  return { values, rows, columns, ...sparse };
}
