import { MaxMarginError } from '../core/errors.ts';
import { allFinite } from '../core/schemas.ts';
import { sumOf } from '../core/statistics.ts';
import { selectRows } from '../data/features.ts';
import type { Kernel } from '../kernels/kernel.ts';
import type { DecisionFunctions } from '../model/model-data.ts';
import type { Coefficients, FitResult, Solver } from '../solvers/job.ts';
import type { Prepared } from './prepare.ts';
import { targetScaleOf } from './prepare.ts';

/** The fits' solutions as one set of functions, in the target's own units. */
export function assembleFunctions(
  prepared: Prepared,
  kernel: Kernel,
  solver: Solver,
  fits: FitResult[],
): DecisionFunctions {
  const { mean, spread } = targetScaleOf(prepared);
  const functions: DecisionFunctions = { kernel, bias: new Float64Array(fits.map((fit) => mean + spread * fit.bias)) };
  checkFinite(functions.bias);
  if (kernel.type === 'linear') {
    functions.weights = joinScaled(
      fits.map((fit) => fit.weights as Float64Array),
      spread,
    );
  }
  if (solver.type !== 'linear' && solver.type !== 'gradient-descent') {
    functions.support = gatherSupport(
      prepared,
      kernel,
      fits.map((fit) => fit.coefficients as Coefficients),
      spread,
    );
  }
  return functions;
}

/** Each row that any function uses is stored once. */
function gatherSupport(
  { x, y }: Prepared,
  kernel: Kernel,
  all: Coefficients[],
  factor: number,
): DecisionFunctions['support'] {
  const position = new Int32Array(y.length);
  let count = 0;
  for (const { rows } of all) {
    for (let k = 0; k < rows.length; k++) {
      count += 1 - position[rows[k]];
      position[rows[k]] = 1;
    }
  }
  const rows = new Int32Array(count);
  for (let row = 0, next = 0; row < position.length; row++) {
    if (position[row] === 0) continue;
    rows[next] = row;
    position[row] = next++;
  }
  const values = joinScaled(
    all.map((coefficients) => coefficients.values),
    factor,
  );
  const indices = new Int32Array(values.length);
  const offsets = new Int32Array(all.length + 1);
  for (const [f, { rows }] of all.entries()) {
    for (let k = 0; k < rows.length; k++) indices[offsets[f] + k] = position[rows[k]];
    offsets[f + 1] = offsets[f] + rows.length;
  }
  const vectors =
    kernel.type === 'precomputed' ? { values: new Float64Array(0), rows: count, columns: 0 } : selectRows(x, rows);
  return { vectors, rows, coefficients: { values, indices, offsets, rows: all.length, columns: count } };
}

function joinScaled(parts: Float64Array[], factor: number): Float64Array {
  const joined = new Float64Array(sumOf(parts, (part) => part.length));
  let at = 0;
  for (const part of parts) for (let k = 0; k < part.length; k++) joined[at++] = factor * part[k];
  checkFinite(joined);
  return joined;
}

export function checkFinite(values: ArrayLike<number>): void {
  if (allFinite(values)) return;
  throw new MaxMarginError(
    'overflow',
    'The solution overflowed. Scale the features and the target, or lower the cost.',
  );
}
