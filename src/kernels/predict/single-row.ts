import { padded } from '../../engine/memory/arena.ts';
import { program } from '../../generated/kernels.ts';
import { Evaluator } from '../evaluation/evaluator.ts';
import { PackedMatrix } from '../evaluation/packed-matrix.ts';
import type { Layout } from '../packing/layout.ts';
import { writePackers } from '../packing/packer.ts';
import type { Context, Stage } from './stages.ts';

/** A sparse row may have this many columns that the support vectors lack. */
const SPARE_COLUMNS = 1024;

/** Gives the sums of a row, which is sparse if it has `indices`, until the next call; or undefined if it does not fit. */
export type SingleRow = (values: ArrayLike<number>, indices?: Int32Array) => Float64Array | undefined;

/**
 * Sets everything up once for one row at a time, against the support vectors as a packed matrix. It gives the bits of
 * a batch.
 */
export function singleRow({ pool, arena, kernel, projection }: Context, stage: Stage): SingleRow {
  const { rows, valueBytes } = stage.format;
  const layout = stage.basis.layout as Layout;
  const wasm = pool.engine.load(program);
  const room = layout.knownColumns + SPARE_COLUMNS;
  const [values, columns, offsets] = [
    arena.array(Float64Array, room),
    arena.array(Int32Array, room),
    arena.zeros(Int32Array, 2),
  ];
  const [starts, norms] = [arena.copy(Uint32Array, [arena.bytes(12 * room), 0]), arena.array(Float64Array, 1)];
  const packers = writePackers(
    arena,
    1,
    layout,
    { starts, norms, rowBytes: rows.words * (rows.lane === 'int16' ? 4 : 8) },
    room,
  );
  // A float32 copy of the row has its own start and end. Its norm, or that of whole numbers, has four bytes.
  const isCopied = rows.lane === 'float32';
  const [copy, copyStarts, norm] = [arena.bytes(8 * room), arena.bytes(8), arena.array(Int32Array, 1)];
  const own = {
    starts: isCopied ? copyStarts : starts.byteOffset,
    norms: (rows.lane === 'float64' ? norms : norm).byteOffset,
  };
  const evaluator = new Evaluator(pool, arena, kernel, { rows: { ...rows, ...own }, valueBytes }, rows);
  const packed = new PackedMatrix(arena, evaluator, projection.rows);
  const kernelValues = arena.bytes(valueBytes * padded(rows.count));
  const [row, target] = [arena.zeros(Uint32Array, 1), arena.copy(Uint32Array, [kernelValues])];
  const sums = arena.array(Float64Array, projection.outputs);

  return (given, indices) => {
    const { length } = given;
    if (length > room) return undefined;
    values.set(given);
    if (indices) columns.set(indices);
    offsets[1] = length;
    const ends = indices ? offsets.byteOffset : 0;
    wasm.packRows(
      0,
      0,
      1,
      packers,
      values.byteOffset,
      columns.byteOffset,
      ends,
      length,
      starts.byteOffset,
      norms.byteOffset,
    );
    if (!(norms[0] <= stage.norm)) return undefined;
    if (isCopied) wasm.narrowRows(0, 0, 1, starts.byteOffset, copy, copyStarts, norm.byteOffset, +layout.sparse, 0);
    else norm[0] = norms[0];
    packed.store(evaluator, row, target, 1);
    projection.combine(wasm, kernelValues, valueBytes, sums);
    return sums;
  };
}
