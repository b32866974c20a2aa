// Kernel rows of long sparse rows, such as texts' words: see assembly/matrix/inverted.ts.

import { COMMON_FEATURE, LONG_SPARSE_ROW } from '../../engine/costs.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program } from '../../generated/matrix.ts';
import { Blocks } from '../evaluation/blocks.ts';
import { PackedMatrix } from '../evaluation/packed-matrix.ts';
import type { Kernel } from '../kernel.ts';
import type { Format, Rows } from '../rows.ts';

/** With this many common features for each that a row has, their packed matrix is no larger than the float64 rows. */
const MOST_COMMON = 3;

/** The same float32 rows, made ready for an index if they are long and sparse enough to gain by one. */
export function withIndexOrder(pool: ThreadPool, arena: Arena, kernel: Kernel, format: Format): Format {
  const { rows } = format;
  const { storage, lane, count, words, average } = rows;
  const isWide = average > LONG_SPARSE_ROW && words > 16 * average;
  if (storage !== 'sparse' || lane !== 'float32' || kernel.type === 'laplacian' || !isWide) return format;
  const wasm = pool.engine.load(program);
  const numbers = arena.zeros(Uint32Array, words);
  wasm.countFeatures(rows.starts, count, numbers.byteOffset);
  const { features, entries } = renumber(numbers, count, average);
  const [wholes, heads] = [Math.round(count * average), entries].map((size) => {
    const starts = arena.array(Uint32Array, count + 1);
    starts[0] = arena.bytes(8 * size);
    return starts.byteOffset;
  });
  const norms = arena.bytes(4 * count);
  // In order, on this thread. Short calls let the optimised code take over.
  pool.run(wasm.putCommonFirst, count, 256, 0, rows.starts, numbers.byteOffset, 4 * features, wholes, heads, norms);
  const common = { ...rows, starts: heads, words: features, average: entries / count };
  return { ...format, rows: { ...rows, starts: wholes, norms, common } };
}

/** Replaces each feature's count of rows by its new number, the common ones first. Says how many they are. */
function renumber(counts: Uint32Array, rows: number, average: number): { features: number; entries: number } {
  const frequent = counts.filter((count) => count > COMMON_FEATURE * rows).sort();
  const limit = frequent[frequent.length - Math.ceil(MOST_COMMON * average)] ?? COMMON_FEATURE * rows;
  const common = frequent.filter((count) => count > limit);
  for (let k = 0, nextCommon = 0, nextRare = common.length; k < counts.length; k++)
    counts[k] = counts[k] > limit ? nextCommon++ : nextRare++;
  return { features: common.length, entries: common.reduce((sum, count) => sum + count, 0) };
}

/** A list of points, as a packed matrix of their common features and a list of points for each rare one. */
export class InvertedIndex {
  readonly name = 'rows from an inverted index';
  private readonly blocks: Blocks;
  /** The products of the common features. */
  private readonly products: Blocks;
  private readonly packed: PackedMatrix;
  private readonly lanes: number;
  private readonly tables: [heads: Pointer, records: Pointer, lists: Pointer, norms: Pointer];

  constructor(arena: Arena, blocks: Blocks, points: Uint32Array) {
    const { pool, wasm, setup, format } = blocks;
    const common = format.rows.common as Rows;
    this.blocks = blocks;
    this.products = new Blocks(pool, arena, { type: 'linear' }, { ...format, rows: common });
    this.packed = new PackedMatrix(arena, this.products, points);
    this.lanes = padded(points.length);
    const records = arena.zeros(Uint32Array, 2 * format.rows.words).byteOffset;
    const source = [setup, common.starts, points.byteOffset, points.length, records] as const;
    const lists = arena.bytes(wasm.planIndex(...source, format.rows.words));
    const norms = arena.zeros(Float32Array, this.lanes).byteOffset;
    wasm.fillIndex(...source, lists, norms);
    this.tables = [common.starts, records, lists, norms];
  }

  /** Writes the values of the first `count` listed rows at their targets. */
  store(rows: Uint32Array, targets: Uint32Array, count: number): void {
    const { lanes, products } = this;
    const { pool, wasm, setup } = this.blocks;
    this.packed.store(products, rows, targets, count);
    const args = [setup, ...this.tables, lanes, rows.byteOffset, targets.byteOffset] as const;
    pool.run(wasm.finishFromIndex, count, 1, count * lanes * products.nanoseconds, ...args);
  }
}
