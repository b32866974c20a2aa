import { finishSteps } from '../../core/steps.ts';
import { LONG_SPARSE_ROW, PACKED_BYTES } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import { PackedMatrix } from '../evaluation/packed-matrix.ts';
import { InvertedIndex } from './inverted-index.ts';

/** Computes whole rows of the kernel matrix of a list of points. Every source gives the same bits. */
export interface RowSource {
  readonly name: 'rows from blocks' | 'rows from a packed matrix' | 'rows from an inverted index';
  /** Writes the values of the first `count` packed rows in the list at the addresses in `targets`. */
  store(rows: Uint32Array, targets: Uint32Array, count: number): void;
}

/** `singly` says that rows will be wanted one at a time, which only a packed matrix does at full speed. */
export function rowSource(
  blocks: Blocks,
  arena: Arena,
  points: Uint32Array,
  memory: number,
  singly: boolean,
): RowSource {
  const { storage, average, common } = blocks.format.rows;
  if (common) return new InvertedIndex(arena, blocks, points);
  // The panels of long sparse rows are slow to fill, which a packed matrix does once.
  const gains = singly || (storage === 'sparse' && average > LONG_SPARSE_ROW);
  if (!gains || !PackedMatrix.suits(blocks, points.length, Math.min(PACKED_BYTES, memory / 8)))
    return {
      name: 'rows from blocks',
      store: (rows, targets, count) => finishSteps(blocks.store(points, rows.subarray(0, count), targets)),
    };
  const packed = new PackedMatrix(arena, blocks, points);
  return {
    name: 'rows from a packed matrix',
    store: (rows, targets, count) => packed.store(blocks, rows, targets, count),
  };
}
