import type { Steps } from '../core/steps.ts';
import { count } from '../core/wording.ts';
import { eachRow } from '../data/each-row.ts';
import { type DenseMatrix, isSparse, type Matrix, type SparseMatrix } from '../data/features.ts';
import type { IndexedMatrix } from '../data/inputs.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData } from '../data/messages.ts';
import { selectFeatures } from './select-features.ts';
import type { MatrixEncoder, Scaling } from './types.ts';

export function* encodeMatrix(
  encoder: MatrixEncoder | undefined,
  given: Matrix,
  onNote?: (note: string) => void,
): Steps<Matrix> {
  const x = alignIndices(given, encoder?.firstIndex ?? 1);
  if (!encoder?.scaling && !encoder?.selected) return x;
  const { columns, scaling, selected } = encoder;
  if (!isSparse(x) && x.columns !== columns && x.rows > 0) {
    throw invalidData(`The rows have ${count(x.columns, 'column')}, but the model was trained on ${columns}.`);
  }
  if (!scaling) return yield* selectFeatures(x, selected);
  if (x.columns > columns)
    onNote?.(`The features past the ${columns} seen in training have no scale, and were left out.`);
  const scaled = encoder.sparse && isSparse(x) ? divideSparse(x, scaling) : scaleDense(x, scaling, !encoder.sparse);
  return yield* selectFeatures(yield* scaled, selected);
}

function finite(scaled: number): number {
  if (Number.isFinite(scaled)) return scaled;
  throw invalidData('A value is too far from the training values to be scaled. Correct it.');
}

/** One LIBSVM file may use index 0 and the next happen not to: an index must mean the same column in both. */
function alignIndices(x: Matrix, wanted: 0 | 1): Matrix {
  const { firstIndex = wanted } = x as IndexedMatrix;
  if (firstIndex === wanted || !isSparse(x)) return x;
  if (firstIndex === 0) {
    throw invalidData(
      'The data has the feature index 0, which the training data did not. Number the features of both alike.',
    );
  }
  return { ...x, indices: x.indices.map((index) => index + 1), columns: x.columns + 1, firstIndex: 0 } as IndexedMatrix;
}

function* divideSparse(x: SparseMatrix, { spread }: Scaling): Steps<SparseMatrix> {
  const values = new Float64Array(x.values.length);
  const indices = new Int32Array(values.length);
  const offsets = new Int32Array(x.rows + 1);
  let count = 0;
  yield* eachRow(x.rows, values.length / x.rows, (row) => {
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) {
      if (!(spread[x.indices[at]] > 0)) continue;
      indices[count] = x.indices[at];
      values[count++] = finite(x.values[at] / spread[x.indices[at]]);
    }
    offsets[row + 1] = count;
  });
  return {
    values: values.subarray(0, count),
    indices: indices.subarray(0, count),
    offsets,
    rows: x.rows,
    columns: spread.length,
  };
}

function* scaleDense(x: Matrix, { center, spread }: Scaling, centres: boolean): Steps<DenseMatrix> {
  const { rows } = x;
  const columns = spread.length;
  checkLimit('values', rows * columns, 'The scaled matrix', 'Use fewer rows at a time.');
  const values = new Float64Array(rows * columns);
  const given = isSparse(x) ? values : x.values;
  yield* eachRow(rows, columns, (row) => {
    const start = row * columns;
    if (isSparse(x)) {
      for (let at = x.offsets[row]; at < x.offsets[row + 1] && x.indices[at] < columns; at++)
        values[start + x.indices[at]] = x.values[at];
    }
    for (let at = 0; at < columns; at++) {
      values[start + at] = spread[at] > 0 ? finite((given[start + at] - (centres ? center[at] : 0)) / spread[at]) : 0;
    }
  });
  return { values, rows, columns };
}
