import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { Lists } from '../../engine/memory/lists.ts';
import { program } from '../../generated/matrix.ts';
import type { Blocks } from '../evaluation/blocks.ts';
import type { Atlas } from './kd-tree.ts';

/** Points that share a box, as in assembly/kernels/setup.ts. */
const GROUP = 512;

/** Folds that leave out each term whose size is below `negligible`. */
export class Neighbourhood {
  private readonly atlas: Atlas;
  private readonly gamma: number;
  readonly negligible: number;

  constructor(atlas: Atlas, gamma: number, negligible: number) {
    this.atlas = atlas;
    this.gamma = gamma;
    this.negligible = negligible;
  }

  withNegligible(negligible: number): Neighbourhood {
    return new Neighbourhood(this.atlas, this.gamma, negligible);
  }

  /** The boxes around a list of points, which should be in the atlas's order. */
  enclose({ pool }: Blocks, arena: Arena, points: Uint32Array): Pointer {
    const wasm = pool.engine.load(program);
    const { coordinates, bytes } = this.atlas;
    const boxes = arena.bytes(Math.ceil(points.length / GROUP) * (1 + GROUP / 32) * 2 * bytes);
    pool.run(
      wasm.encloseGroups,
      points.length,
      4 * GROUP,
      points.length * bytes * 0.2,
      coordinates,
      bytes,
      points.byteOffset,
      boxes,
    );
    return boxes;
  }

  /** The squared distances up to which |c| exp(−γ d²) ≥ negligible. */
  private findReaches(coefficients: Float64Array, reaches: Float64Array): void {
    for (let r = 0; r < coefficients.length; r++)
      reaches[r] = Math.log(Math.abs(coefficients[r]) / this.negligible) / this.gamma;
  }

  /** As `Blocks.fold`. */
  *fold(
    blocks: Blocks,
    points: Uint32Array,
    boxes: Pointer,
    rows: Uint32Array,
    coefficients: Float64Array,
    sums: Float64Array,
  ): Steps<boolean> {
    const { coordinates, bytes } = this.atlas;
    const arena = blocks.pool.engine.arena();
    try {
      const most = Math.min(rows.length, 2048);
      const lists = arena.bytes(24 * (most + 1) * blocks.pool.threads);
      const reaches = arena.array(Float64Array, most);
      for (let top = 0; top < rows.length; top += most) {
        if (top > 0 && (yield)) return false;
        const count = Math.min(most, rows.length - top);

        this.findReaches(coefficients.subarray(top, top + count), reaches);
        const args = [
          blocks.setup,
          points.byteOffset,
          rows.byteOffset + 4 * top,
          count,
          coefficients.byteOffset + 8 * top,
          sums.byteOffset,
        ];
        args.push(reaches.byteOffset, coordinates, bytes, boxes, lists);
        if (
          !(yield* blocks.sweep(
            blocks.wasm.multiplyNearby,
            points.length,
            (count * blocks.nanoseconds) / 4,
            args,
            GROUP,
          ))
        )
          return false;
      }
      return true;
    } finally {
      arena.release();
    }
  }
}

/** sums[p] += Σ amounts[r] K(rows[r], pointRows[p]) for the points p in `some` alone, skipping what a neighbourhood allows. */
export function* foldSome(
  blocks: Blocks,
  neighbourhood: Neighbourhood | undefined,
  pointRows: Uint32Array,
  some: Uint32Array,
  rows: Uint32Array,
  amounts: Float64Array,
  sums: Float64Array,
): Steps<boolean> {
  const arena = blocks.pool.engine.arena();
  try {
    const lists = new Lists(blocks.pool, arena);
    const points = lists.pickIds(pointRows, some);
    const theirs = lists.pick(sums, some);
    const done = neighbourhood
      ? yield* neighbourhood.fold(blocks, points, neighbourhood.enclose(blocks, arena, points), rows, amounts, theirs)
      : yield* blocks.fold(points, rows, amounts, theirs);
    lists.put(sums, some, theirs);
    return done;
  } finally {
    arena.release();
  }
}
