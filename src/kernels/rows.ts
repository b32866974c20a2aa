import type { Pointer } from '../engine/memory/heap.ts';

export type Storage = 'dense' | 'sparse' | 'text' | 'precomputed' | 'custom';
/** In the order of assembly/kernels/setup.ts. */
export const LANES = ['int16', 'float32', 'float64', 'rounded', 'binary'] as const;
export type Lane = (typeof LANES)[number];

/** Rows packed in the engine's memory, as plain data. assembly/kernels describes how each kind is stored. */
export interface Rows {
  storage: Storage;
  lane: Lane;
  count: number;
  /** `count + 1` pointers: row i lies from the i-th up to the next. */
  starts: Pointer;
  /** One for each row, of the type of the lane's sums; i32 for binary rows. */
  norms: Pointer;
  /** The lanes' worth of columns: half the columns for integers. */
  words: number;
  /** The words in the longest row, and in the average one. */
  longest: number;
  average: number;
  largestNorm: number;
  /** What 1 stands for in rounded rows. */
  unit?: number;
  /** Where sparse rows begin with their common features, those alone. */
  common?: Rows;
}

/** What to evaluate a kernel on, and how finely. */
export interface Format {
  rows: Rows;
  valueBytes: 4 | 8;
}

export function laneBytes(lane: Lane): number {
  return lane === 'float64' ? 8 : lane === 'binary' ? 1 : 4;
}

/** Passes write whole panels of 32 points. */
export function padded(count: number): number {
  return Math.ceil(count / 32) * 32;
}
