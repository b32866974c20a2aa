import { type Steps, untimed } from '../core/steps.ts';
import type { Arena } from '../engine/arena.ts';
import type { Pointer } from '../engine/heap.ts';
import { type Exports, program } from '../generated/matrix.ts';
import type { Blocks } from './blocks.ts';
import type { Neighbourhood } from './neighbourhood.ts';
import { RowCache } from './row-cache.ts';
import { RowMaker } from './row-maker.ts';
import { padded, pick } from './rows.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
/** What it costs to write a value to fresh memory, and to fetch one from a scattered place. */
const STORE_NS = E('STORE', 5);
const GATHER_NS = E('GATHER', 3);
const UNLIKELY = E('UNLIKELY', 2);
/** A matrix of up to this many points caches every row that it uses, and can hold `ROWS_AT_HAND` at once. */
export const SMALL_GRAM = E('SMALL', 4096);
export const ROWS_AT_HAND = 768;
/** The share of the memory left that one matrix may take. The rest is for its parts. */
const SHARE = 0.8;
const EARNED = 255;

/** Bytes for cached rows. Decisions go by the planned ones, so that the actual ones change the time alone. */
export interface Budget {
  actual: number;
  planned: number;
}

/** A change to the coefficient of some of a matrix's points. */
export interface Changes {
  count: number;
  points: Uint32Array;
  amounts: Float64Array;
  /** Whether each is likely to change again. When absent, none earns a place in the cache by this. */
  likely?: Uint8Array;
}

/**
 * The kernel matrix of a list of points, which are named by their place in the list. Rows that earn it are cached.
 * Whether a row has earned it depends on its uses alone, and such rows are always summed after the others, so results do
 * not depend on what the cache happens to hold.
 */
export class Gram {
  readonly blocks: Blocks;
  readonly wasm: Exports;
  /** Each point's row in the packed data. */
  readonly rows: Uint32Array;
  readonly neighbourhood?: Neighbourhood;
  readonly cache: RowCache;
  readonly maker: RowMaker;
  readonly isSmall: boolean;
  /** Whether its parts put their rows here, for the fits to come. */
  isShared = false;
  private readonly arena: Arena;
  private readonly memory: Budget;
  private readonly rowBytes: number;
  private earners = 0;
  /** How often each row was used, or `EARNED` once it has earned a place. */
  private readonly uses: Uint8Array;
  /** The matrices that this is a part of, nearest first, with the place of each point there. */
  private readonly wholes: { gram: Gram; places: Uint32Array }[] = [];
  private ownValues?: Float64Array;
  private boxes: Pointer = 0;
  // Lists for the passes.
  private readonly sources: Uint32Array;

  private readonly amounts: Float64Array;

  /** `arena` holds all that it allocates, and `rows`. */
  constructor(blocks: Blocks, arena: Arena, rows: Uint32Array, memory: Budget, neighbourhood?: Neighbourhood) {
    const count = rows.length;
    this.blocks = blocks;
    this.wasm = blocks.team.engine.load(program);
    this.arena = arena;
    this.rows = rows;
    this.memory = memory;
    this.neighbourhood = neighbourhood;
    this.isSmall = count <= SMALL_GRAM;
    this.rowBytes = padded(count) * blocks.valueBytes;
    this.cache = new RowCache(
      arena,
      count,
      this.rowBytes,
      SHARE * memory.actual,
      this.isSmall ? ROWS_AT_HAND : undefined,
    );
    this.uses = new Uint8Array(count);
    this.sources = arena.array(Uint32Array, count + 1);
    this.maker = new RowMaker(blocks, arena, rows, this.isSmall);
    this.amounts = arena.array(Float64Array, count);
  }

  /** The matrix of some of the points, which may repeat. It draws on this one's cache. */
  part(arena: Arena, points: Uint32Array): Gram {
    const { actual, planned } = this.memory;
    const left: Budget = { actual: actual - this.cache.bytes, planned: planned - this.earners * this.rowBytes };
    const part = new Gram(this.blocks, arena, pick(arena, this.rows, points), left, this.neighbourhood);
    part.wholes.push({ gram: this, places: arena.copy(Uint32Array, points) });
    for (const { gram, places } of this.wholes) part.wholes.push({ gram, places: pick(arena, places, points) });
    return part;
  }

  /** K(x, x) for each point, by the same arithmetic as the rows. */
  *diagonal(): Steps<Float64Array> {
    if (this.ownValues) return this.ownValues;
    if (this.wholes.length === 0 || this.blocks.hasUnitDiagonal)
      this.ownValues = yield* this.blocks.diagonal(this.arena, this.rows);
    else {
      const [{ gram, places }] = this.wholes;
      const theirs = yield* gram.diagonal();
      this.ownValues = this.arena.array(Float64Array, places.length);
      for (let k = 0; k < places.length; k++) this.ownValues[k] = theirs[places[k]];
    }
    return this.ownValues;
  }

  /** Has the points' rows in the cache, which must be able to hold them all. Returns false if time ran out first. */
  *hold(points: ArrayLike<number>, alongside = false): Steps<boolean> {
    if (!alongside) this.cache.beginBatch();
    const missing: number[] = [];
    for (let k = 0; k < points.length; k++) if (!this.cache.claim(points[k])) missing.push(points[k]);
    if (missing.length === 0 || (yield* this.fill(missing))) return true;
    this.cache.clear();
    return false;
  }

