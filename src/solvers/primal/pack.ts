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
import { countNonZeros, runPacker } from '../../kernels/packing/packer.ts';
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
  const wasm = pool.engine.load(program);
  const starts = arena.array(Uint32Array, rows + 1);
  if (!dense) {
    if (isSparse(x)) starts.set(x.offsets);
    else yield* findOffsets(x, starts);
    wasm.widenOffsets(starts.byteOffset, rows);
  }
  const entries = dense ? rows * width : starts[rows];
  const times = dense ? denseTimes(width) : sparseTimes(entries / rows, pairsPerRow(starts));
  pool.expect(rows * (20 * times.dotNanoseconds));

  const centre = arena.zeros(Float64Array, width);
  const centred = arena.copy(Int32Array, [...centreOf(x, dense, centre), columns]);
  const norms = arena.array(Float64Array, rows);
  const places = dense ? 0 : arena.bytes(4 * entries);
  // Rows of zeros and ones need no values stored. The packer finds out if the first ones have misled.
  const seemsBinary = !dense && x.values.subarray(0, 256).every((value) => value === 0 || value === 1);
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
    yield* runPacker(pool, wasm.packRows, layout, x, 0, destination);
    const radius = Math.sqrt(wasm.largest(norms.byteOffset, rows));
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

/** Writes the offsets that the rows would have without their zeros. */
function* findOffsets({ values, rows, columns }: Matrix, offsets: Uint32Array): Steps<void> {
  offsets[0] = 0;
  for (let row = 0; row < rows; row++) {
    offsets[row + 1] = offsets[row] + countNonZeros(values, row * columns, (row + 1) * columns);
    if (row % 1024 === 0) yield;
  }
}
