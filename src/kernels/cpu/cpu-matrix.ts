import { type Steps, untimed } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Exports } from '../../generated/matrix.ts';
import { Admission } from '../admission.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import { padded } from '../rows.ts';
import { foldSome, type Neighbourhood } from './neighbourhood.ts';
import { RowCache } from './row-cache.ts';
import { RowMaker, type Use } from './row-source.ts';

/** A small matrix caches every row that it uses, and can hold `ROWS_AT_HAND` at once. Any of up to this many points is one. */
export const SMALL_GRAM = 4096;
export const ROWS_AT_HAND = 768;
/** What it costs to fetch a value from a scattered place in another matrix's row. */
const GATHER_NS = 3;
/** The share of the memory left that one matrix may take. The rest is for its parts. */
const SHARE = 0.8;

/** Bytes for cached rows. Decisions go by the planned ones, so that the actual ones change the time alone. */
export interface Budget {
  actual: number;
  planned: number;
}

/** A change to the coefficient of some of a matrix's points. */
export interface Changes {
  points: Uint32Array;
  amounts: Float64Array;
  /** Whether each is likely to change again. When absent, none earns a place in the cache by this. */
  likely?: Uint8Array;
}

/**
 * The kernel matrix of a list of points, which are named by their place in the list. Rows that have earned a place in
 * the cache are always summed after the others, whether they are there or not, so results do not depend on its size.
 * Work returns false when time ran out first.
 */
export class Gram {
  readonly blocks: Blocks;
  readonly wasm: Exports;
  /** Each point's row in the packed data. */
  readonly rows: Uint32Array;
  readonly neighbourhood?: Neighbourhood;
  readonly cache: RowCache;
  readonly isSmall: boolean;
  private readonly arena: Arena;
  private readonly memory: Budget;
  private readonly rowBytes: number;
  private readonly maker: RowMaker;
  private readonly admission?: Admission;
  /** Whether its parts have their rows computed here, whole. */
  private servesParts = false;
  /** The matrices that this is a part of, nearest first, with the place of each point there. */
  private readonly wholes: { gram: Gram; places: Uint32Array }[] = [];
  private ownValues?: Float64Array;
  private boxes: Pointer = 0;
  // Lists for the passes.
  private readonly sources: Uint32Array;
  private readonly amounts: Float64Array;
  private readonly kept: Uint32Array;
  private readonly keptAmounts: Float64Array;

  /** `arena` holds all that it allocates. `rows` lies in the engine's memory. */
  constructor(
    blocks: Blocks,
    arena: Arena,
    rows: Uint32Array,
    memory: Budget,
    neighbourhood?: Neighbourhood,
    use: Use = rows.length <= SMALL_GRAM ? 'small' : 'large',
  ) {
    const count = rows.length;
    this.blocks = blocks;
    this.wasm = blocks.wasm;
    this.arena = arena;
    this.rows = rows;
    this.memory = memory;
    this.neighbourhood = neighbourhood;
    this.isSmall = use !== 'large';
    this.rowBytes = padded(count) * blocks.valueBytes;
    this.cache = new RowCache(
      arena,
      count,
      this.rowBytes,
      SHARE * memory.actual,
      this.isSmall ? ROWS_AT_HAND : undefined,
    );
    this.maker = new RowMaker(blocks, arena, rows, use, memory.actual);
    const room = neighbourhood ? 0 : (SHARE * memory.planned) / this.rowBytes;
    if (!this.isSmall) this.admission = new Admission(count, blocks.nanoseconds, room);
    this.sources = arena.array(Uint32Array, count);
    this.amounts = arena.array(Float64Array, count);
    this.kept = arena.array(Uint32Array, count);
    this.keptAmounts = arena.array(Float64Array, count);
  }

  /** Has parts take their rows from here if that pays: when more fits will want them, or only an index is quick. */
  offerRows(hasMoreFits: boolean): this {
    const hasRoom = !this.neighbourhood && 4 * this.cache.capacity > this.rows.length;
    this.servesParts = hasRoom && this.blocks.nanoseconds >= GATHER_NS && (hasMoreFits || this.maker.hasIndex);
    return this;
  }

  /** The most points of which a part is planned to have room for every row. */
  get roomForPart(): number {
    return Math.sqrt((SHARE * this.plannedLeft) / this.blocks.valueBytes);
  }

  private get plannedLeft(): number {
    return this.memory.planned - (this.admission?.earners ?? 0) * this.rowBytes;
  }

  /** The matrix of some of the points, which may repeat. It draws on this one's cache. */
  part(arena: Arena, points: Uint32Array, isSmall: boolean): Gram {
    const lists = new Lists(this.blocks.pool, arena);
    const left = { actual: this.memory.actual - this.cache.bytes, planned: this.plannedLeft };
    const part = new Gram(
      this.blocks,
      arena,
      lists.pickIds(this.rows, points),
      left,
      this.neighbourhood,
      isSmall ? 'part' : 'large',
    );
    part.wholes.push({ gram: this, places: points });
    for (const { gram, places } of this.wholes) part.wholes.push({ gram, places: lists.pickIds(places, points) });
    return part;
  }

