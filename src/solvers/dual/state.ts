import { SMALL_PROBLEM } from '../../engine/costs.ts';
import { type Arena, padded } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { type Exports, program } from '../../generated/dual.ts';
import { GROUP_SUMMARY, MOVE_TOTALS, VARIABLES } from '../../generated/layouts.ts';
import type { Changes, KernelMatrix } from '../../kernels/matrix.ts';
import type { DualProblem } from './problem.ts';

export interface Summary {
  /** ½ βᵀKβ − linearᵀβ. */
  objective: number;
  /** ‖β‖². */
  size: number;
  groups: { sum: number; free: number; freeGradients: number; roomUp: number; roomDown: number }[];
}

export interface Moves extends Changes {
  /** How many variables moved, by how much ‖β‖² rose, and ‖Δβ‖². */
  moved: number;
  growth: number;
  squaredChange: number;
}

/** A dual problem, or a subproblem with the other variables held still, and where its solver stands. */
export class State {
  readonly count: number;
  readonly groups: number;
  readonly point: Uint32Array;
  readonly linear: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  readonly beta: Float64Array;
  /** Kβ, for each point of the matrix. */
  readonly sums: Float64Array;
  matrix: KernelMatrix;
  readonly pool: ThreadPool;
  /** What each group's sum lacks of its total. */
  readonly shortfalls: number[];
  /**
   * After `findExtremes`, for each group: the greatest gradient of a variable that can rise, and the least of one that
   * can fall.
   */
  readonly extremes: Float64Array;
  /** After `findExtremes`, the middle of each group's extremes. */
  readonly biases: number[];
  gap = Infinity;
  /** Whether SMO can take it whole: it has few variables, and variable v is the only one of point v. */
  isSmall = false;
  /** The `Variables` of assembly/dual/variables.ts. */
  readonly pointer: Pointer;
  readonly wasm: Exports;
  /** A shortfall up to this size counts as none. */
  private rounding = 0;
  private readonly window: Float64Array;
  private readonly totals: Float64Array;
  private readonly list: Uint32Array;
  private readonly changes: Required<Changes>;
  private readonly arena: Arena;
  private slacks?: Float64Array;

  private constructor(pool: ThreadPool, arena: Arena, matrix: KernelMatrix, count: number, groups: number) {
    // The passes read one more variable, which is fixed at 0.
    const numbers = (): Float64Array =>
      arena
        .array(Float64Array, count + 1)
        .fill(0, count)
        .subarray(0, count);
    this.count = count;
    this.groups = groups;
    this.matrix = matrix;
    this.pool = pool;
    this.arena = arena;
    this.wasm = pool.engine.load(program);
    this.point = arena
      .array(Uint32Array, count + 1)
      .fill(0, count)
      .subarray(0, count);
    this.linear = numbers();
    this.lower = numbers();
    this.upper = numbers();
    this.beta = numbers();
    this.sums = arena.zeros(Float64Array, padded(matrix.size));
    this.shortfalls = groups === 1 ? [0] : [0, 0];
    this.biases = [...this.shortfalls];
    this.extremes = arena.array(Float64Array, 4);
    this.window = arena.array(Float64Array, 4);
    this.totals = arena.array(Float64Array, GROUP_SUMMARY.bytes / 8);
    this.list = arena.array(Uint32Array, count);
    this.changes = {
      points: arena.array(Uint32Array, count),
      amounts: arena.array(Float64Array, count),
      likely: arena.array(Uint8Array, count),
    };
    const { point, linear, lower, upper, beta, sums, extremes, window } = this;
    const [rising, falling] = [arena.bytes(8 * count), arena.bytes(8 * count)];
    const fields = { count, groups, point, linear, lower, upper, beta, sums, rising, falling, extremes, window };
    this.pointer = writeStruct(arena, VARIABLES, fields);
  }

  /** The problem at its start, with `sums` still 0. */
  static of(pool: ThreadPool, arena: Arena, matrix: KernelMatrix, problem: DualProblem): State {
    const { start, totals } = problem;
    const state = new State(pool, arena, matrix, start.length, totals.length);
    state.point.set(problem.point);
    state.linear.set(problem.linear);
    state.lower.set(problem.lower);
    state.upper.set(problem.upper);
    state.beta.set(start);
    state.isSmall = problem.hasOwnPoints && state.count <= SMALL_PROBLEM;
    const { size, groups } = state.summarise();
    state.rounding = 1e-12 * (Math.abs(totals[0]) + Math.sqrt(size * start.length));
    for (const [group, total] of totals.entries()) state.makeUp(group, groups[group].sum - total);
    return state;
  }

  gradient(v: number): number {
    return this.linear[v] - this.sums[this.point[v]];
  }

  groupOf(v: number): number {
    return this.groups === 2 && this.upper[v] <= 0 ? 1 : 0;
  }

  isFree(v: number): boolean {
    return this.beta[v] > this.lower[v] && this.beta[v] < this.upper[v];
  }

  /** Whether the groups have their totals. */
  get isFeasible(): boolean {
    return this.shortfalls[0] === 0 && !this.shortfalls[1];
  }

  /** Notes that a group's sum has moved towards its total. */
  makeUp(group: number, amount: number): void {
    const left = this.shortfalls[group] - amount;
    this.shortfalls[group] = Math.abs(left) <= this.rounding ? 0 : left;
  }

