import { finishSteps, type Steps } from '../core/steps.ts';
import { count } from '../core/wording.ts';
import { eachRow } from './each-row.ts';
import {
  type DenseMatrix,
  type Features,
  type Matrix,
  type NumberArray,
  rowCount,
  type SparseMatrix,
  selectRows,
} from './features.ts';
import { checkLimit } from './limits.ts';
import { invalidData, quote } from './messages.ts';
import { isTable, selectTableRows, type Table } from './table.ts';
import { isList, tableOfRecords } from './table-builder.ts';

export { isList };

/** Rows that have been checked but not yet encoded. */
export type Inputs = Features | Table;

/** A matrix whose parts may be plain arrays. With `indices` and `offsets` it is compressed sparse rows. */
export interface MatrixInput {
  values: ArrayLike<number>;
  indices?: ArrayLike<number>;
  offsets?: ArrayLike<number>;
  rows: number;
  columns: number;
}

/** Rows of numbers, a dense or sparse matrix, texts, records, or a table. */
export type FeatureInput = readonly ArrayLike<number>[] | MatrixInput | readonly string[] | readonly object[] | Table;

/** A matrix from a LIBSVM file knows the index of its first column, since some files count from 0. */
export type IndexedMatrix = SparseMatrix & { firstIndex?: 0 | 1 };

// Only objects made here: a caller may change its own between two calls.
const checked = new WeakSet<object>();

/** Marks a matrix that is right by construction, so that it is not checked again. */
export function trusted<X extends object>(x: X): X {
  checked.add(x);
  return x;
}

export function inputCount(x: Inputs): number {
  return isTable(x) ? x.rows : rowCount(x);
}

/** A copy of the given rows, in the given order. */
export function selectInputs(x: Inputs, rows: ArrayLike<number>): Inputs {
  if (isTable(x)) return selectTableRows(x, rows);
  return Array.isArray(x) ? selectRows(x, rows) : trusted({ ...x, ...(selectRows(x, rows) as Matrix) });
}

/** Checks rows given in any accepted form, and gives them in one of the few that the library works with. */
export function toInputs(input: FeatureInput): Inputs {
  return finishSteps(checkInputs(input));
}

/** `toInputs` in steps. */
export function* checkInputs(input: FeatureInput): Steps<Inputs> {
  if (typeof input === 'object' && input !== null) {
    if (checked.has(input) || isTable(input)) return input as Inputs;
    if (Array.isArray(input)) return yield* ofArray(input);
    if ('values' in input && 'rows' in input) return trusted(ofMatrix(input as MatrixInput));
  }
  throw invalidData('The features must be an array of rows, records or texts, or { values, rows, columns }.');
}

export function areRecords(input: FeatureInput): input is readonly object[] {
  return Array.isArray(input) && typeof input[0] === 'object' && !isList(input[0]);
}

function* ofArray(rows: readonly unknown[]): Steps<Inputs> {
  if (rows.length === 0 || isList(rows[0])) return trusted(yield* ofRows(rows));
  if (typeof rows[0] === 'object') return yield* tableOfRecords(rows);
  if (typeof rows[0] !== 'string') {
    throw invalidData(`Row 1 is ${quote(rows[0])}, but a row must be an array, a record or a text. Write [[1], [2]].`);
  }
  const wrong = rows.findIndex((row) => typeof row !== 'string');
  if (wrong >= 0) throw invalidData(`Row ${wrong + 1} is ${quote(rows[wrong])}, but the rows before it are texts.`);
  return rows as readonly string[];
}

function notFinite(row: number, column: number, value: unknown): Error {
  return invalidData(
    `Row ${row + 1}, column ${column + 1}: ${quote(value)} is not a finite number. ` +
      'Correct it, or give the rows as records, which may hold texts and missing values.',
  );
}

function* ofRows(rows: readonly unknown[]): Steps<DenseMatrix> {
  const columns = (rows[0] as ArrayLike<unknown> | undefined)?.length ?? 0;
  checkLimit('values', rows.length * columns, 'The matrix', 'Use fewer rows, or sparse ones.');
  const x = { values: new Float64Array(rows.length * columns), rows: rows.length, columns };
  yield* eachRow(rows.length, columns, (row) => copyRow(rows[row], x, row));
  return x;
}

function copyRow(cells: unknown, { values, columns }: DenseMatrix, row: number): void {
  if (!isList(cells) || cells.length !== columns) {
    const found = isList(cells) ? `has ${count(cells.length, 'value')}` : `is ${quote(cells)}`;
    throw invalidData(`Row ${row + 1} ${found}, but row 1 has ${count(columns, 'value')}. Rows must be of one length.`);
  }
  for (let column = 0; column < columns; column++) {
    if (!Number.isFinite(cells[column])) throw notFinite(row, column, cells[column]);
    values[row * columns + column] = cells[column] as number;
  }
}

function ofMatrix(input: MatrixInput): Matrix {
  const { rows, columns, values, offsets } = input;
  if (![rows, columns].every((count) => Number.isInteger(count) && count >= 0) || !isList(values)) {
    throw invalidData('A matrix needs an array of values, and whole numbers of rows and columns.');
  }
  checkLimit('features', columns, 'The matrix', 'Number the columns in use consecutively.');
  const typed = ArrayBuffer.isView(values) ? (values as unknown as NumberArray) : undefined;
  if (offsets || input.indices) return { ...input, ...checkSparse(input), values: typed ?? Float64Array.from(values) };
  if (values.length !== rows * columns) {
    throw invalidData(`A matrix of ${rows} by ${columns} needs ${rows * columns} values, but has ${values.length}.`);
  }
  for (let at = 0; at < values.length; at++) {
    if (!Number.isFinite(values[at])) throw notFinite(Math.floor(at / columns), at % columns, values[at]);
  }
  return { values: typed ?? Float64Array.from(values), rows, columns };
}

function checkSparse({ rows, columns, values, indices, offsets }: MatrixInput): Omit<SparseMatrix, 'values'> {
  if (
    offsets?.length !== rows + 1 ||
    offsets[0] !== 0 ||
    offsets[rows] !== values.length ||
    indices?.length !== values.length
  ) {
    throw invalidData('Sparse rows need an index for each value, and rows + 1 offsets from 0 to the number of values.');
  }
  for (let row = 0; row < rows; row++) {
    if (!Number.isInteger(offsets[row + 1]) || offsets[row + 1] < offsets[row]) {
      throw invalidData(`Row ${row + 1}: the offsets must be whole numbers that never fall.`);
    }
    for (let at = offsets[row], last = -1; at < offsets[row + 1]; last = indices[at++]) {
      if (!Number.isInteger(indices[at]) || indices[at] <= last || indices[at] >= columns) {
        throw invalidData(
          `Row ${row + 1} has the index ${indices[at]}. A row's indices must rise, from 0 to ${columns - 1}.`,
        );
      }
      if (!Number.isFinite(values[at])) throw notFinite(row, indices[at], values[at]);
    }
  }
  const int32 = (list: ArrayLike<number>): Int32Array => (list instanceof Int32Array ? list : Int32Array.from(list));
  return { rows, columns, indices: int32(indices), offsets: int32(offsets) };
}
