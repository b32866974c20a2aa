import { MaxMarginError } from '../../core/errors.ts';
import type { Steps } from '../../core/steps.ts';
import { type DenseMatrix, isSparse, type Matrix, type SparseMatrix } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { INTAKE, ROWS } from '../../generated/layouts.ts';
import { program } from '../../generated/linear.ts';
import { centreOf, densityOf, pairsPerRow } from './survey.ts';

/** Rows in the engine's memory, each followed by a 1 for the bias. */
export interface StoredRows {
  /** The `Rows` of assembly/linear/rows.ts. */
  pointer: Pointer;
  rows: number;
  /** Also the place of the bias in a vector. */
  columns: number;
  /** The length of a vector. */
  width: number;
  dense: boolean;
  /** Rough times for one row: of a dot product, and of an outer product. */
  dotNanoseconds: number;
  outerNanoseconds: number;
}

/** A job's rows. */
export interface PackedRows extends StoredRows {
  /** What was subtracted from each row. */
  centre: Pointer;
  /** ‖x‖² for each row, after centring. */
  norms: Pointer;
  /** The largest ‖x‖. */
  radius: number;
}

/** Entries that are converted at a time. They stay in the processor's cache. */
const RUN = 1 << 15;
/** Sparse input above the first share of non-zeros is stored dense, and dense input below the second, sparse. */
const DENSE_FROM = 0.4;
const SPARSE_BELOW = 0.15;

export function vectorWidth(columns: number): number {
  return 4 * Math.ceil((columns + 1) / 4);
}

export function denseTimes(width: number): Pick<PackedRows, 'dotNanoseconds' | 'outerNanoseconds'> {
  return { dotNanoseconds: 3 + 0.4 * width, outerNanoseconds: 2 * width + 0.07 * width * width };
}

/** Describes a dense matrix that lies in the engine's memory already. */
export function denseRows(values: Float64Array, columns: number, arena: Arena): StoredRows {
  const width = vectorWidth(columns);
  const pointer = writeStruct(arena, ROWS, { width, values, offsets: 0, places: 0, valueStep: 1 });
  return { pointer, rows: values.length / width, columns, width, dense: true, ...denseTimes(width) };
}

export function* packRows(input: Matrix, pool: ThreadPool, arena: Arena): Steps<PackedRows> {
  const { rows, columns } = input;
  const dense = densityOf(input) >= (isSparse(input) ? DENSE_FROM : SPARSE_BELOW);
  const x = dense || isSparse(input) ? input : yield* withoutZeros(input);
  const width = vectorWidth(columns);
  const entries = dense ? rows * width : entriesBefore(x, rows) + rows;
  const sparseTimes = { dotNanoseconds: 5 + entries / rows, outerNanoseconds: 10 + 0.7 * pairsPerRow(x) };
  const times = dense ? denseTimes(width) : sparseTimes;
  pool.expect(rows * (20 * times.dotNanoseconds));

  const centre = arena.zeros(Float64Array, width);
  const centred = centreOf(x, dense, centre);
  const norms = arena.array(Float64Array, rows).byteOffset;
  const ones = !dense && !centred && hasOnlyOnes(x, pool);
  const values = ones ? arena.array(Float64Array, width).fill(1) : arena.array(Float64Array, entries);
  const offsets = dense ? 0 : arena.array(Int32Array, rows + 1).fill(0, 0, 1).byteOffset;
  const places = dense ? 0 : arena.bytes(4 * entries);
  const pointer = writeStruct(arena, ROWS, { width, values, offsets, places, valueStep: ones ? 0 : 1 });
  yield* convert(x, { pointer, dense, ones, norms, centre: dense || centred ? centre.byteOffset : 0 }, pool);

  const radius = Math.sqrt(pool.engine.load(program).largest(norms, rows));
  if (!(radius < 1e100)) {
    throw new MaxMarginError('overflow', 'The features are so large that their products overflow. Scale them.');
  }
  return { pointer, rows, columns, width, dense, ...times, centre: centre.byteOffset, norms, radius };
}

function entriesBefore(x: Matrix, row: number): number {
  return isSparse(x) ? x.offsets[row] : row * x.columns;
}

/** Passes the rows through a small buffer, a run at a time. */
function* convert(
  x: Matrix,
  target: Pick<PackedRows, 'pointer' | 'dense' | 'norms' | 'centre'> & { ones: boolean },
  pool: ThreadPool,
): Steps<void> {
  const { packDense, packSparse } = pool.engine.load(program);
  const scratch = pool.engine.arena();
  try {
    const values = scratch.array(Float64Array, RUN + x.columns);
    const indices = scratch.array(Int32Array, RUN + x.columns);
    const offsets = scratch.array(Int32Array, RUN + 1);
    const intake = writeStruct(scratch, INTAKE, {
      ...target,
      columns: x.columns,
      values,
      indices,
      offsets: isSparse(x) && offsets,
    });
    const usualCount = Math.ceil(RUN / (entriesBefore(x, x.rows) / x.rows + 1));
    for (let first = 0, count = 0; first < x.rows; first += count) {
      const start = entriesBefore(x, first);
      count = Math.min(usualCount, x.rows - first);
      while (entriesBefore(x, first + count) - start > values.length) count = Math.ceil(count / 2);
      const end = entriesBefore(x, first + count);
      if (!target.ones) values.set(x.values.subarray(start, end));
      if (isSparse(x)) {
        indices.set(x.indices.subarray(start, end));
        offsets.set(x.offsets.subarray(first, first + count + 1));
      }
      const pass = target.dense ? packDense : packSparse;
      pool.run(pass, count, Math.ceil(count / 8), 4 * (end - start), target.pointer, intake, first);
      yield;
    }
  } finally {
    scratch.release();
  }
}

/** Data of zeros and ones needs no values stored. */
function hasOnlyOnes(x: Matrix, pool: ThreadPool): boolean {
  const { areOnes } = pool.engine.load(program);
  const scratch = pool.engine.arena();
  const buffer = scratch.array(Float64Array, RUN);
  const entries = entriesBefore(x, x.rows);
  let ones = true;
  for (let start = 0; ones && start < entries; start += RUN) {
    const run = x.values.subarray(start, Math.min(entries, start + RUN));
    buffer.set(run);
    ones = Boolean(areOnes(buffer.byteOffset, run.length));
  }
  scratch.release();
  return ones;
}

function* withoutZeros({ values: all, rows, columns }: DenseMatrix): Steps<SparseMatrix> {
  let count = 0;
  for (let at = 0; at < rows * columns; at++) if (all[at] !== 0) count++;
  const values = new Float64Array(count);
  const indices = new Int32Array(count);
  const offsets = new Int32Array(rows + 1);
  for (let row = 0, next = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      if (all[row * columns + column] === 0) continue;
      values[next] = all[row * columns + column];
      indices[next++] = column;
    }
    offsets[row + 1] = next;
    if (row % 1024 === 0) yield;
  }
  return { values, indices, offsets, rows, columns };
}
