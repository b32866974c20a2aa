import { MaxMarginError } from '../../core/errors.ts';
import type { Steps } from '../../core/steps.ts';
import { isSparse, type Matrix } from '../../data/features.ts';
import { denseTimes, LINEAR_DENSE_FROM, sparseTimes } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { ROWS } from '../../generated/layouts.ts';
import { program } from '../../generated/linear.ts';
import type { Layout } from '../../kernels/packing/layout.ts';
import { countNonZeros, largest, runPacker } from '../../kernels/packing/packer.ts';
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

const ROWS_IN_A_STEP = 4096;

export function vectorWidth(columns: number): number {
  return 4 * Math.ceil((columns + 1) / 4);
}

/** Describes a dense matrix that lies in the engine's memory already. */
export function denseRows(values: Float64Array, columns: number, arena: Arena): StoredRows {
  const width = vectorWidth(columns);
  const pointer = writeStruct(arena, ROWS, { width, values, offsets: 0, places: 0, valueStep: 1 });
  return { pointer, rows: values.length / width, columns, width, dense: true, ...denseTimes(width) };
}

export function* packRows(x: Matrix, pool: ThreadPool, arena: Arena): Steps<PackedRows> {
  const { rows, columns } = x;
  const dense = densityOf(x) >= (isSparse(x) ? LINEAR_DENSE_FROM.sparseInput : LINEAR_DENSE_FROM.denseInput);
  const width = vectorWidth(columns);
  const starts = arena.array(Uint32Array, rows + 1).fill(0, 0, 1);
  for (let row = 0; !dense && row < rows; row += ROWS_IN_A_STEP) {
    countEntries(x, row, Math.min(rows, row + ROWS_IN_A_STEP), starts);
    yield;
  }
  const entries = dense ? rows * width : starts[rows];
  const times = dense ? denseTimes(width) : sparseTimes(entries / rows, pairsPerRow(starts));
  pool.expect(rows * (20 * times.dotNanoseconds));

  const centre = arena.zeros(Float64Array, width);
  const centred = arena.copy(Int32Array, [...centreOf(x, dense, centre), columns]);
  const norms = arena.array(Float64Array, rows);
  const places = dense ? 0 : arena.bytes(4 * entries);
  // Rows of zeros and ones need no values stored. The packer finds out if the first ones have misled.
  const seemsBinary = !dense && x.values.subarray(0, 1024).every((value) => value === 0 || value === 1);
  for (const lane of seemsBinary ? (['binary', 'float64'] as const) : (['float64'] as const)) {
    const ones = lane === 'binary';
    const values = ones ? arena.array(Float64Array, width).fill(1) : arena.array(Float64Array, entries);
    const layout: Layout = {
      lane,
      sparse: !dense,
      unit: false,
      absolute: false,
      width: columns,
      knownColumns: columns,
      centre,
      centred,
    };
    if (dense) starts[0] = values.byteOffset;
    const destination = {
      starts,
      norms,
      rowBytes: 8 * width,
      entries: { places, values: ones ? 0 : values.byteOffset },
    };
    yield* runPacker(pool, pool.engine.load(program).packRows, layout, x, 0, destination);
    const radius = Math.sqrt(largest(norms));
    if (!(radius < 1e100)) continue;
    const pointer = writeStruct(arena, ROWS, { width, values, offsets: dense ? 0 : starts, places, valueStep: !ones });
    return {
      pointer,
      rows,
      columns,
      width,
      dense,
      ...times,
      centre: centre.byteOffset,
      norms: norms.byteOffset,
      radius,
    };
  }
  throw new MaxMarginError('overflow', 'The features are so large that their products overflow. Scale them.');
}

/** Writes where each row's entries end, with one more for the bias. */
function countEntries(x: Matrix, from: number, to: number, starts: Uint32Array): void {
  for (let row = from; row < to; row++) {
    const count = isSparse(x)
      ? x.offsets[row + 1] - x.offsets[row]
      : countNonZeros(x.values, row * x.columns, (row + 1) * x.columns);
    starts[row + 1] = starts[row] + count + 1;
  }
}
