import type { Steps } from '../../core/steps.ts';
import type { Workspace } from './design.ts';

/** Columns that are computed together. Their lines stay in the processor's cache. */
const BLOCK = 32;

/** Replaces the lower triangle of a positive definite matrix, whose width is a multiple of 4, by its Cholesky factor. */
export function* factorise(matrix: Float64Array, width: number, { pool, wasm }: Workspace): Steps<void> {
  // Rounding can make a nearly singular matrix indefinite. A ridge of that size keeps its factor bounded.
  for (let k = 0; k < width; k++) matrix[k * (width + 1)] *= 1 + 2 * width * Number.EPSILON;
  for (let first = 0; first < width; first += BLOCK) {
    const end = Math.min(width, first + BLOCK);
    wasm.eliminate(0, 0, (end - first) / 4, matrix.byteOffset, width, first, first, end, -Infinity);
    const nanoseconds = ((width - end) * BLOCK * end) / 4;
    pool.run(wasm.eliminate, (width - end) / 4, 4, nanoseconds, matrix.byteOffset, width, end, first, end, -Infinity);
    yield;
  }
}

/** vector ← matrix⁻¹ vector, given the matrix's factor. */
export function substitute(factor: Float64Array, vector: Float64Array, { wasm }: Workspace): void {
  wasm.substitute(factor.byteOffset, vector.length, vector.byteOffset);
}
