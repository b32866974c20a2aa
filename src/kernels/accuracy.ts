import { isDistanceKernel, type Kernel } from './kernel.ts';
import type { Format } from './rows.ts';

/** The largest |K| among rows whose norms are at most `norm`. */
export function largestValue(kernel: Kernel, norm: number): number {
  if (kernel.type === 'polynomial') return (kernel.gamma * norm + Math.abs(kernel.coef0)) ** kernel.degree;
  return kernel.type === 'linear' || kernel.type === 'precomputed' ? norm : 1;
}

/** A corner at distance 0 magnifies the error there. */
function hasCorner(kernel: Kernel): boolean {
  return kernel.type === 'laplacian' || (kernel.type === 'matern' && kernel.smoothness === 0.5);
}

/** Whether distances come from x − z, which costs more than from the norms and x·z but loses no digits. */
export function usesDifferences(kernel: Kernel, { rows, valueBytes }: Format): boolean {
  if (!isDistanceKernel(kernel) || rows.storage !== 'dense' || rows.lane === 'int16' || rows.lane === 'rounded')
    return false;
  if (hasCorner(kernel)) return true;
  return rows.words <= 4 || kernel.gamma * rows.largestNorm > (valueBytes === 4 ? 64 : 1e3);
}

/** What a kernel value loses when each of its rows' values is rounded to a multiple of `unit`. */
function roundingError(kernel: Kernel, unit: number, norm: number): number {
  if (unit === 0) return 0;
  // Each of the two rows moves by unit / √12 along the kernel's gradient.
  const move = unit / Math.sqrt(6);
  if (hasCorner(kernel)) return Infinity;
  if (isDistanceKernel(kernel)) return 0.6 * move * Math.sqrt(kernel.gamma);
  const steepness = kernel.type === 'polynomial' ? kernel.degree : kernel.type === 'sigmoid' ? kernel.gamma * norm : 1;
  return (steepness * largestValue(kernel, norm) * move) / Math.sqrt(norm);
}

/** The size of the rounding error in one kernel value, among rows whose norms are at most `norm`. */
export function valueError(kernel: Kernel, format: Format, norm = format.rows.largestNorm): number {
  const { rows, valueBytes } = format;
  const unit = valueBytes === 4 ? 2 ** -24 : 2 ** -53;
  const largest = largestValue(kernel, norm);
  const inRange = (size: number): boolean => size === 0 || (size > 1e-15 && size < 1e15);
  if (valueBytes === 4 && !(inRange(largest) && inRange(norm))) return Infinity;
  // The roundings in a sum add up as a random walk. Integers have none.
  const sumError = rows.lane === 'int16' || rows.lane === 'binary' ? 0 : unit * (1 + Math.sqrt(rows.average) / 6);
  const last = 1.5 * unit * largest + roundingError(kernel, rows.unit ?? 0, norm);
  if (kernel.type === 'polynomial') return kernel.degree * (last + sumError * largest);
  if (kernel.type === 'sigmoid') return last + kernel.gamma * norm * sumError;
  if (!isDistanceKernel(kernel)) return last + sumError * largest;
  const spread = kernel.gamma * norm;
  if (kernel.type === 'laplacian') return last + spread * sumError;
  if (usesDifferences(kernel, format)) return last + unit * Math.sqrt(spread) + sumError;
  const argumentError = 3 * spread * sumError;
  if (kernel.type === 'rbf') return last + argumentError;
  return last + (kernel.smoothness === 0.5 ? Math.sqrt(argumentError) : 1.5 * argumentError);
}
