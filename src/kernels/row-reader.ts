import { isSparse, type Matrix, type SparseMatrix } from '../data/features.ts';
import type { Space } from './space.ts';

/** Reads one row at a time as a space sees it: centred, perhaps of length 1, as entries by rising packed column. */
export class RowReader {
  readonly columns: Int32Array;
  readonly values: Float64Array;
  count = 0;
  private readonly space: Space;
  private readonly x: Matrix;
  /** The norm of the row's part in unknown columns. */
  private unknown = 0;

  constructor(space: Space, x: Matrix, longest: number) {
    this.space = space;
    this.x = x;
    this.columns = new Int32Array(longest + 1);
    this.values = new Float64Array(longest + 1);
  }

  /** Returns the row's norm. */
  read(row: number): number {
    const { space, x } = this;
    this.unknown = 0;
    this.count = isSparse(x) ? this.readSparse(x, row) : this.readDense(row);
    if (this.unknown > 0) {
      // No known row has a value there, so all that counts of those columns is what they add to the norm.
      this.columns[this.count] = space.width - 1;
      this.values[this.count++] = space.absolute ? this.unknown : Math.sqrt(this.unknown);
    }
    const norm = this.norm();
    if (!space.unit || norm === 0) return norm;
    const scale = 1 / Math.sqrt(norm);
    for (let k = 0; k < this.count; k++) this.values[k] *= scale;
    return this.norm();
  }

  private norm(): number {
    const { values, count } = this;
    let norm = 0;
    if (this.space.absolute) for (let k = 0; k < count; k++) norm += Math.abs(values[k]);
    else for (let k = 0; k < count; k++) norm += values[k] * values[k];
    return norm;
  }

  private readDense(row: number): number {
    const { columns, values, x } = this;
    const { packedColumn, centre, absolute } = this.space;
    const source = x.values;
    const width = x.columns;
    let count = 0;
    for (let column = 0; column < Math.max(width, packedColumn.length); column++) {
      const value = column < width ? source[row * width + column] : 0;
      const packed = column < packedColumn.length ? packedColumn[column] : -1;
      if (packed < 0) this.unknown += absolute ? Math.abs(value) : value * value;
      else if (value !== centre[packed]) {
        columns[count] = packed;
        values[count++] = value - centre[packed];
      }
    }
    return count;
  }

  private readSparse(x: SparseMatrix, row: number): number {
    const { columns, values } = this;
    const { packedColumn, centre, centred, absolute, width } = this.space;
    const { indices, values: source } = x;
    const end = x.offsets[row + 1];
    let count = 0;
    // A merge with the centred columns, whose zeros are zeros no more. One step past the end flushes them.
    for (let at = x.offsets[row], next = 0; at <= end; at++) {
      const packed = at === end ? width : indices[at] < packedColumn.length ? packedColumn[indices[at]] : -1;
      for (; next < centred.length && centred[next] <= packed; next++) {
        if (centred[next] === packed) continue;
        columns[count] = centred[next];
        values[count++] = -centre[centred[next]];
      }
      if (at === end) break;
      const value = source[at];
      if (packed < 0) this.unknown += absolute ? Math.abs(value) : value * value;
      else if (value !== centre[packed]) {
        columns[count] = packed;
        values[count++] = value - centre[packed];
      }
    }
    return count;
  }
}
