import type { Steps } from '../../core/steps.ts';
import type { SparseMatrix } from '../../data/features.ts';
import { STREAMED_ROWS } from '../../engine/costs.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { type Exports, program } from '../../generated/kernels.ts';
import { TILE_ROWS } from '../../generated/layouts.ts';
import type { Evaluator } from '../evaluation/evaluator.ts';

/** √Σ c² of the output where that is largest, by which the errors of the kernel values are multiplied. */
export function gainOf({ values, offsets, rows }: SparseMatrix): number {
  let most = 0;
  for (let output = 0; output < rows; output++) {
    let squares = 0;
    for (let at = offsets[output]; at < offsets[output + 1]; at++) squares += values[at] ** 2;
    most = Math.max(most, squares);
  }
  return Math.sqrt(most);
}

/** Several sums over the same rows, laid out so that each kernel value is evaluated once for all: see `projectBlock`. */
export class Projection {
  readonly outputs: number;
  readonly gain: number;
  /** The largest |c|. */
  readonly largest: number = 0;
  readonly rows: Uint32Array;
  private readonly offsets: Uint32Array;
  private readonly entries: Uint32Array;
  private readonly tileRows: number;
  private readonly usesOfRow: number;
  /** The coefficients, their columns and where each output's begin. */
  private readonly matrix: [Pointer, Pointer, Pointer];

  /** `coefficients` has a row for each output, and a column for each of `rows`. A tile is the least work between two pauses. */
  constructor(arena: Arena, rows: ArrayLike<number>, coefficients: SparseMatrix, tileRows = TILE_ROWS) {
    this.tileRows = tileRows;
    const { indices, offsets } = coefficients;
    const values = arena.copy(Float64Array, coefficients.values);
    const tiles = Array.from({ length: Math.ceil(rows.length / tileRows) }, (): number[] => []);
    for (let output = 0; output < coefficients.rows; output++) {
      for (let at = offsets[output]; at < offsets[output + 1]; at++) {
        const tile = tiles[Math.floor(indices[at] / tileRows)];
        const row = indices[at] % tileRows;
        if (at > offsets[output] && row > 0 && indices[at - 1] === indices[at] - 1) tile[tile.length - 2]++;
        else tile.push(output, row, 1, values.byteOffset + 8 * at);
        this.largest = Math.max(this.largest, Math.abs(values[at]));
      }
    }
    this.matrix = [
      values.byteOffset,
      arena.copy(Uint32Array, indices).byteOffset,
      arena.copy(Uint32Array, offsets).byteOffset,
    ];
    this.gain = gainOf(coefficients);
    this.outputs = coefficients.rows;
    this.usesOfRow = values.length / Math.max(1, rows.length);
    this.rows = arena.copy(Uint32Array, rows);
    this.offsets = arena.zeros(Uint32Array, tiles.length + 1);
    for (let t = 0; t < tiles.length; t++) this.offsets[t + 1] = this.offsets[t] + tiles[t].length / 4;
    this.entries = arena.array(Uint32Array, 4 * this.offsets[tiles.length]);
    for (let t = 0; t < tiles.length; t++) this.entries.set(tiles[t], 4 * this.offsets[t]);
  }

  /** The outputs of each of the listed points in turn, in the arena. */
  *apply(arena: Arena, evaluator: Evaluator, list: ArrayLike<number>): Steps<Float64Array> {
    const { rows, offsets, entries, outputs, tileRows } = this;
    const { projectBlock, sortByPoint } = evaluator.pool.engine.load(program);
    const points = arena.copy(Uint32Array, list);
    // For each panel of 32 points in turn, the 32 sums of each output.
    const sums = arena.zeros(Float64Array, padded(list.length) * outputs);
    const each = evaluator.nanoseconds + 0.5 * this.usesOfRow;
    const height = each > 100 || tileRows < TILE_ROWS ? tileRows : STREAMED_ROWS;
    for (let top = 0; top < rows.length; top += height) {
      if (top > 0) yield;
      const count = Math.min(height, rows.length - top);
      const firstTile = offsets.byteOffset + (4 * top) / tileRows;
      const args = [
        evaluator.setup,
        points.byteOffset,
        rows.byteOffset + 4 * top,
        count,
        firstTile,
        entries.byteOffset,
      ];
      yield* evaluator.sweep(projectBlock, points.length, count * each, [...args, outputs, sums.byteOffset]);
    }
    const results = arena.array(Float64Array, list.length * outputs);
    evaluator.pool.run(sortByPoint, list.length, 256, results.length, sums.byteOffset, outputs, results.byteOffset);
    return results;
  }

  /** The outputs of one point from its kernel values: the same sums as `apply` gives. */
  combine(wasm: Exports, values: Pointer, valueBytes: number, sums: Float64Array): void {
    const { matrix } = this;
    wasm.combineValues(values, valueBytes, matrix[0], matrix[1], matrix[2], this.outputs, sums.byteOffset);
  }
}