  /** K(x, x) for each point, by the same arithmetic as the rows. */
  *diagonal(): Steps<Float64Array> {
    const [whole] = this.wholes;
    this.ownValues ??=
      whole && !this.blocks.hasUnitDiagonal
        ? new Lists(this.blocks.pool, this.arena).pick(yield* whole.gram.diagonal(), whole.places)
        : yield* this.blocks.diagonal(this.arena, this.rows);
    return this.ownValues;
  }

  /** Has the points' rows in the cache, which must be able to hold them all, `alongside` the last ones if asked. */
  *hold(points: ArrayLike<number>, alongside = false): Steps<boolean> {
    if (!alongside) this.cache.beginBatch();
    const missing = this.cache.claimAll(points);
    if (missing.length === 0 || (yield* this.fill(missing))) return true;
    this.cache.clear();
    return false;
  }

  /** Whether `quickRow` may be used. */
  get hasQuickRows(): boolean {
    return this.maker.hasSheet && !this.wholes.some(({ gram }) => gram.servesParts);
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

  /** sums += K × changes, which lie in the engine's memory. With `only`, the sums of other points stay as they are. */
  *accumulate(changes: Changes, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    if (!this.admission) return yield* this.foldCached(changes, sums, only);
    const kept = this.sort(changes, this.admission);
    const passing = this.sources.subarray(0, changes.points.length - kept);
    if (passing.length > 0 && !(yield* this.fold(passing, sums, only))) return false;
    return yield* this.foldCached({ points: this.kept.subarray(0, kept), amounts: this.keptAmounts }, sums, only);
  }

  /** Sorts the changes into those to take from the cache, whose number it returns, and those to compute in passing. */
  private sort({ points, amounts, likely }: Changes, admission: Admission): number {
    let kept = 0;
    for (let k = 0; k < points.length; k++) {
      if (likely ? admission.use(points[k], likely[k] === 1) : admission.hasEarned(points[k])) {
        this.kept[kept] = points[k];
        this.keptAmounts[kept++] = amounts[k];
      } else {
        this.sources[k - kept] = this.rows[points[k]];
        this.amounts[k - kept] = amounts[k];
      }
    }
    return kept;
  }

  private *fold(rows: Uint32Array, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    const { blocks, neighbourhood, amounts } = this;
    if (only) return yield* foldSome(blocks, neighbourhood, this.rows, only, rows, amounts, sums);
    if (!neighbourhood) return yield* blocks.fold(this.rows, rows, amounts, sums);
    this.boxes ||= neighbourhood.enclose(blocks, this.arena, this.rows);
    return yield* neighbourhood.fold(blocks, this.rows, this.boxes, rows, amounts, sums);
  }

  private *foldCached({ points, amounts }: Changes, sums: Float64Array, only?: Uint32Array): Steps<boolean> {
    const { cache, blocks, sources, wasm } = this;
    if (points.length === 0) return true;
    // Memory is read fastest in long runs.
    const grain = padded(Math.min(16384, Math.max(512, this.rows.length / blocks.pool.threads)));
    const arena = blocks.pool.engine.arena();
    try {
      // Stored rows are folded whole.
      const all = only ? arena.copy(Float64Array, sums) : sums;
      for (let first = 0; first < points.length; ) {
        if (first > 0 && (yield)) return false;
        cache.beginBatch();
        const batch = points.subarray(first, first + Math.min(cache.capacity, 1024));
        if (!(yield* this.hold(batch, true))) return false;
        wasm.pickIds(cache.addresses.byteOffset, batch.byteOffset, batch.length, sources.byteOffset);
        const args = [
          blocks.valueBytes,
          sources.byteOffset,
          batch.length,
          amounts.byteOffset + 8 * first,
          all.byteOffset,
        ];
        if (!(yield* blocks.sweep(wasm.multiplyStored, this.rows.length, 0.25 * batch.length, args, grain)))
          return false;
        first += batch.length;
      }
      const lists = new Lists(blocks.pool, arena);
      if (only) lists.put(sums, only, lists.pick(all, only));
      return true;
    } finally {
      arena.release();
    }
  }

  /** Writes the points' rows, from those of a larger matrix where that is quicker. */
  private *fill(points: number[]): Steps<boolean> {
    const { addresses, count } = this.cache;
    for (const { gram, places } of this.blocks.nanoseconds < GATHER_NS ? [] : this.wholes) {
      gram.cache.beginBatch();
      const theirs = points.map((point) => places[point]);
      if (gram.servesParts && points.length <= gram.cache.capacity && !(yield* gram.hold(theirs, true))) return false;
      points = this.maker.gather(points, addresses, gram.cache.addresses, places);
    }
    return points.length === 0 || (yield* this.maker.compute(points, addresses, count));
  }
}
