import type { Arena } from '../../engine/arena.ts';
import type { Pointer } from '../../engine/heap.ts';
import { type Exports, program } from '../../generated/dual.ts';
import type { Gram } from '../../kernels/gram.ts';
import { padded } from '../../kernels/rows.ts';
import type { DualProblem } from './problem.ts';

/** A dual problem, or a part of one with the other variables held still, and where its solver stands. */
export class State {
  readonly count: number;
  readonly groups: number;
  readonly point: Uint32Array;
  readonly linear: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  readonly beta: Float64Array;
  /** Kβ, for each point of `gram`. */
  readonly sums: Float64Array;
  gram: Gram;
  /** After `survey`, for each group: the greatest descent of a variable that can rise, and the least of one that can fall. */
  readonly extremes: Float64Array;
  /** After `survey`, the middle of each group's extremes. */
  readonly levels: number[];
  gap = Infinity;
  /** The `Variables` of assembly/dual/select.ts. */
  readonly pointer: Pointer;
  readonly wasm: Exports;
  private readonly window: Float64Array;
  private readonly list: Uint32Array;

  constructor(arena: Arena, gram: Gram, count: number, groups: number) {
    const numbers = (): Float64Array =>
      arena
        .array(Float64Array, count + 1)
        .fill(0, count)
        .subarray(0, count);
    this.count = count;
    this.groups = groups;
    this.gram = gram;
    this.wasm = gram.blocks.team.engine.load(program);
    this.point = arena
      .array(Uint32Array, count + 1)
      .fill(0, count)
      .subarray(0, count);
    this.linear = numbers();
    this.lower = numbers();
    this.upper = numbers();
    this.beta = numbers();
    this.sums = arena.zeros(Float64Array, padded(gram.rows.length));
    this.extremes = arena.array(Float64Array, 4);
    this.window = arena.array(Float64Array, 4);
    this.list = arena.array(Uint32Array, count);
    this.levels = groups === 1 ? [0] : [0, 0];
    const arrays = [this.point, this.linear, this.lower, this.upper, this.beta, this.sums].map(
      (array) => array.byteOffset,
    );
    const others = [arena.bytes(8 * count), arena.bytes(8 * count), this.extremes.byteOffset, this.window.byteOffset];
    this.pointer = arena.copy(Uint32Array, [count, groups, ...arrays, ...others]).byteOffset;
  }

  /** The problem at its start, with `sums` still 0. */
  static of(arena: Arena, gram: Gram, problem: DualProblem): State {
    const state = new State(arena, gram, problem.point.length, problem.totals.length);
    state.point.set(problem.point);
    state.linear.set(problem.linear);
    state.lower.set(problem.lower);
    state.upper.set(problem.upper);
    state.beta.set(problem.start);
    return state;
  }

  descent(v: number): number {
    return this.linear[v] - this.sums[this.point[v]];
  }

  groupOf(v: number): number {
    return this.groups === 2 && this.upper[v] <= 0 ? 1 : 0;
  }

  isFree(v: number): boolean {
    return this.beta[v] > this.lower[v] && this.beta[v] < this.upper[v];
  }

  /** Brings `extremes`, `levels` and `gap` up to date. */
  survey(): void {
    this.wasm.survey(this.pointer, Infinity);
    this.gap = 0;
    for (let group = 0; group < this.groups; group++) {
      const up = this.extremes[2 * group];
      const down = this.extremes[2 * group + 1];
      this.gap = Math.max(this.gap, up - down);
      // Where one side is empty, the other's end is the limit of the optimal interval.
      this.levels[group] = up === -Infinity ? (down === Infinity ? 0 : down) : down === Infinity ? up : (up + down) / 2;
    }
  }

  /**
   * The variables that are part of a violating pair, or would be if the descents were off by `slack`.
   * The list lasts until the next call.
   */
  candidates(slack = 0): Uint32Array {
    for (let group = 0; group < this.groups; group++) {
      // Where one side is empty, the window stays finite.
      const level = this.levels[group];
      this.window[2 * group] = Math.min(level, this.extremes[2 * group + 1]) - slack;
      this.window[2 * group + 1] = Math.max(level, this.extremes[2 * group]) + slack;
    }
    return this.list.subarray(0, this.wasm.listCandidates(this.pointer, this.list.byteOffset));
  }

  /** The problem in the given variables alone, with the places of its points in this one. */
  part(arena: Arena, members: Uint32Array): { part: State; points: Uint32Array } {
    const all = new Uint32Array(members.length);
    const places = new Uint32Array(members.length);
    let count = 0;
    for (let k = 0; k < members.length; k++) {
      const point = this.point[members[k]];
      if (count === 0 || all[count - 1] !== point) all[count++] = point;
      places[k] = count - 1;
    }
    const points = all.subarray(0, count);
    const part = new State(arena, this.gram.part(arena, points), members.length, this.groups);
    part.point.set(places);
    for (let k = 0; k < members.length; k++) {
      const v = members[k];
      part.linear[k] = this.linear[v];
      part.lower[k] = this.lower[v];
      part.upper[k] = this.upper[v];
      part.beta[k] = this.beta[v];
      part.sums[places[k]] = this.sums[this.point[v]];
    }
    return { part, points };
  }

  /** ½ βᵀKβ − linearᵀβ. */
  objective(): number {
    let total = 0;
    for (let v = 0; v < this.count; v++) total += this.beta[v] * (this.sums[this.point[v]] / 2 - this.linear[v]);
    return total;
  }

  /** Each point's coefficient: the sum of its variables. */
  pointCoefficients(): Float64Array {
    const coefficients = new Float64Array(this.gram.rows.length);
    for (let v = 0; v < this.count; v++) coefficients[this.point[v]] += this.beta[v];
    return coefficients;
  }
}
