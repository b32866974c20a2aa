// How far a model's decision values move when it runs in float32.
import { type DenseMatrix, denseRow, type Matrix } from '../../data/features.ts';
import { kernelMatrix } from '../../kernels/matrix.ts';
import type { ModelData } from '../../model/model-data.ts';
import { type Sums, sumsOf, termsOf } from './pair-layout.ts';
import type { Affine } from './portable.ts';

const { fround } = Math;
const PROBES = 64;

/**
 * The largest error that rounding the inputs, the scaling, the model and its sums makes at a sample of the support
 * vectors. Its unit is a classifier's margin, or else the size of what the function gives there.
 */
export function float32Error(data: ModelData, scaling: Affine | undefined): number {
  const { kernel, bias, weights } = data.functions;
  const { vectors, coefficients } = sumsOf(weights ? { ...data.functions, support: undefined } : data.functions);
  const probes = probesOf(data);
  if (probes.rows === 0) return 0;
  const roundedProbes = {
    ...probes,
    values: probes.values.map((value, at) => asInput(value, at % probes.columns, scaling)),
  };
  const exact = kernelMatrix(kernel, probes, vectors);
  const rounded = kernelMatrix(kernel, roundedProbes, { ...vectors, values: new Float32Array(vectors.values) });
  // Only SVMClassifier sums in float64.
  const keep = data.task === 'classify' && data.multiclass === 'ovo' ? Number : fround;
  let [error, least, most] = [0, Infinity, -Infinity];
  for (const [f, added] of bias.entries()) {
    const terms = termsOf(coefficients, f);
    for (let start = 0; start < exact.length; start += vectors.rows) {
      const right = terms.reduce((sum, [vector, value]) => sum + value * exact[start + vector], added);
      const sum = terms.reduce((sum, [v, value]) => keep(sum + fround(fround(value) * fround(rounded[start + v]))), 0);
      error = Math.max(error, Math.abs(fround(sum + fround(added)) - right));
      [least, most] = [Math.min(least, right), Math.max(most, right)];
    }
  }
  if (data.task === 'classify' || error === 0) return error;
  // A one-class model's support vectors lie near its boundary, where its terms add up to −bias.
  return error / Math.max(most - least, data.task === 'one-class' ? Math.abs(bias[0]) : Math.abs(most) / 1000);
}

/** A feature as the runtime computes it from a float32 input. */
function asInput(feature: number, column: number, scaling: Affine | undefined): number {
  const [center, factor] = [scaling?.center[column] ?? 0, scaling?.factor[column] || 1];
  return fround(fround(fround(feature / factor + center) - fround(center)) * fround(factor));
}

function probesOf({ functions, features: columns }: ModelData): DenseMatrix {
  const { vectors }: Sums = sumsOf(functions);
  const rows = functions.support ? Math.min(PROBES, vectors.rows) : Math.min(PROBES, Math.ceil(2 ** 22 / columns));
  const values = new Float64Array(rows * columns);
  for (let k = 0; k < rows; k++) {
    const row = Math.floor((k * vectors.rows) / rows);
    const level = Math.cos(k) - functions.bias[row];
    values.set(functions.support ? denseRow(vectors, row) : nearestAtLevel(vectors, row, level), k * columns);
  }
  return { values, rows, columns };
}

/** A linear solver keeps no rows. Its data is at least as far out as the nearest point where w·x has this level. */
function nearestAtLevel(weights: Matrix, row: number, level: number): Float64Array {
  const w = denseRow(weights, row);
  const squaredNorm = w.reduce((sum, weight) => sum + weight * weight, 0) || 1;
  return w.map((weight) => (weight * level) / squaredNorm);
}
