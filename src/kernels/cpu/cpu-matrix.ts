import type { Steps } from '../../core/steps.ts';
import { CACHED_FROM_NS, SMALL_PROBLEM, SYMMETRIC_FROM } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import type { Block, Changes, KernelMatrix, ProductOptions, Traits } from '../matrix.ts';
import { CachedRows, type Superset } from './cached-rows.ts';
import type { Neighbourhood } from './neighbourhood.ts';
import { addSymmetricProduct } from './symmetric.ts';

/** What a matrix has in common with its subsets. */
interface Values {
  blocks: Blocks;
  traits: Traits;
  neighbourhood?: Neighbourhood;
}

/** A product adds its terms in the order of the changes, whether rows are cached or computed, so memory changes no bit. */
export class CpuMatrix implements KernelMatrix {
  readonly size: number;
  readonly traits: Traits;
  private readonly values: Values;
  private readonly arena: Arena;
  /** Each point's row in the packed data. */
  private readonly rows: Uint32Array;
  private readonly memory: number;
  private readonly supersets: Superset[];
  private cache?: CachedRows;
  private diagonalValues?: Float64Array;
  private boxes?: Pointer;

  /** The matrix owns the arena, in which `rows` lies. `supersets` may have its rows in their caches. */
  constructor(values: Values, arena: Arena, rows: Uint32Array, memory: number, supersets: Superset[] = []) {
    this.size = rows.length;
    this.traits = values.traits;
    this.values = values;
    this.arena = arena;
    this.rows = rows;
    this.memory = memory;
    this.supersets = supersets;
  }

  *diagonal(): Steps<Float64Array> {
    this.diagonalValues ??= yield* this.values.blocks.diagonal(this.arena, this.rows);
    return this.diagonalValues;
  }

  norms(points: Uint32Array): Float64Array {
    const { norms, count, lane } = this.values.blocks.format.rows;
    const Type =
      lane === 'float64' ? Float64Array : lane === 'float32' || lane === 'rounded' ? Float32Array : Int32Array;
    const all = this.arena.view<ArrayLike<number>>(Type, norms, count);
    return new Float64Array(points).map((point) => all[this.rows[point]]);
  }

  subset(points: Uint32Array): KernelMatrix {
    const { cache, values } = this;
    const { engine } = values.blocks.pool;
    const arena = engine.arena();
    const lists = new Lists(engine, arena);
    const supersets = this.supersets.map(({ cache, places }) => ({ cache, places: lists.pickIds(places, points) }));
    if (cache) supersets.unshift({ cache, places: arena.copy(Uint32Array, points) });
    return new CpuMatrix(values, arena, lists.pickIds(this.rows, points), this.memory - (cache?.bytes ?? 0), supersets);
  }

  // biome-ignore lint/correctness/useYield: rows are computed when they are loaded, so there is nothing to wait for.
  *block(): Steps<Block> {
    return this.openCache(true);
  }

  *addProduct(changes: Changes, sums: Float64Array, { targets, negligible }: ProductOptions = {}): Steps<void> {
    if (changes.points.length === 0 || targets?.length === 0) return;
    const { blocks, neighbourhood } = this.values;
    const { engine } = blocks.pool;
    const arena = engine.arena();
    try {
      const lists = new Lists(engine, arena);
      const cache = changes.likely && this.cacheForProducts();
      if (cache) {
        // Cached rows are whole, so every sum gets the product.
        const all = targets ? arena.copy(Float64Array, sums) : sums;
        yield* cache.addProduct(changes, all);
        return targets && lists.put(sums, targets, lists.pick(all, targets));
      }
      const { amounts } = changes;
      const rows = lists.pickIds(this.rows, changes.points);
      const skips = neighbourhood && negligible;
      const others = targets && !skips && blocks.isSymmetric ? this.beyond(arena, changes.points, targets) : undefined;
      if (others) {
        const own = lists.pick(sums, changes.points);
        yield* addSymmetricProduct(blocks, rows, amounts, own);
        lists.put(sums, changes.points, own);
      }
      const some = others ?? targets;
      const [points, theirs] = some ? [lists.pickIds(this.rows, some), lists.pick(sums, some)] : [this.rows, sums];
      if (skips) {
        if (!some) this.boxes ??= neighbourhood.enclose(this.arena, points);
        const boxes = some ? neighbourhood.enclose(arena, points) : (this.boxes as Pointer);
        yield* neighbourhood.addProduct(points, boxes, rows, amounts, theirs, negligible);
      } else yield* blocks.addProduct(points, rows, amounts, theirs);
      if (some) lists.put(sums, some, theirs);
    } finally {
      arena.release();
    }
  }

  release(): void {
    this.arena.release();
  }

  private openCache(isBlock: boolean): CachedRows {
    this.cache ??= new CachedRows(this.values.blocks, this.arena, this.rows, this.memory, this.supersets, isBlock);
    return this.cache;
  }

  /** A small matrix needs its rows for SMO anyway. In a large one, cheap values are quicker to compute than to store. */
  private cacheForProducts(): CachedRows | undefined {
    if (this.cache || this.size <= SMALL_PROBLEM) return this.openCache(true);
    const { nanoseconds, isNarrow } = this.traits;
    return nanoseconds >= CACHED_FROM_NS && !isNarrow && CachedRows.hasRoom(this.values.blocks, this.size, this.memory)
      ? this.openCache(false)
      : undefined;
  }

  /** The targets that are not among the points, if the points are many and all of them are targets. */
  private beyond(arena: Arena, points: Uint32Array, targets: Uint32Array): Uint32Array | undefined {
    if (points.length <= SYMMETRIC_FROM || !targets.includes(points[0])) return undefined;
    const isLeft = new Uint8Array(this.size);
    for (const target of targets) isLeft[target] = 1;
    if (!points.every((point) => isLeft[point]--)) return undefined;
    const others = targets.filter((target) => isLeft[target]);
    return arena.copy(Uint32Array, others);
  }
}
