import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Exports } from '../../generated/matrix.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import { PackedMatrix } from '../evaluation/packed-matrix.ts';
import { InvertedIndex, LONG_ROW } from './inverted-index.ts';

/** A larger sheet is read too slowly. */
const SHEET_BYTES = 2 ** 25;
/** A part's rows that are more expensive than this are better gathered from the whole, or mirrored. */
const DEAR_NS = 8;
/** Copying a value from the other side of the diagonal pays when computing it costs more than this. */
const MIRROR_NS = 10;

/** A large matrix makes its rows in batches. A small one, which may be part of another, makes them as they are needed. */
export type Use = 'large' | 'small' | 'part';

/** Writes whole rows of the kernel matrix of a list of points, in the way that suits them. All ways give the same bits. */
export class RowMaker {
  /** Whether one row alone costs no more for each value than many do. */
  readonly hasSheet: boolean;
  /** Whether the rows are long and sparse, and so best found from an inverted index. */
  readonly hasIndex: boolean;
  private readonly blocks: Blocks;
  private readonly wasm: Exports;
  private readonly arena: Arena;
  /** Each point's row in the packed data. */
  private readonly rows: Uint32Array;
  private readonly sources: Uint32Array;
  private readonly targets: Uint32Array;
  private index?: InvertedIndex;
  private sheet?: PackedMatrix;

  constructor(blocks: Blocks, arena: Arena, rows: Uint32Array, use: Use, memory: number) {
    const { storage, average, common } = blocks.format.rows;
    this.blocks = blocks;
    this.wasm = blocks.wasm;
    this.arena = arena;
    this.rows = rows;
    this.sources = arena.array(Uint32Array, rows.length + 1);
    this.targets = arena.array(Uint32Array, rows.length + 1);
    this.hasIndex = common !== undefined;
    // Sparse panels are slow to fill, which a sheet does once. Large dense matrices are better off with blocks.
    const isSlowToFill = storage === 'sparse' && average > LONG_ROW;
    this.hasSheet =
      (use === 'part' ? blocks.nanoseconds < DEAR_NS : use === 'small' || isSlowToFill) &&
      !this.hasIndex &&
      PackedMatrix.suits(blocks, rows.length, Math.min(SHEET_BYTES, memory / 8));
  }

  /** Writes each point's row at its address. `held` rows in all have one. Returns false if time ran out first. */
  *compute(points: number[], addresses: Uint32Array, held: number): Steps<boolean> {
    const { blocks, sources, targets } = this;
    this.aim(points, addresses);
    if (this.hasSheet) return this.fromSheet(points.length);
    if (this.hasIndex) return yield* this.fromIndex(points.length);
    const rows = sources.subarray(0, points.length);
    const mirrors = blocks.isSymmetric && blocks.nanoseconds > MIRROR_NS && held - points.length > this.rows.length / 5;
    return yield* mirrors ? this.mirrored(points, rows, addresses) : blocks.store(this.rows, rows, targets);
  }

  /** Writes one row from the sheet. */
  one(point: number, address: Pointer): void {
    this.sources[0] = this.rows[point];
    this.targets[0] = address;
    this.fromSheet(1);
  }

  /** Copies the rows that a larger matrix holds at `theirs`, where the points are at `places`. Returns the other points. */
  gather(points: number[], addresses: Uint32Array, theirs: Uint32Array, places: Uint32Array): number[] {
    const { sources, targets } = this;
    const { pool, valueBytes } = this.blocks;
    let count = 0;
    const others = points.filter((point) => {
      sources[count] = theirs[places[point]];
      if (!sources[count]) return true;
      targets[count++] = addresses[point];
      return false;
    });
    pool.run(
      this.wasm.gatherRows,
      count,
      4,
      2 * count * places.length,
      valueBytes,
      sources.byteOffset,
      places.byteOffset,
      places.length,
      targets.byteOffset,
    );
    return others;
  }

  private aim(points: number[], addresses: Uint32Array): void {
    for (let k = 0; k < points.length; k++) {
      this.sources[k] = this.rows[points[k]];
      this.targets[k] = addresses[points[k]];
    }
  }

  private fromSheet(count: number): true {
    this.sheet ??= new PackedMatrix(this.arena, this.blocks, this.rows);
    this.sheet.store(this.blocks, this.sources, this.targets, count);
    return true;
  }

  private fromIndex(count: number): Steps<boolean> {
    this.index ??= new InvertedIndex(this.arena, this.blocks, this.rows);
    return this.index.store(this.sources, this.targets, count);
  }

  /** K is symmetric, so the columns of the points whose own rows are held are copied from those. */
  private *mirrored(points: number[], rows: Uint32Array, addresses: Uint32Array): Steps<boolean> {
    const { pool, valueBytes } = this.blocks;
    const { wasm, targets } = this;
    const arena = pool.engine.arena();
    try {
      const known = arena.copy(Uint32Array, addresses);
      for (const point of points) known[point] = 0;
      const places = listZeros(known, arena.array(Uint32Array, known.length));
      const count = places.length;
      if (!(yield* this.blocks.store(new Lists(pool, arena).pickIds(this.rows, places), rows, targets))) return false;
      const fresh = arena.copy(Uint32Array, points).byteOffset;
      pool.run(
        wasm.spreadRows,
        rows.length,
        8,
        rows.length * count,
        valueBytes,
        targets.byteOffset,
        places.byteOffset,
        count,
      );
      pool.run(
        wasm.mirrorColumns,
        known.length,
        128,
        rows.length * known.length,
        valueBytes,
        known.byteOffset,
        fresh,
        rows.length,
        targets.byteOffset,
      );
      return true;
    } finally {
      arena.release();
    }
  }
}

function listZeros(values: Uint32Array, places: Uint32Array): Uint32Array {
  let count = 0;
  for (let k = 0; k < values.length; k++) if (values[k] === 0) places[count++] = k;
  return places.subarray(0, count);
}
