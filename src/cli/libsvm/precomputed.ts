// svm-train -t 4: a row is `0:serial 1:K(x, x₁) 2:K(x, x₂) …`.
import type { DenseMatrix, SparseMatrix } from '../../data/features.ts';
import { checkLimit } from '../../data/limits.ts';
import { invalidData } from '../../data/messages.ts';

export function serialsOf({ values, indices, offsets, rows, columns }: SparseMatrix, path: string): Float64Array {
  return Float64Array.from({ length: rows }, (_, row) => {
    const serial = indices[offsets[row]] === 0 && offsets[row + 1] > offsets[row] ? values[offsets[row]] : 0;
    if (Number.isInteger(serial) && serial >= 1 && serial < columns) return serial;
    throw invalidData(`${path}: with -t 4, row ${row + 1} must start with 0:serial, from 1 to ${columns - 1}.`);
  });
}

/** The kernel among the file's rows, which may be only some of those that its columns cover, in any order. */
export function kernelAmong(x: SparseMatrix, serials: Float64Array): DenseMatrix {
  const { rows } = x;
  checkLimit('values', rows * rows, 'The kernel matrix', 'Use fewer rows.');
  const values = new Float64Array(rows * rows);
  const line = new Float64Array(x.columns);
  for (let row = 0; row < rows; row++) {
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) line[x.indices[at]] = x.values[at];
    for (let other = 0; other < rows; other++) values[row * rows + other] = line[serials[other]];
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) line[x.indices[at]] = 0;
  }
  return { values, rows, columns: rows };
}
