// A block of kernel values K(rows, points) is made in tiles. Up to 32 points are laid side by side in a panel, one to a
// lane; up to 32 rows are streamed past it, which gives a tile of sums; the sums are then shaped into kernel values.
//
// Type parameters: D is the lane of the sums (i32 for pairs of 16-bit integers, f32 or f64), T that of the kernel values.
import { Bytes, Doubles, Pointers } from '../lanes';

export const PANEL = 32;
export const TILE_ROWS = 32;
/** The points of a group share a box too. A group's record is that box, then those of its panels. */
export const GROUP = 512;
export const BOXES_IN_GROUP = 1 + GROUP / PANEL;
/** The least that is computed for a row: two vectors. */
export const STRIP_BYTES: usize = 32;

export enum Storage {
  Dense = 0,
  Sparse = 1,
  Text = 2,
  Precomputed = 3,
  Custom = 4,
}

export enum Lane {
  Int16 = 0,
  Float32 = 1,
  Float64 = 2,
  /** Floats rounded to pairs of 16-bit integers, whose sums and norms are f32. */
  Rounded = 3,
  Binary = 4,
}

/** What is summed over the features. */
export enum Term {
  Product = 0,
  SquaredDifference = 1,
  AbsoluteDifference = 2,
}

// The same as types, to compile one loop for each.
export type Product = u8;
export type SquaredDifference = u16;
export type AbsoluteDifference = u32;
export type RoundedProduct = u64;

/** The bytes of a rounded row whose products are sure to fit 32 bits together. */
export const ROUNDED_RUN: usize = 128;

export enum Shape {
  Identity = 0,
  Power = 1,
  Decay = 2,
  Matern = 3,
  Tanh = 4,
}

/** How to evaluate one kernel on two sets of packed rows. */
@unmanaged
export class Setup {
  /** A shape's argument is scale × sum + offset. */
  scale: f64;
  offset: f64;
  /** Matérn's polynomial is 1 + linear u + quadratic u². */
  linear: f64;
  quadratic: f64;
  decay: f64;
  storage: Storage;
  lane: Lane;
  valueBytes: usize;
  term: Term;
  /** Whether the sum becomes a distance, as row's norm + point's norm − 2 sum. */
  usesNorms: i32;
  shape: Shape;
  /** A polynomial's degree, or a subsequence's length. */
  degree: i32;
  /** Row i lies from starts[i] up to starts[i + 1]. Its norm is a D. */
  rowStarts: Pointers;
  rowNorms: Bytes;
  pointStarts: Pointers;
  pointNorms: Bytes;
  /** For each thread, its `Scratch`. */
  scratches: Pointers;
  /** The numbers that `decay` needs, as T. */
  constants: Bytes;
  /** Where the panel begins in a thread's scratch. */
  panelOffset: usize;
  /** For binary rows, the kernel's value at each product or distance. */
  table: Doubles;
}

export function laneBytes(setup: Setup): usize {
  return setup.lane == Lane.Float64 ? 8 : setup.lane == Lane.Binary ? 1 : 4;
}

// A thread's scratch: three tiles, the norms of the panel's points, the table of lines of sparse rows, then the panel.
export const TILE_BYTES: usize = 8192;
export const SUMS: usize = 0;
export const VALUES: usize = TILE_BYTES;
export const NORMS: usize = 3 * TILE_BYTES;
export const LINES: usize = NORMS + 256;
