import type { Steps } from '../../core/steps.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { AUDIT_TOTALS, TERMS } from '../../generated/layouts.ts';
import type { Coefficients } from '../job.ts';
import type { Design, Workspace } from './design.ts';

/** A loss whose slope, as a share of the cost, is clamp(slack / softness, 0, top). */
export interface Shape {
  softness: number;
  top: number;
}

export const HINGE: Shape = { softness: 0, top: 1 };
export const SQUARED_HINGE: Shape = { softness: 0.5, top: Infinity };

/** Terms to a call. Even, and short enough for the engine to swap in optimised code. */
export const TERM_CHUNK = 4096;

/**
 * A loss as a sum of one-sided terms. A term of positive cost wants its row's decision value at or above its target,
 * and one of negative cost at or below; its slack is the shortfall. A classified row is one term, and a regression row
 * is two neighbours, one for each wall of the tube. The term's dual coefficient is cost × share.
 */
export class Terms {
  readonly count: number;
  readonly rows: Int32Array;
  readonly costs: Float64Array;
  readonly targets: Float64Array;
  /** target − decision value. */
  readonly residuals: Float64Array;
  readonly shares: Float64Array;
  /** Scratch: a number for each term, and a list of rows or terms. */
  readonly moves: Float64Array;
  readonly list: Int32Array;
  /** Whether the loss was curved here when a Hessian was last formed. */
  readonly curved: Uint8Array;
  /** Whether the term has been near the curved part in this round. */
  readonly watched: Uint8Array;
  /** Scratch for a pass's sums: as many numbers for each chunk as an audit has. */
  readonly partials: Float64Array;
  /** The `Terms` of assembly/linear/terms.ts. */
  readonly pointer: Pointer;
  private readonly workspace: Workspace;

  constructor(count: number, workspace: Workspace) {
    const { arena } = workspace;
    this.workspace = workspace;
    this.count = count;
    this.rows = arena.zeros(Int32Array, count);
    this.costs = arena.zeros(Float64Array, count);
    this.targets = arena.zeros(Float64Array, count);
    this.residuals = arena.zeros(Float64Array, count);
    this.shares = arena.zeros(Float64Array, count);
    this.moves = arena.zeros(Float64Array, count);
    this.list = arena.array(Int32Array, count);
    this.curved = arena.array(Uint8Array, count);
    this.watched = arena.array(Uint8Array, count);
    this.partials = arena.array(Float64Array, (AUDIT_TOTALS.bytes / 8) * Math.ceil(count / TERM_CHUNK));
    this.pointer = writeStruct(arena, TERMS, this);
  }

  /** A copy of the terms whose positions are the first `count` of `list`. */
  copyListed(count: number, workspace: Workspace): Terms {
    const part = new Terms(count, workspace);
    workspace.wasm.copyListed(this.pointer, part.pointer);
    return part;
  }

  /** Terms spread over all, at uneven steps so as to follow no period in the data, whose costs stand for all. */
  sample(count: number, workspace: Workspace): Terms {
    const part = new Terms(count, workspace);
    workspace.wasm.copySample(this.pointer, part.pointer);
    return part;
  }

  /** Computes the residuals afresh. */
  *locate(design: Design, weights: Float64Array): Steps<void> {
    yield* design.multiply(this.rows, weights, this.moves);
    const { pool, wasm } = this.workspace;
    pool.run(wasm.setResiduals, this.count, TERM_CHUNK, this.count, this.pointer);
  }

  /** Adds `constant` to each residual, and `perShare` × share towards its term's side. */
  shiftResiduals(constant: number, perShare = 0): void {
    const { pool, wasm } = this.workspace;
    pool.run(wasm.shiftResiduals, this.count, TERM_CHUNK, this.count, this.pointer, constant, perShare);
  }

  /**
   * Takes `length` × `moves` from the residuals, and sets the shares by them.
   * Gives the rows whose coefficients changed, and leaves how much each fell in `moves`.
   */
  advance({ softness, top }: Shape, length: number): Int32Array {
    const stiffness = Math.min(1 / softness, Number.MAX_VALUE);
    let listed = 0;
    for (let from = 0; from < this.count; from += TERM_CHUNK) {
      const to = Math.min(this.count, from + TERM_CHUNK);
      listed = this.workspace.wasm.advance(this.pointer, from, to, length, stiffness, top, listed);
    }
    return this.list.subarray(0, listed);
  }

  /**
   * Finds the terms whose loss is curved, within a fixed sample of the given rate, and updates `flags` to mark them.
   * The rows that entered are then at the front of `list`, and those that left at its back.
   */
  findCurved({ top }: Shape, rate = 1, flags?: Uint8Array): { entered: number; left: number; curved: number } {
    const counts = new Int32Array(this.partials.buffer, this.partials.byteOffset, 3).fill(0);
    for (let from = 0; from < this.count; from += TERM_CHUNK) {
      const to = Math.min(this.count, from + TERM_CHUNK);
      this.workspace.wasm.listCurved(this.pointer, from, to, top, rate, flags?.byteOffset ?? 0, counts.byteOffset);
    }
    return { entered: counts[0], left: counts[1], curved: counts[2] };
  }

  /** The rows of the terms whose loss is curved and the sizes of their costs, in the scratch arrays. */
  allCurved(shape: Shape): { rows: Int32Array; weights: Float64Array } {
    const { curved } = this.findCurved(shape);
    return { rows: this.list.subarray(0, curved), weights: this.moves.subarray(0, curved) };
  }

  /** The nearest shares to an earlier solution's coefficients. */
  setShares({ rows, values }: Coefficients, top: number): void {
    for (let term = 0, at = 0; term < this.count; term++) {
      while (at < rows.length && rows[at] < this.rows[term]) at++;
      if (rows[at] === this.rows[term]) this.shares[term] = Math.min(top, Math.max(0, values[at] / this.costs[term]));
    }
  }

  /** The rows that have a coefficient, and their coefficients, in the scratch arrays. */
  coefficients(): Coefficients {
    const count = this.workspace.wasm.listCoefficients(this.pointer);
    return { rows: this.list.subarray(0, count), values: this.moves.subarray(0, count) };
  }

  /** sum += Σ coefficient × row. */
  addCoefficients(design: Design, sum: Float64Array): Steps<void> {
    const { rows, values } = this.coefficients();
    return design.accumulate(rows, values, sum);
  }
}