  /** Brings `extremes`, `biases` and `gap` up to date. */
  findExtremes(): void {
    this.wasm.findExtremes(this.pointer, Infinity);
    this.gap = 0;
    for (let group = 0; group < this.groups; group++) {
      const up = this.extremes[2 * group];
      const down = this.extremes[2 * group + 1];
      this.gap = Math.max(this.gap, up - down);
      // Where one side is empty, the other's end is the limit of the optimal interval.
      this.biases[group] = up === -Infinity ? (down === Infinity ? 0 : down) : down === Infinity ? up : (up + down) / 2;
    }
  }

  summarise(): Summary {
    const { totals } = this;
    const field = GROUP_SUMMARY.doubles;
    const summary: Summary = { objective: 0, size: 0, groups: [] };
    for (let group = 0; group < this.groups; group++) {
      this.wasm.summarise(this.pointer, group, totals.byteOffset);
      summary.objective += totals[field.objective];
      summary.size += totals[field.size];
      const [sum, free, freeGradients] = [totals[field.sum], totals[field.free], totals[field.freeGradients]];
      summary.groups.push({ sum, free, freeGradients, roomUp: totals[field.roomUp], roomDown: totals[field.roomDown] });
    }
    return summary;
  }

  /** Each group's mean gradient over its free variables or, where it has none, the middle of the optimal interval. */
  freeBiases(): number[] {
    return this.summarise().groups.map(({ free, freeGradients }, group) =>
      free > 0 ? freeGradients / free : this.biases[group],
    );
  }

  primalObjective(bias: number): number {
    return this.wasm.primalObjective(this.pointer, bias);
  }

  /** Each point's coefficient: the sum of its variables. */
  pointCoefficients(arena: Arena): Float64Array {
    const coefficients = arena.zeros(Float64Array, this.matrix.size);
    this.wasm.sumByPoint(this.pointer, coefficients.byteOffset);
    return coefficients;
  }

  /** How far each point's sum is from mattering at these biases: 0 if it has a coefficient, Infinity if no variable. */
  pointSlacks(biases: number[]): Float64Array {
    this.slacks ??= this.arena.array(Float64Array, this.matrix.size);
    this.wasm.lowerSlacks(this.pointer, biases[0], biases[this.groups - 1], this.slacks.fill(Infinity).byteOffset);
    return this.slacks;
  }

  /**
   * The variables that are part of a violating pair, or would be if the gradients were off by `slack`.
   * The list lasts until the next call of this or of `near`.
   */
  candidates(slack = 0): Uint32Array {
    const { biases, extremes } = this;
    // Where one side is empty, the bias keeps the window finite.
    return this.listWindow(
      (group) => [Math.min(biases[group], extremes[2 * group + 1]), Math.max(biases[group], extremes[2 * group])],
      slack,
    );
  }

  /** The variables that are free, or within `slack` of having to move at these biases. They include the worst pair. */
  near(biases: number[], slack: number): Uint32Array {
    const { extremes } = this;
    return this.listWindow(
      (group) => [Math.min(biases[group], extremes[2 * group]), Math.max(biases[group], extremes[2 * group + 1])],
      slack,
    );
  }

  /** The members' points. For SMO they have one each, and otherwise those of one point share it. */
  pointsOf(arena: Arena, members: Uint32Array, isSmall: boolean): Uint32Array {
    const points = arena.array(Uint32Array, members.length);
    const count = this.wasm.listPoints(this.pointer, members.byteOffset, members.length, +!isSmall, points.byteOffset);
    return points.subarray(0, count);
  }

  /** The problem in the members alone, on the matrix of their points. */
  restrict(
    arena: Arena,
    { members, isSmall }: { members: Uint32Array; isSmall: boolean },
    matrix: KernelMatrix,
  ): State {
    const subproblem = new State(this.pool, arena, matrix, members.length, this.groups);
    this.wasm.copyToSubproblem(this.pointer, members.byteOffset, +!isSmall, subproblem.pointer);
    subproblem.rounding = this.rounding;
    subproblem.isSmall = isSmall;
    return subproblem;
  }

  /** Takes over a subproblem's variables, and what it did not make up. */
  adopt(subproblem: State, members: Uint32Array): Moves {
    for (const [group, shortfall] of subproblem.shortfalls.entries()) this.makeUp(group, -shortfall);
    return this.assign(subproblem.beta, members);
  }

  /**
   * Gives the members, or else all variables, their new values. The sums do not follow. The lists last until the next
   * call.
   */
  assign(values: Float64Array, members?: Uint32Array): Moves {
    const { totals } = this;
    const { points, amounts, likely } = this.changes;
    const found = this.wasm.assign(
      this.pointer,
      members?.byteOffset ?? 0,
      members?.length ?? this.count,
      values.byteOffset,
      points.byteOffset,
      amounts.byteOffset,
      likely.byteOffset,
      totals.byteOffset,
    );
    const field = MOVE_TOTALS.doubles;
    const [moved, growth, squaredChange] = [totals[field.moved], totals[field.growth], totals[field.squaredChange]];
    return { points: points.subarray(0, found), amounts, likely, moved, growth, squaredChange };
  }

  private listWindow(windowOf: (group: number) => [number, number], slack: number): Uint32Array {
    for (let group = 0; group < this.groups; group++) {
      const [least, greatest] = windowOf(group);
      this.window[2 * group] = least - slack;
      this.window[2 * group + 1] = greatest + slack;
    }
    return this.list.subarray(0, this.wasm.listCandidates(this.pointer, this.list.byteOffset));
  }
}
