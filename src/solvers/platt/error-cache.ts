import { finishSteps, type Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { State } from '../dual/state.ts';

/** Kernel values between two yields, when many rows are folded into the sums. */
const NANOSECONDS_A_STEP = 10e6;

/**
 * Platt's error cache. It keeps gradients g = y − Kβ, which do not depend on the threshold: the error is E = b − g.
 * Those of the non-bound variables follow every step. The others are read from the state's sums, which learn of the
 * steps only in `catchUp`.
 */
export class ErrorCache {
  /** The non-bound variables are the first `count` of these. */
  readonly members: Int32Array;
  count = 0;
  /** The members with the least and the greatest gradient. */
  least = -1;
  greatest = -1;
  private readonly state: State;
  private readonly arena: Arena;
  private readonly points: Int32Array;
  private readonly gradients: Float64Array;
  /** Each variable's place among the members, or −1. */
  private readonly places: Int32Array;
  /** What each point's coefficient has changed by, unknown to the sums, and the points where it has. */
  private readonly owed: Float64Array;
  private readonly owing: number[] = [];
  private readonly isOwing: Uint8Array;
  private readonly foldedRows: Uint32Array;
  private readonly foldedAmounts: Float64Array;
  /** The engine's memory, in which `row` gives positions. */
  memory = new Float64Array(0);

  constructor(arena: Arena, state: State) {
    this.state = state;
    this.arena = arena;
    this.members = new Int32Array(state.count);
    this.points = new Int32Array(state.count);
    this.gradients = new Float64Array(state.count);
    this.places = new Int32Array(state.count);
    this.owed = new Float64Array(state.gram.rows.length);
    this.isOwing = new Uint8Array(state.gram.rows.length);
    this.foldedRows = arena.array(Uint32Array, 4);
    this.foldedAmounts = arena.array(Float64Array, 4);
  }

  get isBehind(): boolean {
    return this.owing.length > 0;
  }

  /** Right for a non-bound variable always, and for the others when the sums have caught up. */
  gradient(v: number): number {
    return this.places[v] < 0 ? this.state.gradient(v) : this.gradients[this.places[v]];
  }

  /** Where the variable's row of the kernel matrix starts in `memory`. `alongside` keeps the last one valid. */
  row(v: number, alongside = false): number {
    return this.rowOfPoint(this.state.point[v], alongside) / 8;
  }

  /** Fills the cache afresh from sums that have caught up. */
  refill(): void {
    this.count = 0;
    this.places.fill(-1);
    for (let v = 0; v < this.state.count; v++) this.enrol(v, this.state.gradient(v));
    this.update(0, 0, 0);
  }

  /** Sets a variable, whose gradient before the step is given. */
  assign(v: number, beta: number, gradient: number): void {
    const point = this.state.point[v];
    this.owed[point] += beta - this.state.beta[v];
    if (!this.isOwing[point]) this.owing.push(point);
    this.isOwing[point] = 1;
    this.state.beta[v] = beta;
    this.enrol(v, gradient);
  }

  /** After one variable rose by `step` and another fell by it: g −= step × (the first's row − the second's). */
  update(rising: number, falling: number, step: number): void {
    const { memory, points, gradients, count } = this;
    let low = Infinity;
    let high = -Infinity;
    let least = 0;
    let greatest = 0;
    for (let k = 0; k < count; k++) {
      if (step !== 0) gradients[k] -= step * (memory[rising + points[k]] - memory[falling + points[k]]);
      const gradient = gradients[k];
      if (gradient < low) {
        low = gradient;
        least = k;
      }
      if (gradient > high) {
        high = gradient;
        greatest = k;
      }
    }
    this.least = this.members[least];
    this.greatest = this.members[greatest];
  }

  /** Folds the steps so far into every point's sum. It is finished even when time is up. */
  *catchUp(): Steps<void> {
    const { owing, owed, foldedRows, foldedAmounts } = this;
    const { sums, gram } = this.state;
    const { nanoseconds } = gram.blocks;
    for (let spent = 0; owing.length > 0; spent += 4 * nanoseconds * owed.length) {
      if (spent > NANOSECONDS_A_STEP) {
        spent = 0;
        yield;
      }
      const count = Math.min(4, owing.length);
      for (let k = 0; k < count; k++) {
        const point = owing.pop() as number;
        foldedRows[k] = this.rowOfPoint(point, k > 0);
        foldedAmounts[k] = owed[point];
        owed[point] = this.isOwing[point] = 0;
      }
      gram.wasm.multiplyStored(
        0,
        0,
        owed.length,
        0,
        8,
        foldedRows.byteOffset,
        count,
        foldedAmounts.byteOffset,
        sums.byteOffset,
      );
    }
  }

  private rowOfPoint(point: number, alongside: boolean): number {
    const address = finishSteps(this.state.gram.row(point, alongside));
    const end = address / 8 + this.owed.length;
    if (end > this.memory.length) this.memory = this.arena.view(Float64Array, 0, end);
    return address;
  }

  /** Makes the variable a member if it is non-bound, and removes it if not. */
  private enrol(v: number, gradient: number): void {
    const place = this.places[v];
    if (this.state.isFree(v) === place >= 0) return;
    if (place < 0) {
      this.put(this.count++, v, gradient);
    } else {
      this.count--;
      this.put(place, this.members[this.count], this.gradients[this.count]);
      this.places[v] = -1;
    }
  }

  private put(place: number, v: number, gradient: number): void {
    this.members[place] = v;
    this.points[place] = this.state.point[v];
    this.gradients[place] = gradient;
    this.places[v] = place;
  }
}
