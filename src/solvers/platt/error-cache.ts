import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Block, Changes } from '../../kernels/matrix.ts';
import type { State } from '../dual/state.ts';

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
  private readonly block: Block;
  private readonly changes: Required<Changes>;
  private lastPoint = 0;
  /** The engine's memory, in which `row` gives positions. */
  memory = new Float64Array(0);

  constructor(arena: Arena, state: State, block: Block) {
    const { size } = state.matrix;
    this.block = block;
    this.state = state;
    this.arena = arena;
    this.members = new Int32Array(state.count);
    this.points = new Int32Array(state.count);
    this.gradients = new Float64Array(state.count);
    this.places = new Int32Array(state.count);
    this.owed = new Float64Array(size);
    this.isOwing = new Uint8Array(size);
    const [points, amounts] = [arena.array(Uint32Array, size), arena.array(Float64Array, size)];
    this.changes = { points, amounts, likely: new Uint8Array(size).fill(1) };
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
    const point = this.state.point[v];
    this.block.load(alongside ? [this.lastPoint, point] : [point]);
    this.lastPoint = alongside ? this.lastPoint : point;
    const start = this.block.addresses[point] / 8;
    const end = start + this.owed.length;
    if (end > this.memory.length) this.memory = this.arena.view(Float64Array, 0, end);
    return start;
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

  /** Adds the steps so far to every point's sum. It is finished even when time is up. */
  catchUp(): Steps<void> {
    const { owing, owed, changes } = this;
    const points = changes.points.subarray(0, owing.length);
    for (const [k, point] of owing.sort((a, b) => a - b).entries()) {
      points[k] = point;
      changes.amounts[k] = owed[point];
      owed[point] = this.isOwing[point] = 0;
    }
    owing.length = 0;
    return this.state.matrix.addProduct({ ...changes, points }, this.state.sums);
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
