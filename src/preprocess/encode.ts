import type { Steps } from '../core/steps.ts';
import { type DenseMatrix, type Features, isTexts } from '../data/features.ts';
import { areRecords, checkInputs, type FeatureInput, type Inputs } from '../data/inputs.ts';
import { invalidData } from '../data/messages.ts';
import { cellAt, cellPlace, isTable, numbersOf, type Table } from '../data/table.ts';
import { encodeMatrix } from './encode-matrix.ts';
import { encodeTable } from './encode-table.ts';
import { matchColumns } from './match.ts';
import { matchRecords } from './records.ts';
import type { Encoder } from './types.ts';

/** Checks and encodes a caller's rows. What would be a note about a misread record is an error if nobody listens. */
export function* encodeGiven(
  encoder: Encoder | undefined,
  x: FeatureInput,
  onNote?: (note: string) => void,
): Steps<Features> {
  if (encoder?.kind !== 'table' || !encoder.format || !areRecords(x))
    return yield* encode(encoder, yield* checkInputs(x), onNote);
  return yield* encodeTable(encoder, yield* matchRecords(encoder, x, onNote), onNote, !onNote);
}

/** Turns inputs into the features that a kernel reads. No row is dropped, and each depends on its own cells alone. */
export function* encode(encoder: Encoder | undefined, x: Inputs, onNote?: (note: string) => void): Steps<Features> {
  if (encoder?.kind === 'table') return yield* encodeTable(encoder, matchColumns(encoder, x), onNote);
  if (encoder?.kind === 'texts') return !isTable(x) && isTexts(x) ? x : textsOf(matchColumns(encoder, x));
  if (isTable(x)) return yield* encodeMatrix(encoder, matrixOf(x), onNote);
  if (!isTexts(x)) return yield* encodeMatrix(encoder, x, onNote);
  if (encoder) throw invalidData('The model was trained on numbers, but the rows are texts.');
  return x;
}

function textsOf({ rows, columns }: Table): string[] {
  return Array.from({ length: rows }, (_, row) => String(cellAt(columns[0], row)));
}

/** A table of plain numbers, for a model that reads a matrix. */
export function matrixOf(table: Table): DenseMatrix {
  const { rows, columns } = table;
  const values = new Float64Array(rows * columns.length);
  for (const [at, column] of columns.entries()) {
    const numbers = numbersOf(column);
    for (let row = 0; row < rows; row++) {
      if (Number.isNaN(numbers[row])) throw invalidData(`${cellPlace(table, column, row)} is not a number.`);
      values[row * columns.length + at] = numbers[row];
    }
  }
  return { values, rows, columns: columns.length };
}
