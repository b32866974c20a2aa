import type { Arena } from '../../engine/arena.ts';
import type { Pointer } from '../../engine/heap.ts';
import { type Exports, program } from '../../generated/dual.ts';
import { type Changes, type Gram, SMALL_GRAM } from '../../kernels/gram.ts';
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
  /** What each group's sum lacks of its total. */
  readonly shortfalls: number[];
  /** The `Variables` of assembly/dual/select.ts. */
  readonly pointer: Pointer;
  readonly wasm: Exports;
  private readonly window: Float64Array;
  private readonly list: Uint32Array;
  /** A shortfall up to this size counts as none. */
  private readonly rounding: number;
  private ownPoints?: boolean;

  constructor(arena: Arena, gram: Gram, count: number, groups: number, rounding: number) {
    const numbers = (): Float64Array =>
      arena
        .array(Float64Array, count + 1)
        .fill(0, count)
        .subarray(0, count);
    this.count = count;
    this.groups = groups;
    this.rounding = rounding;
    this.shortfalls = groups === 1 ? [0] : [0, 0];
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
    const { start, totals } = problem;
    let size = Math.abs(totals[0]);
    for (let v = 0; v < start.length; v++) size += Math.abs(start[v]);
    const state = new State(arena, gram, start.length, totals.length, 1e-12 * size);
    state.point.set(problem.point);
    state.linear.set(problem.linear);
    state.lower.set(problem.lower);
    state.upper.set(problem.upper);
    state.beta.set(start);
    for (let v = 0; v < start.length; v++) if (start[v] !== 0) state.shortfalls[state.groupOf(v)] -= start[v];
    for (const [group, total] of totals.entries()) state.makeUp(group, -total);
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
   * This list and the next two last until the next call of any.
   */
  candidates(slack = 0): Uint32Array {
    for (let group = 0; group < this.groups; group++) {
      // Where one side is empty, the window stays finite.
      const level = this.levels[group];
      this.window[2 * group] = Math.min(level, this.extremes[2 * group + 1]) - slack;
      this.window[2 * group + 1] = Math.max(level, this.extremes[2 * group]) + slack;
    }
    return this.listWindow();
  }

  /** The variables whose `slack` at these levels is at most the given one. They include the worst pair. */
  near(levels: number[], slack: number): Uint32Array {
    for (let group = 0; group < this.groups; group++) {
      this.window[2 * group] = Math.min(levels[group], this.extremes[2 * group]) - slack;
      this.window[2 * group + 1] = Math.max(levels[group], this.extremes[2 * group + 1]) + slack;
    }
    return this.listWindow();
  }

  /** All variables, in a window that is no wider than they need. */
  everything(): Uint32Array {
    let reach = 0;
    for (let v = 0; v < this.count; v++) reach = Math.max(reach, this.slack(v, this.levels));
    return this.candidates(1.01 * reach);
  }

  /** How far a variable's descent is from making it move, if its group's free variables have that level. */
  slack(v: number, levels: number[]): number {
    const excess = this.descent(v) - levels[this.groupOf(v)];
    return this.isFree(v) ? 0 : this.beta[v] < this.upper[v] ? -excess : excess;
  }

  /** For each point, the least slack of its variables: 0 if one of them is not 0, and Infinity if it has none. */
  pointSlacks(levels: number[]): Float64Array {
    const slacks = new Float64Array(this.gram.rows.length).fill(Infinity);
    for (let v = 0; v < this.count; v++) {
      const slack = this.beta[v] === 0 ? this.slack(v, levels) : 0;
      if (slack < slacks[this.point[v]]) slacks[this.point[v]] = slack;
    }
    return slacks;
  }

  /** Whether the groups have their totals. */
  get isFeasible(): boolean {
    return this.shortfalls[0] === 0 && !this.shortfalls[1];
  }

  /** Whether variable v is the only one of point v, for every point. */
  get hasOwnPoints(): boolean {
    this.ownPoints ??= this.count === this.gram.rows.length && this.point.every((point, v) => point === v);
    return this.ownPoints;
  }

  /** Notes that a group's sum has moved towards its total. */
  makeUp(group: number, amount: number): void {
    const left = this.shortfalls[group] - amount;
    this.shortfalls[group] = Math.abs(left) <= this.rounding ? 0 : left;
  }

  /** About how many variables must go from one bound to the other to make up the totals. */
  variablesLacking(): number {
    let width = 0;
    for (let v = 0; v < this.count; v++) width += this.upper[v] - this.lower[v];
    return Math.ceil((this.count * (Math.abs(this.shortfalls[0]) + Math.abs(this.shortfalls[1] ?? 0))) / width);
  }

  /**
   * The problem in the given variables alone, with the place of each of its points in this one. A small part gets a point
   * for each variable. It takes on `share` of the shortfalls, as far as it has room to spare.
   */
  part(arena: Arena, members: Uint32Array, share = 1): { part: State; points: Uint32Array } {
    const all = new Uint32Array(members.length);
    const places = new Uint32Array(members.length);
    const mayShare = members.length > SMALL_GRAM;
    let count = 0;
    for (let k = 0; k < members.length; k++) {
      const point = this.point[members[k]];
      if (!(mayShare && count > 0 && all[count - 1] === point)) all[count++] = point;
      places[k] = count - 1;
    }
    const points = all.subarray(0, count);
    const part = new State(arena, this.gram.part(arena, points), members.length, this.groups, this.rounding);
    part.point.set(places);
    for (let k = 0; k < members.length; k++) {
      const v = members[k];
      part.linear[k] = this.linear[v];
      part.lower[k] = this.lower[v];
      part.upper[k] = this.upper[v];
      part.beta[k] = this.beta[v];
      part.sums[places[k]] = this.sums[this.point[v]];
    }
    for (const [group, shortfall] of this.shortfalls.entries()) {
      if (shortfall === 0) continue;
      const room = part.room(group, shortfall);
      // A part filled to the brim has no choice left, so it takes half, unless the whole is as full.
      const usable =
        members.length === this.count
          ? Infinity
          : Math.max(0.5, Math.abs(shortfall) / this.room(group, shortfall)) * room;
      part.shortfalls[group] = Math.sign(shortfall) * Math.min(share * Math.abs(shortfall), room > 0 ? usable : 0);
      this.makeUp(group, part.shortfalls[group]);
    }
    return { part, points };
  }

  /** Takes over a part's variables, and what it did not make up. */
  adopt(part: State, members: Uint32Array): Changes {
    for (const [group, shortfall] of part.shortfalls.entries()) this.shortfalls[group] += shortfall;
    return this.assign(part.beta, members);
  }

  /** Gives the members, or else all variables, their new values, and lists the changes by point. The sums do not follow. */
  assign(values: Float64Array, members?: Uint32Array): Changes {
    const most = members ? members.length : this.count;
    const points = new Uint32Array(most);
    const amounts = new Float64Array(most);
    const likely = new Uint8Array(most);
    let count = 0;
    for (let k = 0; k < most; k++) {
      const v = members ? members[k] : k;
      const amount = values[k] - this.beta[v];
      if (amount === 0) continue;
      this.beta[v] = values[k];
      if (count === 0 || points[count - 1] !== this.point[v]) points[count++] = this.point[v];
      amounts[count - 1] += amount;
      likely[count - 1] = +this.isFree(v);
      if (amounts[count - 1] === 0) count--;
    }
    return { count, points, amounts, likely };
  }

  /** How far a group's sum can move in the direction of `sign`. */
  private room(group: number, sign: number): number {
    const ends = sign > 0 ? this.upper : this.lower;
    let room = 0;
    for (let v = 0; v < this.count; v++) if (this.groupOf(v) === group) room += Math.abs(ends[v] - this.beta[v]);
    return room;
  }

  private listWindow(): Uint32Array {
    return this.list.subarray(0, this.wasm.listCandidates(this.pointer, this.list.byteOffset));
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
