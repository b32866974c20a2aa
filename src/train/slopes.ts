// How steeply the decision functions of a Matérn ½ model change along each feature.
import type { Steps } from '../core/steps.ts';
import { denseRow, type Matrix, type SparseMatrix } from '../data/features.ts';
import { asSparse } from '../data/join-rows.ts';
import type { Coefficients } from '../solvers/job.ts';

/** The kernel has a kink at distance 0. Closer than this, in its length scale, a support vector gives no direction. */
const TOO_CLOSE = 0.003;

/** x·z for a row z of the matrix. */
export function dotWithRow(dense: Float64Array, { offsets, indices, values }: SparseMatrix, row: number): number {
  let total = 0;
  for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) total += values[at] * dense[indices[at]];
  return total;
}

function addRow(sums: Float64Array, { offsets, indices, values }: SparseMatrix, row: number, factor: number): void {
  for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) sums[indices[at]] += factor * values[at];
}

/**
 * For each of the `probes`, which are rows of x, gives `visit` the squared slope along each feature, summed over the
 * functions and up to a common factor. With K = exp(−t) and t = √γ ‖x − z‖, ∇f(x) ∝ Σ coefficient × (z − x) exp(−t) / t.
 */
export function* visitSlopes(
  matrix: Matrix,
  functions: Coefficients[],
  gamma: number,
  probes: number[],
  visit: (probe: number, squares: Float64Array) => void,
): Steps<void> {
  const x = asSparse(matrix);
  const support = [...new Set(functions.flatMap(({ rows }) => [...rows]))];
  const [norms, pulls] = [new Float64Array(x.rows), new Float64Array(x.rows)];
  for (const row of support) {
    for (let at = x.offsets[row]; at < x.offsets[row + 1]; at++) norms[row] += x.values[at] ** 2;
  }
  const [gradient, squares] = [new Float64Array(x.columns), new Float64Array(x.columns)];
  for (const probe of probes) {
    const point = denseRow(x, probe);
    findPulls(x, point, dotWithRow(point, x, probe), { support, norms, gamma }, pulls);
    squares.fill(0);
    for (const coefficients of functions) addSquares(x, point, coefficients, pulls, gradient.fill(0), squares);
    visit(probe, squares);
    yield;
  }
}

function findPulls(
  x: SparseMatrix,
  point: Float64Array,
  norm: number,
  { support, norms, gamma }: { support: number[]; norms: Float64Array; gamma: number },
  pulls: Float64Array,
): void {
  for (const row of support) {
    const t = Math.sqrt(gamma * (norm + norms[row] - 2 * dotWithRow(point, x, row)));
    pulls[row] = t > TOO_CLOSE ? Math.exp(-t) / t : 0;
  }
}

function addSquares(
  x: SparseMatrix,
  point: Float64Array,
  { rows, values }: Coefficients,
  pulls: Float64Array,
  gradient: Float64Array,
  squares: Float64Array,
): void {
  let total = 0;
  for (let k = 0; k < rows.length; k++) {
    total += values[k] * pulls[rows[k]];
    addRow(gradient, x, rows[k], values[k] * pulls[rows[k]]);
  }
  for (let feature = 0; feature < squares.length; feature++)
    squares[feature] += (gradient[feature] - total * point[feature]) ** 2;
}
