import { MaxMarginError } from '../core/errors.ts';
import type { DenseMatrix, Matrix } from '../data/features.ts';
import { type IndexedMatrix, trusted } from '../data/inputs.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData } from '../data/messages.ts';
import { type Chunks, lineBlocks } from './blocks.ts';
import { joinParts, type LibsvmRows, parseLibsvmRows } from './libsvm-rows.ts';
import type { Reading } from './options.ts';

const BLOCK_BYTES = 2 ** 20;
const BATCH_BLOCKS = 4;

/** Lines of `label index:value …`, whole or in batches. Rows to predict may all lack their labels. */
export async function* readLibsvm(chunks: Chunks, reading: Reading): AsyncGenerator<{ x: Matrix; y: Float64Array }> {
  if (reading.weights || reading.keep?.length) {
    throw new MaxMarginError('invalid-option', 'LIBSVM data has no named columns to keep or to take weights from.');
  }
  const finish = (rows: LibsvmRows): { x: Matrix; y: Float64Array } => ({
    x: trusted(reading.precomputed ? kernelValues(rows, reading) : featuresOf(rows, reading)),
    y: rows.leading,
  });
  let parts: LibsvmRows[] = [];
  let [firstLine, entries] = [1, 0];
  let leading: number | undefined;
  for await (const block of lineBlocks(chunks, BLOCK_BYTES)) {
    const needsLabels = reading.batched ? reading.labelled : reading.target !== false;
    leading ??= !needsLabels && /^(\s|#.*\n)*\d+:/.test(new TextDecoder().decode(block.slice(0, 4096))) ? 0 : 1;
    const rows = parseLibsvmRows(block, { leading, firstLine });
    [firstLine, entries] = [rows.nextLine, entries + rows.x.values.length + rows.x.rows];
    checkLimit('values', entries, 'The file', 'Use a sample of its rows.');
    if (parts.push(rows) < BATCH_BLOCKS || !reading.batched) continue;
    yield finish(joinParts(parts));
    [parts, entries] = [[], 0];
  }
  yield finish(joinParts(parts));
}

/** Index 1 is the first column, unless the file counts from 0. */
function featuresOf({ x, usesZero }: LibsvmRows, { firstIndex }: Reading): IndexedMatrix {
  // A caller who asks for the indices as written needs nothing aligned later.
  if (firstIndex === 0) return x;
  if (usesZero) return { ...x, firstIndex: 0 };
  const { indices } = x;
  for (let at = 0; at < indices.length; at++) indices[at]--;
  return { ...x, columns: Math.max(x.columns - 1, 0), firstIndex: 1 };
}

/** The rows without their serial numbers. */
function kernelValues({ x, lines }: LibsvmRows, { batched }: Reading): DenseMatrix {
  const { rows, offsets, indices } = x;
  const columns = Math.max(x.columns - 1, 0);
  checkLimit('values', rows * columns, 'The kernel matrix', 'Use fewer rows.');
  const values = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    for (let at = offsets[row]; at < offsets[row + 1]; at++) {
      if (indices[at] > 0) values[row * columns + indices[at] - 1] = x.values[at];
    }
  }
  // Shuffled training rows would pair each row with another's column. In rows to predict, the serial means nothing.
  const serials = Array.from(lines, (_, row) => (indices[offsets[row]] === 0 ? x.values[offsets[row]] : row + 1));
  const isPermuted = rows === columns && serials.toSorted((a, b) => a - b).every((serial, row) => serial === row + 1);
  const moved = serials.findIndex((serial, row) => serial !== row + 1);
  if (batched || !isPermuted || moved < 0) return { values, rows, columns };
  throw invalidData(
    `Line ${lines[moved]} has the serial number ${serials[moved]}, not ${moved + 1}. Sort the rows by their serial numbers.`,
  );
}
