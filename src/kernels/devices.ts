import { type Features, isTexts } from '../data/features.ts';
import type { Kernel } from './kernel.ts';

/** Where kernel values are computed. */
export const DEVICES = ['auto', 'cpu', 'gpu'] as const;
export type DeviceName = (typeof DEVICES)[number];

/** The GPU stores rows dense. Past these, that takes too much memory, or mostly multiplies zeros. */
const MOST_COLUMNS = 2 ** 15;
const MOST_ZEROS_TO_A_VALUE = 64;

export function suitsGpu({ type }: Kernel, x: Features): boolean {
  if (isTexts(x) || type === 'custom' || type === 'precomputed') return false;
  return x.columns > 0 && x.columns <= MOST_COLUMNS && x.rows * x.columns <= MOST_ZEROS_TO_A_VALUE * x.values.length;
}
