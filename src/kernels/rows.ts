import type { Pointer } from '../engine/memory/heap.ts';
import type { LANE, STORAGE } from '../generated/layouts.ts';

export type Storage = keyof typeof STORAGE;
export type Lane = keyof typeof LANE;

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
