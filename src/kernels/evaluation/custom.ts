import { MaxMarginError } from '../../core/errors.ts';
import { denseRow, type Features, isTexts } from '../../data/features.ts';
import type { Kernel } from '../kernel.ts';

/** A kernel value from the numbers of a row and a point. */
export type PairFunction = (row: number, point: number) => number;

function itemsOf(x: Features, first: number): (index: number) => string | Float64Array {
  if (isTexts(x)) return (index) => x[first + index];
  const rows: Float64Array[] = [];
  return (index) => {
    rows[index] ??= denseRow(x, first + index);
    return rows[index];
  };
}

/** Binds a custom kernel's function to its rows, and to the points from `firstPoint` on. Other kernels need none. */
export function pairFunction(
  kernel: Kernel,
  rows: Features,
  points: Features,
  firstPoint = 0,
): PairFunction | undefined {
  if (kernel.type !== 'custom') return undefined;
  const compute = kernel.compute as (x: unknown, z: unknown) => number;
  const rowAt = itemsOf(rows, 0);
  const pointAt = rows === points && firstPoint === 0 ? rowAt : itemsOf(points, firstPoint);
  return (row, point) => {
    const value = compute(rowAt(row), pointAt(point));
    if (Number.isFinite(value)) return value;
    throw new MaxMarginError(
      'invalid-option',
      `The kernel "${kernel.name}" gave ${value} for rows ${row + 1} and ${firstPoint + point + 1}. It must return a finite number.`,
    );
  };
}
