// How far a model's decision values move when its inputs are rounded to float32.
import { sumOf } from '../../core/statistics.ts';
import { finishSteps } from '../../core/steps.ts';
import { type DenseMatrix, denseRow, type Matrix, sequence } from '../../data/features.ts';
import { Expansion } from '../../kernels/predict/expansion.ts';
import type { ModelData } from '../../model/model-data.ts';
import { sumsOf } from '../../model/sums.ts';
import type { Affine } from './inputs.ts';

const MOST_PROBES = 64;
const MOST_PROBE_VALUES = 2 ** 22;

/** The largest move at a sample of points. Its unit is a classifier's margin, or else the function's range there. */
export function inputError(data: ModelData, scaling: Affine | undefined): number {
  const probes = probesOf(data, scaling !== undefined);
  const values = probes.values.map((feature, at) => {
    const [center, factor] = [scaling?.center[at % probes.columns] ?? 0, scaling?.factor[at % probes.columns] || 1];
    const input = feature / factor + center;
    return feature + (Math.fround(input) - input) * factor;
  });
  if (!values.every(Number.isFinite)) return Infinity;
  const sums = sumsOf(data.functions);
  const expansion = new Expansion(data.functions.kernel, { ...sums, rows: sequence(sums.vectors.rows) }, true);
  const [exact, rounded] = [probes, { ...probes, values }].map((x) => finishSteps(expansion.evaluate(x, 1)));
  const error = exact.reduce((most, value, at) => Math.max(most, Math.abs(rounded[at] - value)), 0);
  if (data.task === 'classify' || error === 0) return error;
  // A one-class model's support vectors may all lie on its boundary, where its terms add up to −bias.
  const level = data.task === 'one-class' ? Math.abs(data.functions.bias[0]) : 0;
  return error / Math.max(Math.max(...exact) - Math.min(...exact), level);
}

/** Support vectors; or else points on both sides of the origin if the data is scaled, and of f = 0 if it is not. */
function probesOf(data: ModelData, scaled: boolean): DenseMatrix {
  const { functions, features: columns } = data;
  const unit = (data.task === 'regress' && data.targetSpread) || 1;
  const { vectors } = sumsOf(functions);
  const rows = Math.min(MOST_PROBES, 2 * vectors.rows, 1 + Math.ceil(MOST_PROBE_VALUES / columns));
  const values = new Float64Array(rows * columns);
  for (let k = 0; k < rows; k++) {
    const row = Math.floor((k * vectors.rows) / rows);
    const level = (k % 2 ? unit : -unit) - (scaled ? 0 : functions.bias[row]);
    values.set(functions.support ? denseRow(vectors, row) : nearestAtLevel(vectors, row, level), k * columns);
  }
  return { values, rows, columns };
}

/** A linear solver keeps no rows. The point nearest the origin where w·x has this level stands for them. */
function nearestAtLevel(weights: Matrix, row: number, level: number): Float64Array {
  const w = denseRow(weights, row);
  const squaredNorm = sumOf(w, (weight) => weight * weight) || 1;
  return w.map((weight) => (weight * level) / squaredNorm);
}
