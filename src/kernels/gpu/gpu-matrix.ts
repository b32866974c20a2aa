import type { Steps } from '../../core/steps.ts';
import { VALUE_NS } from '../../engine/costs.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import { Lists } from '../../engine/memory/lists.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/matrix.ts';
import type { Block, Changes, KernelMatrix, ProductOptions, Traits } from '../matrix.ts';
import { GpuFailure } from './adapter.ts';
import type { GpuBlocks } from './blocks.ts';
import { addFixedSums } from './fixed-point.ts';
import type { GpuRows } from './rows.ts';

/** What a matrix has in common with its subsets. */
export interface GpuValues {
  pool: ThreadPool;
  blocks: GpuBlocks;
  stored: GpuRows;
  traits: Traits;
  /** Shared by the whole job. Once the GPU has failed, it is asked for nothing more. */
  outcome: { failure?: GpuFailure };
}

/** Blocks and products from the GPU. The same matrix on the CPU gives the rest, and takes over if the GPU fails. */
export class GpuMatrix implements KernelMatrix {
  readonly size: number;
  readonly traits: Traits;
  private readonly values: GpuValues;
  private readonly onCpu: KernelMatrix;
  private readonly arena: Arena;
  /** Each point's row on the GPU. */
  private readonly rows: Uint32Array;
  private whole?: Block;

  /** The matrix owns `onCpu`, and the arena, in which `rows` lies. */
  constructor(values: GpuValues, onCpu: KernelMatrix, arena: Arena, rows: Uint32Array) {
    this.size = rows.length;
    this.traits = values.traits;
    this.values = values;
    this.onCpu = onCpu;
    this.arena = arena;
    this.rows = rows;
  }

  diagonal(): Steps<Float64Array> {
    return this.onCpu.diagonal();
  }

  norms(points: Uint32Array): Float64Array {
    return this.onCpu.norms(points);
  }

  subset(points: Uint32Array): KernelMatrix {
    const { engine } = this.values.pool;
    const arena = engine.arena();
    const rows = new Lists(engine, arena).pickIds(this.rows, points);
    return new GpuMatrix(this.values, this.onCpu.subset(points), arena, rows);
  }

  *block(): Steps<Block> {
    if (!this.whole) yield* this.onGpu('block on the GPU', this.size ** 2, this.storeWhole());
    return this.whole ?? (yield* this.onCpu.block());
  }

  *addProduct(changes: Changes, sums: Float64Array, { targets }: ProductOptions = {}): Steps<void> {
    const count = changes.points.length * (targets ?? this.rows).length;
    if (count === 0) return;
    if (this.whole && !targets) return this.multiplyWhole(this.whole, changes, sums);
    if (yield* this.onGpu('product on the GPU', count, this.multiply(changes, sums, targets))) return;
    yield* this.onCpu.addProduct(changes, sums, { targets });
  }

  release(): void {
    this.onCpu.release();
    this.arena.release();
  }

  /** Says whether the steps were done. If not, they have changed nothing. */
  private *onGpu(name: string, items: number, steps: Steps<void>): Steps<boolean> {
    const { pool, outcome } = this.values;
    try {
      if (!outcome.failure) yield* pool.traced(name, items, steps);
    } catch (error) {
      if (!(error instanceof GpuFailure)) throw error;
      outcome.failure = error;
    }
    return !outcome.failure;
  }

  private *storeWhole(): Steps<void> {
    const { size, arena, values } = this;
    // Room for the reader after each row, which also makes it an odd number of cache lines.
    const stride = padded(size) + 16;
    const block = arena.array(Float32Array, size * stride);
    yield* values.blocks.store({ of: values.stored, list: this.rows }, block, stride);
    const addresses = arena.array(Uint32Array, size);
    for (let row = 0; row < size; row++) addresses[row] = block.byteOffset + 4 * stride * row;
    this.whole = { valueBytes: 4, addresses, capacity: size, readAhead: 1, load: () => {} };
  }

  private *multiply({ points, amounts }: Changes, sums: Float64Array, targets?: Uint32Array): Steps<void> {
    const { pool, blocks, stored, traits } = this.values;
    const arena = pool.engine.arena();
    try {
      const lists = new Lists(pool.engine, arena);
      const changed = { of: stored, list: lists.pickIds(this.rows, points) };
      const wanted = { of: stored, list: targets ? lists.pickIds(this.rows, targets) : this.rows };
      addFixedSums(yield* blocks.multiply(wanted, changed, amounts, traits.largest), sums, targets);
    } finally {
      arena.release();
    }
  }

  private multiplyWhole({ addresses }: Block, { points, amounts }: Changes, sums: Float64Array): void {
    const { pool } = this.values;
    const arena = pool.engine.arena();
    const sources = new Lists(pool.engine, arena).pickIds(addresses, points).byteOffset;
    const [pass, cost] = [pool.engine.load(program).multiplyStored, VALUE_NS.cached * this.size * points.length];
    pool.trace?.enter('product from cached rows', this.size * points.length);
    pool.run(pass, this.size, 512, cost, 0, 4, sources, points.length, amounts.byteOffset, sums.byteOffset);
    pool.trace?.leave();
    arena.release();
  }
}
