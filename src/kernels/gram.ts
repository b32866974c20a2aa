import { type Steps, untimed } from '../core/steps.ts';
import type { Arena } from '../engine/arena.ts';
import type { Pointer } from '../engine/heap.ts';
import type { Blocks } from './blocks.ts';
import type { Neighbourhood } from './neighbourhood.ts';
import { RowCache } from './row-cache.ts';
import { padded } from './rows.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
/** What it costs to write a value to fresh memory, and to fetch one from a scattered place. */
const STORE_NS = E('STORE', 4);
const GATHER_NS = E('GATHER', 3);
/** A matrix of this many points stays in memory that is warm already. */
const SMALL = E('SMALL', 4096);
/** The share of the memory left that one matrix may take. The rest is for its parts. */
const SHARE = 0.7;

/** A change to the coefficient of some of a matrix's points. */
export interface Changes {
  count: number;
  points: Uint32Array;
  amounts: Float64Array;
  /** Whether each is likely to change again. */
  likely: Uint8Array;
}

/**
 * The kernel matrix of a list of points, which are named by their place in the list. Rows that earn it are cached.
 * Whether a row has earned it depends on its uses alone, and such rows are always summed after the others, so results do
 * not depend on what the cache happens to hold.
 */
export class Gram {
  readonly blocks: Blocks;
  /** Each point's row in the packed data. */
  readonly rows: Uint32Array;
  readonly neighbourhood?: Neighbourhood;
  readonly arena: Arena;
  private readonly memory: number;
  private readonly cache: RowCache;
  private readonly uses: Uint8Array;
  private readonly earned: Uint8Array;
  /** The matrices that this is a part of, nearest first, with the place of each point there. */
  private wholes: { gram: Gram; places: Uint32Array }[] = [];
  private boxes: Pointer = 0;
  private readonly lists: Record<'rows' | 'targets' | 'sources' | 'gathered' | 'stored' | 'columns', Uint32Array>;
  private readonly amounts: Float64Array;

  /** `arena` holds all that it allocates. */
  constructor(blocks: Blocks, arena: Arena, rows: ArrayLike<number>, memory: number, neighbourhood?: Neighbourhood) {
    const count = rows.length;
    this.blocks = blocks;
    this.arena = arena;
    this.rows = arena.copy(Uint32Array, rows);
    this.memory = memory;
    this.neighbourhood = neighbourhood;
    this.cache = new RowCache(arena, count, padded(count) * blocks.valueBytes, SHARE * memory);
    this.uses = new Uint8Array(count);
    this.earned = new Uint8Array(count);
    // A working set may hold two variables of each point.
    const list = (): Uint32Array => arena.array(Uint32Array, Math.max(count, 2048));
    this.lists = { rows: list(), targets: list(), sources: list(), gathered: list(), stored: list(), columns: list() };
    this.amounts = arena.array(Float64Array, count);
  }

  /** The matrix of some of the points. It draws on this one's cache. */
  part(arena: Arena, points: Uint32Array): Gram {
    const rows = points.map((point) => this.rows[point]);
    const part = new Gram(this.blocks, arena, rows, this.memory - this.cache.bytes, this.neighbourhood);
    if (this.blocks.nanoseconds < GATHER_NS) return part;
    part.wholes = [{ gram: this, places: arena.copy(Uint32Array, points) }];
    for (const { gram, places } of this.wholes) {
      part.wholes.push({
        gram,
        places: arena.copy(
          Uint32Array,
          points.map((point) => places[point]),
        ),
      });
    }
    return part;
  }

  /** Writes K(points[r], points[c]) as the c-th value at targets[r]. */
  *submatrix(points: Uint32Array, targets: Uint32Array): Steps<boolean> {
    const { columns } = this.lists;
    const count = points.length;
    let missing = Array.from(points.keys());
    if (this.blocks.nanoseconds >= GATHER_NS) {
      columns.set(points);
      missing = this.gather(
        missing,
        (r) => this.cache.addresses[points[r]],
        columns.subarray(0, count),
        (r) => targets[r],
      );
      for (const { gram, places } of this.wholes) {
        for (let c = 0; c < count; c++) columns[c] = places[points[c]];
        missing = this.gather(
          missing,
          (r) => gram.cache.addresses[places[points[r]]],
          columns.subarray(0, count),
          (r) => targets[r],
        );
      }
    }
    for (let c = 0; c < count; c++) columns[c] = this.rows[points[c]];
    return yield* this.compute(
      missing,
      (r) => columns[r],
      columns.subarray(0, count),
      (r) => targets[r],
    );
  }

  /** The address of a point's whole row, valid until the next call. Up to seven calls `alongside` leave it valid. */
  *row(point: number, alongside = false): Steps<Pointer> {
    if (!alongside) this.cache.beginBatch();
    if (!this.cache.claim(point)) yield* untimed(this.fill([point]));
    return this.cache.addresses[point];
  }

