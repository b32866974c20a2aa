// Where the search of a table begins with each kernel.
import { Random } from '../../core/random.ts';
import { mean, sumOf } from '../../core/statistics.ts';
import { denseRow, type Matrix } from '../../data/features.ts';
import { pick } from '../../data/table.ts';
import { type Prepared, rowsWithWeight } from '../../train/prepare.ts';
import type { Choices, Point } from '../results.ts';
import type { Study } from '../validation/study.ts';
import { isFree } from './grid.ts';

export interface KernelStart extends Pick<Choices, 'kernel' | 'smoothness'> {
  /** The distance in the kernel's formula is Σ |xₖ − zₖ| to this power. */
  power: 1 | 2;
  /** gamma × the mean of that distance between two rows. */
  width: number;
  cost: number;
}

/** The likeliest first. The Laplacian kernel follows the columns one by one, as trees do, and is seldom far from the best. */
export const STARTS: KernelStart[] = [
  { kernel: 'laplacian', power: 1, width: 1 / 2, cost: 6 },
  { kernel: 'rbf', power: 2, width: 1, cost: 6 },
  { kernel: 'matern', smoothness: 0.5, power: 2, width: 1 / 4, cost: 18 },
];

/** For texts, whose features have length 1. */
export const LINEAR_START: KernelStart = { power: 2, width: 1, cost: 1 };

/** Epsilon is this share of the model's error. A narrower tube adds support vectors, and no accuracy. */
const TUBE = { share: 0.3, least: 0.01, most: 0.3 };
const PAIRS = { most: 300, least: 20, values: 1e6 };

/** Two digits are enough, and keep steps there and back from making new points. */
export function rounded(value: number): number {
  return Number((2 ** (Math.round(12 * Math.log2(value)) / 12)).toPrecision(2));
}

/** In the target's standard deviations, as `noise` is. */
export function tubeFor(noise: number): number {
  return Number(Math.min(TUBE.most, Math.max(TUBE.least, TUBE.share * noise)).toPrecision(1));
}

/** The kernel and its parameters for these features, less what the user has stated. */
export function startingPoint(
  { kernel, smoothness, power, width, cost }: KernelStart,
  prepared: Prepared,
  noise: number,
  { settings, options }: Study,
): Point {
  const numbers = { gamma: rounded(width / (meanDistance(prepared, power) || 1)), epsilon: tubeFor(noise), cost };
  return {
    ...(options.kernel === undefined && { kernel, ...(smoothness && { smoothness }) }),
    ...Object.fromEntries(Object.entries(numbers).filter(([name]) => isFree(name as keyof typeof numbers, settings))),
  };
}

function meanDistance({ x: features, y, weights }: Prepared, power: number): number {
  const x = features as Matrix;
  const rows = rowsWithWeight(weights, y.length);
  const random = new Random(0);
  const pairs = Math.max(PAIRS.least, Math.min(PAIRS.most, Math.floor(PAIRS.values / x.columns)));
  const distances = Array.from({ length: pairs }, () => {
    const [a, b] = Array.from(pick(rows, [random.below(rows.length), random.below(rows.length)]), (row) =>
      denseRow(x, row),
    );
    return sumOf(a, (value, k) => (power === 1 ? Math.abs(value - b[k]) : (value - b[k]) ** 2));
  });
  return mean(distances);
}
