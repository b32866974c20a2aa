import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { BOXES_IN_GROUP, GROUP } from '../../generated/layouts.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import type { KdTree } from './kd-tree.ts';

const ROWS_IN_A_PASS = 2048;

/**
 * Products with a narrow RBF kernel that skip the rows that are far from a whole box of points:
 * assembly/matrix/nearby.ts.
 */
export class Neighbourhood {
  private readonly blocks: Blocks;
  private readonly tree: KdTree;
  private readonly gamma: number;

  constructor(blocks: Blocks, tree: KdTree, gamma: number) {
    this.blocks = blocks;
    this.tree = tree;
    this.gamma = gamma;
  }

  /** The boxes around a list of points, which are small if it is in the tree's order. */
  enclose(arena: Arena, points: Uint32Array): Pointer {
    const { pool, wasm } = this.blocks;
    const { coordinates, bytes } = this.tree;
    const count = points.length;
    const boxes = arena.bytes(Math.ceil(count / GROUP) * BOXES_IN_GROUP * 2 * bytes);
    pool.run(wasm.encloseGroups, count, 4 * GROUP, count * bytes * 0.2, coordinates, bytes, points.byteOffset, boxes);
    return boxes;
  }

  /** As `Blocks.addProduct`, less terms below `negligible`. */
  *addProduct(
    points: Uint32Array,
    boxes: Pointer,
    rows: Uint32Array,
    amounts: Float64Array,
    sums: Float64Array,
    negligible: number,
  ): Steps<void> {
    const { blocks, tree } = this;
    const { pool, wasm, setup } = blocks;
    const arena = pool.engine.arena();
    try {
      const most = Math.min(rows.length, ROWS_IN_A_PASS);
      const lists = arena.bytes(24 * (most + 1) * pool.threads);
      const reaches = arena.array(Float64Array, most);
      for (let top = 0; top < rows.length; top += most) {
        if (top > 0) yield;
        const count = Math.min(most, rows.length - top);
        this.findReaches(amounts.subarray(top, top + count), negligible, reaches);
        const args = [setup, points.byteOffset, rows.byteOffset + 4 * top, count, amounts.byteOffset + 8 * top];
        args.push(sums.byteOffset, reaches.byteOffset, tree.coordinates, tree.bytes, boxes, lists);
        const steps = blocks.sweep(wasm.multiplyNearby, points.length, (count * blocks.nanoseconds) / 4, args, GROUP);
        yield* pool.traced('product over neighbours', count * points.length, steps);
      }
    } finally {
      arena.release();
    }
  }

  /** The squared distances up to which |amount| exp(−γ d²) ≥ negligible. */
  private findReaches(amounts: Float64Array, negligible: number, reaches: Float64Array): void {
    for (let r = 0; r < amounts.length; r++) reaches[r] = Math.log(Math.abs(amounts[r]) / negligible) / this.gamma;
  }
}