  /**
   * sums += K × changes. With `only`, the sums of other points may be left wrong.
   * Returns false if time ran out first.
   */
  *accumulate(changes: Changes, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    const { rows } = this.lists;
    const kept: number[] = [];
    let passing = 0;
    for (let k = 0; k < changes.count; k++) {
      if (this.earnsRoom(changes.points[k], changes.likely[k])) kept.push(k);
      else {
        rows[passing] = this.rows[changes.points[k]];
        this.amounts[passing++] = changes.amounts[k];
      }
    }
    if (passing > 0 && !(yield* this.fold(rows.subarray(0, passing), this.amounts, sums, only))) return false;
    for (let next = 0; next < kept.length; ) {
      if (next > 0 && (yield)) return false;
      next = yield* this.foldCached(changes, kept, next, sums);
      if (next < 0) return false;
    }
    return true;
  }

  /** Once computing a row has cost as much as storing it would have, it is stored, if it is likely to be used again. */
  private earnsRoom(point: number, likely: number): boolean {
    if (this.earned[point]) return true;
    if (this.neighbourhood) return false;
    if (this.uses[point] < 255) this.uses[point]++;
    const storing = this.rows.length <= SMALL ? 1 : STORE_NS;
    const spent = this.uses[point] * this.blocks.nanoseconds;
    if (spent >= storing * (likely ? 1 : E('UNLIKELY', 3))) this.earned[point] = 1;
    return this.earned[point] === 1;
  }

  private *fold(rows: Uint32Array, amounts: Float64Array, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    const { blocks, neighbourhood } = this;
    if (only) return yield* foldSome(blocks, neighbourhood, this.rows, only, rows, amounts, sums);
    if (!neighbourhood) return yield* blocks.fold(this.rows, rows, amounts, sums);
    this.boxes ||= neighbourhood.enclose(blocks, this.arena, this.rows);
    return yield* neighbourhood.fold(blocks, this.rows, this.boxes, rows, amounts, sums);
  }

  /** Folds as many of the kept changes from `first` on as the cache can hold. Returns the next, or −1 if time ran out. */
  private *foldCached(changes: Changes, kept: number[], first: number, sums: Float64Array): Steps<number> {
    const { cache, blocks } = this;
    const { stored } = this.lists;
    const missing: number[] = [];
    cache.beginBatch();
    let count = 0;
    for (; first + count < kept.length && count < Math.min(cache.capacity, 1024); count++) {
      const point = changes.points[kept[first + count]];
      if (!cache.claim(point)) missing.push(point);
      stored[count] = cache.addresses[point];
      this.amounts[count] = changes.amounts[kept[first + count]];
    }
    if (missing.length > 0 && !(yield* this.fill(missing))) {
      cache.clear();
      return -1;
    }
    const args = [blocks.valueBytes, stored.byteOffset, count, this.amounts.byteOffset, sums.byteOffset];
    const grain = this.rows.length > 2048 ? 1024 : 256;
    return (yield* blocks.sweep(blocks.wasm.foldRows, this.rows.length, 0.25 * count, args, grain))
      ? first + count
      : -1;
  }

  private *fill(points: number[]): Steps<boolean> {
    const target = (point: number): Pointer => this.cache.addresses[point];
    for (const { gram, places } of this.wholes) {
      points = this.gather(points, (point) => gram.cache.addresses[places[point]], places, target);
    }
    return yield* this.compute(points, (point) => this.rows[point], this.rows, target);
  }

  /** Copies some columns of the items' rows that have a source. Returns the other items. */
  private gather(
    items: number[],
    source: (item: number) => Pointer,
    columns: Uint32Array,
    target: (item: number) => Pointer,
  ): number[] {
    const { sources, gathered } = this.lists;
    const { team, wasm, valueBytes } = this.blocks;
    let count = 0;
    const others = items.filter((item) => {
      sources[count] = source(item);
      if (!sources[count]) return true;
      gathered[count++] = target(item);
      return false;
    });
    team.run(
      wasm.gatherRows,
      count,
      16,
      count * columns.length,
      valueBytes,
      sources.byteOffset,
      columns.byteOffset,
      columns.length,
      gathered.byteOffset,
    );
    return others;
  }

  private *compute(
    items: number[],
    row: (item: number) => number,
    columns: Uint32Array,
    target: (item: number) => Pointer,
  ): Steps<boolean> {
    const { rows, targets } = this.lists;
    for (let k = 0; k < items.length; k++) {
      rows[k] = row(items[k]);
      targets[k] = target(items[k]);
    }
    return yield* this.blocks.store(columns, rows.subarray(0, items.length), targets);
  }
}

/** sums[p] += Σ amounts[r] K(rows[r], pointRows[p]), for the points p in `some` alone. */
export function* foldSome(
  blocks: Blocks,
  neighbourhood: Neighbourhood | undefined,
  pointRows: Uint32Array,
  some: Uint32Array,
  rows: Uint32Array,
  amounts: Float64Array,
  sums: Float64Array,
): Steps<boolean> {
  const arena = blocks.team.engine.arena();
  try {
    const points = arena.array(Uint32Array, some.length);
    const theirs = arena.array(Float64Array, padded(some.length));
    for (let k = 0; k < some.length; k++) {
      points[k] = pointRows[some[k]];
      theirs[k] = sums[some[k]];
    }
    const done = neighbourhood
      ? yield* neighbourhood.fold(blocks, points, neighbourhood.enclose(blocks, arena, points), rows, amounts, theirs)
      : yield* blocks.fold(points, rows, amounts, theirs);
    for (let k = 0; k < some.length; k++) sums[some[k]] = theirs[k];
    return done;
  } finally {
    arena.release();
  }
}
