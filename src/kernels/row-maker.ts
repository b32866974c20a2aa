import type { Steps } from '../core/steps.ts';
import type { Arena } from '../engine/arena.ts';
import type { Pointer } from '../engine/heap.ts';
import { type Exports, program } from '../generated/matrix.ts';
import type { Blocks } from './blocks.ts';
import { laneBytes, padded, pick } from './rows.ts';

/** A sheet should stay in a core's caches, and its rows be short enough to stream past it one by one. */
const SHEET_BYTES = 2 ** 21;
const SHEET_NS = 8;
/** Copying a value from the other side of the diagonal pays when computing it costs more than this. */
const MIRROR_NS = 10;

/** Writes whole rows of the kernel matrix of a list of points, in the way that suits them. All ways give the same bits. */
export class RowMaker {
  /** Whether one row alone costs no more for each value than many do. */
  readonly hasSheet: boolean;
  private readonly blocks: Blocks;
  private readonly wasm: Exports;
  private readonly arena: Arena;
  /** Each point's row in the packed data. */
  private readonly rows: Uint32Array;
  private readonly sources: Uint32Array;
  private readonly targets: Uint32Array;
  private sheet?: { leaves: Pointer; norms: Pointer };

  constructor(blocks: Blocks, arena: Arena, rows: Uint32Array, isSmall: boolean) {
    const { words, lane, layout } = blocks.format.rows;
    this.blocks = blocks;
    this.wasm = blocks.team.engine.load(program);
    this.arena = arena;
    this.rows = rows;
    this.sources = arena.array(Uint32Array, rows.length + 1);
    this.targets = arena.array(Uint32Array, rows.length + 1);
    const hasTerms =
      blocks.isSymmetric && lane !== 'rounded' && !(layout === 'sparse' && blocks.kernel.type === 'laplacian');
    this.hasSheet =
      isSmall && hasTerms && blocks.nanoseconds < SHEET_NS && rows.length * words * laneBytes(lane) <= SHEET_BYTES;
  }

  /** Writes each point's row at its address. `held` rows in all have one. Returns false if time ran out first. */
  *compute(points: number[], addresses: Uint32Array, held: number): Steps<boolean> {
    const { blocks, sources, targets } = this;
    for (let k = 0; k < points.length; k++) {
      sources[k] = this.rows[points[k]];
      targets[k] = addresses[points[k]];
    }
    if (this.hasSheet) return this.fromSheet(points.length);
    const rows = sources.subarray(0, points.length);
    const mirrors =
      blocks.isSymmetric && blocks.nanoseconds > MIRROR_NS && held - points.length > this.rows.length / 16;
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
    const { team, valueBytes } = this.blocks;
    let count = 0;
    const others = points.filter((point) => {
      sources[count] = theirs[places[point]];
      if (!sources[count]) return true;
      targets[count++] = addresses[point];
      return false;
    });
    team.run(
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

  private fromSheet(count: number): true {
    const { arena, rows, wasm } = this;
    const { team, setup, format, nanoseconds } = this.blocks;
    const { words, lane } = format.rows;
    const lanes = padded(rows.length);
    if (!this.sheet) {
      const zeros = (bytes: number): Pointer => arena.zeros(Uint8Array, bytes).byteOffset;
      this.sheet = {
        leaves: zeros(Math.ceil((lanes * laneBytes(lane)) / 128) * 128 * words),
        norms: zeros(lanes * laneBytes(lane)),
      };
      wasm.laySheet(setup, rows.byteOffset, rows.length, this.sheet.leaves, words, this.sheet.norms);
    }
    const { leaves, norms } = this.sheet;
    team.run(
      wasm.storeFromSheet,
      count,
      2,
      count * lanes * nanoseconds,
      setup,
      leaves,
      words,
      norms,
      lanes,
      this.sources.byteOffset,
      this.targets.byteOffset,
    );
    return true;
  }

  /** K is symmetric, so the columns of the points whose own rows are held are copied from those. */
  private *mirrored(points: number[], rows: Uint32Array, addresses: Uint32Array): Steps<boolean> {
    const { team, valueBytes } = this.blocks;
    const { wasm, targets } = this;
    const arena = team.engine.arena();
    try {
      const known = arena.copy(Uint32Array, addresses);
      for (const point of points) known[point] = 0;
      const places = arena.array(Uint32Array, known.length);
      let count = 0;
      for (let point = 0; point < known.length; point++) if (!known[point]) places[count++] = point;
      if (!(yield* this.blocks.store(pick(arena, this.rows, places.subarray(0, count)), rows, targets))) return false;
      const fresh = arena.copy(Uint32Array, points).byteOffset;
      team.run(
        wasm.spreadRows,
        rows.length,
        8,
        rows.length * count,
        valueBytes,
        targets.byteOffset,
        places.byteOffset,
        count,
      );
      team.run(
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
