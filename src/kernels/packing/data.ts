import { MaxMarginError } from '../../core/errors.ts';
import type { Steps } from '../../core/steps.ts';
import { denseRow, type Features, isTexts, type Matrix, rowCount } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import type { Kernel } from '../kernel.ts';
import type { Format, Rows, Storage } from '../rows.ts';
import { chooseLayout, EXACT_LANES, type Layout, type LayoutOptions } from './layout.ts';
import { narrowRows, packRows } from './pack.ts';
import { countSubstrings, type Vocabulary } from './spectrum.ts';
import { packTexts } from './texts.ts';

/** The same rows for float64 arithmetic, and for float32 where the kernel has it. Plain data. */
export interface Formats {
  exact: Format;
  fast?: Format;
}

export interface PackedData extends Formats {
  /** Each numeric row's norm, or Infinity where it does not fit the layout's lane. */
  norms?: Float64Array;
  /** What the rows were packed by, for packing others to compare with them. */
  basis: Basis;
}

export interface Basis {
  layout?: Layout;
  vocabulary?: Vocabulary;
}

/** Packs rows for a kernel, in the way that suits them. */
export function* packData(
  pool: ThreadPool,
  arena: Arena,
  kernel: Kernel,
  x: Features,
  options: LayoutOptions = {},
): Steps<PackedData> {
  const count = rowCount(x);
  if (!hasLayout(kernel)) return yield* packLike(pool, arena, kernel, {}, x, 0, count);
  const vocabulary: Vocabulary = new Map();
  const matrix =
    kernel.type === 'spectrum' ? countSubstrings(x as string[], kernel.length, vocabulary, true) : (x as Matrix);
  for (let { lane } = options; ; ) {
    const layout = chooseLayout(arena, kernel, matrix, { ...options, lane });
    const store = yield* packNumbers(pool, arena, { layout, vocabulary }, matrix, 0, count);
    if (store.exact.rows.largestNorm < Infinity) return store;
    lane = EXACT_LANES[EXACT_LANES.indexOf(layout.lane) + 1];
  }
}

/** Packs the rows from `from` up to `to`, to be compared with those that gave the basis. */
export function* packLike(
  pool: ThreadPool,
  arena: Arena,
  kernel: Kernel,
  basis: Basis,
  x: Features,
  from: number,
  to: number,
): Steps<PackedData> {
  if (kernel.type === 'custom') return { basis, exact: givenRows(arena, 'custom', to - from, 0, 1) };
  if (kernel.type === 'precomputed') return { basis, exact: yield* packPrecomputed(arena, x as Matrix, from, to) };
  if (!isTexts(x)) return yield* packNumbers(pool, arena, basis, x, from, to);
  const texts = x.slice(from, to);
  if (kernel.type === 'spectrum') {
    const counts = countSubstrings(texts, kernel.length, basis.vocabulary as Vocabulary, false);
    return yield* packNumbers(pool, arena, basis, counts, 0, texts.length);
  }
  if (kernel.type !== 'subsequence')
    throw new MaxMarginError('invalid-data', `The ${kernel.type} kernel reads numbers, not texts.`);
  const exact: Format = { rows: yield* packTexts(pool, arena, kernel, texts, 'float64'), valueBytes: 8 };
  // A text of n symbols has up to n^(2 length) matching pairs of subsequences with itself.
  if (Math.min(exact.rows.longest, 2 / (1 - kernel.decay)) ** (2 * kernel.length) > 1e24) return { basis, exact };
  return { basis, exact, fast: { rows: yield* packTexts(pool, arena, kernel, texts, 'float32'), valueBytes: 4 } };
}

function hasLayout({ type }: Kernel): boolean {
  return type !== 'custom' && type !== 'precomputed' && type !== 'subsequence';
}

function* packNumbers(
  pool: ThreadPool,
  arena: Arena,
  basis: Basis,
  x: Matrix,
  from: number,
  to: number,
): Steps<PackedData> {
  const layout = basis.layout as Layout;
  const { rows, norms } = yield* packRows(pool, arena, layout, x, from, to);
  const fast = layout.lane === 'float64' ? narrowRows(pool, arena, rows, layout.absolute) : rows;
  return { basis, norms, exact: { rows, valueBytes: 8 }, fast: { rows: fast, valueBytes: 4 } };
}

function* packPrecomputed(arena: Arena, x: Matrix, from: number, to: number): Steps<Format> {
  const values = arena.array(Float64Array, (to - from) * x.columns);
  let largest = 0;
  for (let row = from; row < to; row++) {
    const given = denseRow(x, row);
    values.set(given, (row - from) * x.columns);
    for (let column = 0; column < given.length; column++) largest = Math.max(largest, Math.abs(given[column]));
    if (row % 64 === 63) yield;
  }
  return givenRows(arena, 'precomputed', to - from, x.columns, largest, values.byteOffset);
}

function givenRows(
  arena: Arena,
  storage: Storage,
  count: number,
  words: number,
  largestNorm: number,
  start = 0,
): Format {
  const starts = arena.array(Uint32Array, count + 1);
  for (let row = 0; row <= count; row++) starts[row] = start + 8 * words * row;
  const norms = arena.zeros(Float64Array, count).byteOffset;
  const rows: Rows = {
    storage,
    lane: 'float64',
    count,
    starts: starts.byteOffset,
    norms,
    words,
    longest: 0,
    average: 0,
    largestNorm,
  };
  return { rows, valueBytes: 8 };
}
