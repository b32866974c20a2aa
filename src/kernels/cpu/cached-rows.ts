import type { Steps } from '../../core/steps.ts';
import { EXPENSIVE_NS, MIRRORED_FROM, READ_AHEAD, STEP_NS, STREAMED_ROWS, VALUE_NS } from '../../engine/costs.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import { MOST_VARIABLES } from '../../generated/layouts.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import { type Block, type Changes, ROWS_AT_HAND } from '../matrix.ts';
import { storeMirrored } from './mirror.ts';
import { RowCache } from './row-cache.ts';
import { type RowSource, rowSource } from './row-source.ts';

/** The share of the memory left that one matrix may take. The rest is for its subsets. */
const SHARE = 0.8;
/** The least room for the rows of a large matrix. */
const FEWEST_ROWS = 64;

/** The rows of a larger matrix, and the place there of each point. */
export interface Superset {
  cache: RowCache;
  places: Uint32Array;
}

/** The one way to a row of a kernel matrix: it is cached, or gathered from a superset's row, or computed by the source. */
export class CachedRows extends RowCache implements Block {
  readonly valueBytes: 4 | 8;
  private readonly blocks: Blocks;
  private readonly rows: Uint32Array;
  private readonly supersets: Superset[];
  private readonly source: RowSource;
  private readonly mayMirror: boolean;
  // Lists for the passes.
  private readonly sources: Uint32Array;
  private readonly targets: Uint32Array;

  constructor(
    blocks: Blocks,
    arena: Arena,
    rows: Uint32Array,
    memory: number,
    supersets: Superset[],
    isBlock: boolean,
  ) {
    const { valueBytes, nanoseconds } = blocks;
    const fewest = isBlock && rows.length <= MOST_VARIABLES ? ROWS_AT_HAND : FEWEST_ROWS;
    super(arena, rows.length, padded(rows.length) * valueBytes, SHARE * memory, fewest);
    this.valueBytes = valueBytes;
    this.blocks = blocks;
    this.rows = rows;
    this.supersets = nanoseconds > VALUE_NS.gathered ? supersets : [];
    const isMostlyGathered = nanoseconds >= EXPENSIVE_NS && supersets.length > 0;
    this.source = rowSource(blocks, arena, rows, memory, isBlock && !isMostlyGathered);
    this.mayMirror = this.source.name === 'rows from blocks' && blocks.isSymmetric && nanoseconds >= EXPENSIVE_NS;
    this.sources = arena.array(Uint32Array, this.capacity);
    this.targets = arena.array(Uint32Array, this.capacity);
  }

  /** Whether enough rows fit to pay for storing them. */
  static hasRoom({ valueBytes }: Blocks, size: number, memory: number): boolean {
    return SHARE * memory > 4 * FEWEST_ROWS * size * valueBytes;
  }

  get readAhead(): number {
    if (this.source.name === 'rows from a packed matrix') return 1;
    return Math.min(READ_AHEAD, Math.ceil(STEP_NS / (this.rows.length * this.blocks.nanoseconds)));
  }

  load(points: ArrayLike<number>): void {
    this.fill(this.claim(points));
  }

  /** sums += K × changes, for every point. */
  *addProduct({ points, amounts, likely }: Changes, sums: Float64Array): Steps<void> {
    const { blocks, sources, addresses } = this;
    const { wasm, pool } = blocks;
    const size = this.rows.length;
    // Memory is read fastest in long runs.
    const grain = padded(Math.min(16384, Math.max(512, size / pool.threads)));
    // Rows are computed fastest many at a time, so a pause here comes less often than usual.
    const inAStep = Math.ceil((4 * STEP_NS * pool.threads) / (size * blocks.nanoseconds));
    const most = Math.min(inAStep, STREAMED_ROWS, this.capacity < size ? Math.ceil(this.capacity / 4) : size);
    for (let first = 0; first < points.length; first += most) {
      if (first > 0) yield;
      const batch = points.subarray(first, first + most);
      const missing = this.claim(batch);
      this.fill(missing);
      wasm.pickIds(addresses.byteOffset, batch.byteOffset, batch.length, sources.byteOffset);
      const args = [this.valueBytes, sources.byteOffset, batch.length, amounts.byteOffset + 8 * first, sums.byteOffset];
      const steps = blocks.sweep(wasm.multiplyStored, size, VALUE_NS.cached * batch.length, args, grain);
      yield* pool.traced('product from cached rows', batch.length * size, steps);
      // Rows come round in turn, so a full cache that evicted the oldest would never hit.
      // It keeps those, and makes room among the latest, beginning with those that are unlikely to change again.
      const isFull = (): boolean => this.capacity < size && this.count + most > this.capacity;
      for (let k = 0; k < batch.length && isFull(); k++) if (!likely?.[first + k]) this.evict(batch[k]);
      for (let k = 0; k < missing.length && isFull(); k++) this.evict(missing[k]);
    }
  }

  private fill(missing: number[]): void {
    const { sources, targets, source, rows } = this;
    const { trace } = this.blocks.pool;
    let points = missing;
    for (let k = 0; k < this.supersets.length; k++) points = this.gather(points, this.supersets[k]);
    if (points.length === 0) return;
    for (let k = 0; k < points.length; k++) {
      sources[k] = rows[points[k]];
      targets[k] = this.addresses[points[k]];
    }
    const mirrors = this.mayMirror && this.count - points.length > MIRRORED_FROM * rows.length;
    trace?.enter(mirrors ? 'rows from blocks, mirrored' : source.name, points.length * rows.length);
    if (mirrors) storeMirrored(this.blocks, rows, points, this.addresses);
    else source.store(sources, targets, points.length);
    trace?.leave();
  }

  /** Copies the rows that the superset has, and returns the other points. */
  private gather(points: number[], { cache, places }: Superset): number[] {
    const { sources, targets } = this;
    const { pool, wasm } = this.blocks;
    let count = 0;
    const others = points.filter((point) => {
      sources[count] = cache.addresses[places[point]];
      if (!sources[count]) return true;
      targets[count++] = this.addresses[point];
      return false;
    });
    if (count === 0) return others;
    const args = [this.valueBytes, sources.byteOffset, places.byteOffset, places.length, targets.byteOffset] as const;
    pool.trace?.enter('rows gathered from a superset', count * places.length);
    pool.run(wasm.gatherRows, count, 4, VALUE_NS.gathered * count * places.length, ...args);
    pool.trace?.leave();
    return others;
  }
}