  /** Whether `quickRow` may be used. */
  get hasQuickRows(): boolean {
    return (
      this.maker.hasSheet && !(this.wholes.some(({ gram }) => gram.isShared) && this.blocks.nanoseconds >= GATHER_NS)
    );
  }

  /** Has one row in the cache at once, without giving up the other's. Returns its address. */
  quickRow(point: number, other: number): Pointer {
    const { cache } = this;
    cache.beginBatch();
    if (other !== point) cache.claim(other);
    if (!cache.claim(point)) this.maker.one(point, cache.addresses[point]);
    return cache.addresses[point];
  }

  /** The address of a point's whole row, valid until the next call. Up to seven calls `alongside` leave it valid. */
  *row(point: number, alongside = false): Steps<Pointer> {
    yield* untimed(this.hold([point], alongside));
    return this.cache.addresses[point];
  }

  /** sums += K × changes. With `only`, the sums of other points stay as they are. Returns false if time ran out first. */
  *accumulate(changes: Changes, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    const { sources, amounts, cache, blocks } = this;
    const kept: number[] = [];
    let passing = 0;
    for (let k = 0; k < changes.count; k++) {
      if (this.isSmall || this.earnsRoom(changes.points[k], changes.likely?.[k])) kept.push(k);
      else {
        sources[passing] = this.rows[changes.points[k]];
        amounts[passing++] = changes.amounts[k];
      }
    }
    if (passing > 0 && !(yield* this.fold(sources.subarray(0, passing), sums, only))) return false;
    // Stored rows are folded whole.
    const before = only && kept.length > 0 ? sums.slice() : undefined;
    for (let first = 0; first < kept.length; ) {
      if (first > 0 && (yield)) return false;
      cache.beginBatch();
      const batch = kept.slice(first, first + Math.min(cache.capacity, 1024));
      const points = batch.map((k) => changes.points[k]);
      if (!(yield* this.hold(points, true))) return false;
      for (let at = 0; at < batch.length; at++) {
        sources[at] = cache.addresses[points[at]];
        amounts[at] = changes.amounts[batch[at]];
      }
      const args = [blocks.valueBytes, sources.byteOffset, batch.length, amounts.byteOffset, sums.byteOffset];
      const grain = this.rows.length > 2048 ? 1024 : 256;
      if (!(yield* blocks.sweep(this.wasm.foldRows, this.rows.length, 0.25 * batch.length, args, grain))) return false;
      first += batch.length;
    }
    if (only && before) {
      for (const point of only) before[point] = sums[point];
      sums.set(before);
    }
    return true;
  }

  /** Once computing a row has cost as much as storing it would have, it is stored; later if it may not be used again. */
  private earnsRoom(point: number, likely: number | undefined): boolean {
    if (this.neighbourhood || likely === undefined) return this.uses[point] === EARNED;
    const { uses } = this;
    const isFull = (this.earners + 1) * this.rowBytes > SHARE * this.memory.planned;
    if (uses[point] === EARNED) {
      // When room is short, a row gives up its place after what may be its last use.
      if (isFull && !likely) this.earners--;
      if (isFull && !likely) uses[point] = 0;
      return true;
    }
    if (uses[point] < EARNED - 1) uses[point]++;
    if (isFull || uses[point] * this.blocks.nanoseconds < STORE_NS * (likely ? 1 : UNLIKELY)) return false;
    uses[point] = EARNED;
    this.earners++;
    return true;
  }

  private *fold(rows: Uint32Array, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    const { blocks, neighbourhood, amounts } = this;
    if (only) return yield* foldSome(blocks, neighbourhood, this.rows, only, rows, amounts, sums);
    if (!neighbourhood) return yield* blocks.fold(this.rows, rows, amounts, sums);
    this.boxes ||= neighbourhood.enclose(blocks, this.arena, this.rows);
    return yield* neighbourhood.fold(blocks, this.rows, this.boxes, rows, amounts, sums);
  }

  /** Writes the points' rows, from those of a larger matrix where that is quicker. */
  private *fill(points: number[]): Steps<boolean> {
    const { addresses, count } = this.cache;
    for (const { gram, places } of this.blocks.nanoseconds < GATHER_NS ? [] : this.wholes) {
      gram.cache.beginBatch();
      const theirs = points.map((point) => places[point]);
      if (gram.isShared && points.length <= gram.cache.capacity && !(yield* gram.hold(theirs, true))) return false;
      points = this.maker.gather(points, addresses, gram.cache.addresses, places);
    }
    return points.length === 0 || (yield* this.maker.compute(points, addresses, count));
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
    const points = pick(arena, pointRows, some);
    const theirs = arena.array(Float64Array, padded(some.length));
    for (let k = 0; k < some.length; k++) theirs[k] = sums[some[k]];
    const done = neighbourhood
      ? yield* neighbourhood.fold(blocks, points, neighbourhood.enclose(blocks, arena, points), rows, amounts, theirs)
      : yield* blocks.fold(points, rows, amounts, theirs);
    for (let k = 0; k < some.length; k++) sums[some[k]] = theirs[k];
    return done;
  } finally {
    arena.release();
  }
}
