import type { Steps } from '../../core/steps.ts';
import type { SparseMatrix } from '../../data/features.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { program } from '../../generated/kernels.ts';
import type { Evaluator } from '../evaluation/evaluator.ts';
import type { PackedMatrix } from '../evaluation/packed-matrix.ts';

const TILE_ROWS = 32;
/** Rows streamed past a panel in one pass, so that they stay in a core's cache. A multiple of the tile. */
const ROWS_IN_A_PASS = 512;

/** Several sums over the same rows, laid out so that each kernel value is evaluated once for all: see `projectBlock`. */
export class Projection {
  readonly outputs: number;
  /** √Σ c² of the output where that is largest, by which the errors of the kernel values are multiplied. */
  readonly gain: number = 0;
  readonly rows: Uint32Array;
  private readonly offsets: Uint32Array;
  private readonly entries: Uint32Array;
  private readonly usesOfRow: number;
  /** The coefficients, their columns and where each output's begin. */
  private readonly matrix: [Pointer, Pointer, Pointer];

  /** `coefficients` has a row for each output, and a column for each of `rows`. */
  constructor(arena: Arena, rows: ArrayLike<number>, coefficients: SparseMatrix) {
    const { indices, offsets } = coefficients;
    const values = arena.copy(Float64Array, coefficients.values);
    const tiles = Array.from({ length: Math.ceil(rows.length / TILE_ROWS) }, (): number[] => []);
    for (let output = 0; output < coefficients.rows; output++) {
      let squares = 0;
      for (let at = offsets[output]; at < offsets[output + 1]; at++) {
        const tile = tiles[Math.floor(indices[at] / TILE_ROWS)];
        const row = indices[at] % TILE_ROWS;
        if (at > offsets[output] && row > 0 && indices[at - 1] === indices[at] - 1) tile[tile.length - 2]++;
        else tile.push(output, row, 1, values.byteOffset + 8 * at);
        squares += values[at] ** 2;
      }
      this.gain = Math.max(this.gain, Math.sqrt(squares));
    }
    this.matrix = [
      values.byteOffset,
      arena.copy(Uint32Array, indices).byteOffset,
      arena.copy(Uint32Array, offsets).byteOffset,
    ];
    this.outputs = coefficients.rows;
    this.usesOfRow = values.length / Math.max(1, rows.length);
    this.rows = arena.copy(Uint32Array, rows);
    this.offsets = arena.zeros(Uint32Array, tiles.length + 1);
    for (let t = 0; t < tiles.length; t++) this.offsets[t + 1] = this.offsets[t] + tiles[t].length / 4;
    this.entries = arena.array(Uint32Array, 4 * this.offsets[tiles.length]);
    for (let t = 0; t < tiles.length; t++) this.entries.set(tiles[t], 4 * this.offsets[t]);
  }

  /** Writes the outputs of the k-th of the listed points as row `place(k)` of the results. */
  *apply(
    arena: Arena,
    evaluator: Evaluator,
    list: number[],
    results: Float64Array,
    place: (k: number) => number,
  ): Steps<void> {
    const { rows, offsets, entries, outputs } = this;
    const { projectBlock } = evaluator.pool.engine.load(program);
    const points = arena.copy(Uint32Array, list);
    // For each panel of 32 points in turn, the 32 sums of each output.
    const sums = arena.zeros(Float64Array, padded(list.length) * outputs);
    const each = evaluator.nanoseconds + 0.5 * this.usesOfRow;
    const height = each > 100 ? TILE_ROWS : ROWS_IN_A_PASS;
    for (let top = 0; top < rows.length; top += height) {
      if (top > 0) yield;
      const count = Math.min(height, rows.length - top);
      const firstTile = offsets.byteOffset + (4 * top) / TILE_ROWS;
      const args = [
        evaluator.setup,
        points.byteOffset,
        rows.byteOffset + 4 * top,
        count,
        firstTile,
        entries.byteOffset,
        outputs,
        sums.byteOffset,
      ];
      yield* evaluator.sweep(projectBlock, points.length, count * each, args);
    }
    unpack(sums, list.length, outputs, results, place);
  }

  /** The outputs of one point, against the rows as a sheet: the same sums as `apply` gives, with no lane wasted. */
  applyToOne(arena: Arena, evaluator: Evaluator, sheet: PackedMatrix, point: number): Float64Array {
    const { pool, valueBytes } = evaluator;
    const values = arena.bytes(valueBytes * padded(this.rows.length));
    const list = arena.copy(Uint32Array, [point, values]);
    const sums = arena.array(Float64Array, this.outputs);
    sheet.store(evaluator, list, list.subarray(1), 1);
    pool.engine.load(program).combineValues(values, valueBytes, ...this.matrix, this.outputs, sums.byteOffset);
    return sums;
  }
}

function unpack(
  sums: Float64Array,
  count: number,
  outputs: number,
  results: Float64Array,
  place: (k: number) => number,
): void {
  for (let k = 0; k < count; k++) {
    const [from, to] = [(k & ~31) * outputs + (k & 31), place(k) * outputs];
    for (let output = 0; output < outputs; output++) results[to + output] = sums[from + 32 * output];
  }
}
