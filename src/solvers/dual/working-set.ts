import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { SMALL_GRAM } from '../../kernels/cpu/cpu-matrix.ts';
import { MOST_DIRECT } from './smo.ts';

import type { State } from './state.ts';

/** The candidates are solved on their own when they are no more than this share of the variables. */
export const SHRINK_BELOW = 0.5;
/** Where rows are cached, their subproblem must be smaller to pay for its copy of them. */
const SHRINK_CACHED_BELOW = 0.25;
/** Kernel values more expensive than this are worth caching at first use, and then working sets compute the fewest. */
const COSTLY_NS = 10;
/** A subproblem is solved until its gap is this share of the first, when the other variables will move it again. */
const ROUGHLY = 0.1;
const SAMPLE_SHARE = 1 / 8;
/** A tier needs this many variables for each that is free or violating, within this share of all. */
const TIER_GROWTH = 2.5;
const TIER_SHARE = 0.5;
/** Where there is room it takes up to this many, since each violator that it misses costs a pass over all points. */
const AMPLE_GROWTH = 8;
const AMPLE_SHARE = 0.42;
/** A core has up to this many variables for each that is free or violating. If those are fewer than this share, a tier is cheaper. */
const CORE_GROWTH = 1.2;
const CORE_SHARE = 0.2;
/** With a narrow kernel, a working set is a run of neighbours and a few of the worst violators anywhere. */
const NEIGHBOURS = 1024;
const STRANGERS = 128;

/** Variables to solve for while the others are held still. */
export interface Choice {
  /** Rising, in the engine's memory. */
  members: Uint32Array;
  /** The share of their gap that is good enough. With 0 they are solved to the end. */
  reduction: number;
  /** The share of what the totals still lack that they are to make up. All that they can, when absent. */
  share?: number;
  /** Whether they are all that should move for long, so that few such parts will follow. */
  isTier?: boolean;
  /** Whether SMO is to take them all at once, however many they are. */
  isSmall?: boolean;
}

/** Chooses one subproblem after another of a state that is too large to solve directly. */
export class Selection {
  /** Each group's gradient at its free variables, as the last subproblem left it, and the steps that it took for each variable. */
  private last?: { biases: number[]; effort: number };
  private readonly state: State;
  private readonly members: Uint32Array;
  /** The last working set, oldest first. */
  private readonly recent: Uint32Array;
  private recentCount = 0;
  /** For each variable, the last round that took it. */
  private readonly taken: Int32Array;
  private readonly buckets: Pointer;
  private readonly work: Pointer;
  private round = 0;
  private cursor = 0;

  constructor(arena: Arena, state: State) {
    this.state = state;
    this.members = arena.array(Uint32Array, state.count);
    this.recent = arena.array(Uint32Array, state.count);
    this.taken = arena.zeros(Int32Array, state.count);
    this.buckets = arena.bytes(4 * state.count);
    this.work = arena.bytes(16384);
  }

  learnFrom(subproblem: State, steps: number): void {
    this.last = { biases: subproblem.biases, effort: steps / subproblem.count };
  }

  /** `isStuck` asks for the worst violators, which are sure to move. */
  next(isStuck: boolean): Choice {
    const { state } = this;
    const { blocks, neighbourhood } = state.gram;
    const isCheap = blocks.nanoseconds < COSTLY_NS && !neighbourhood;
    const size = Math.min(SMALL_GRAM / 2, Math.max(SMALL_GRAM / 4, Math.round(state.count / 16)));
    if (this.round++ === 0 && isCheap && state.summarise().size === 0) return this.sample();
    if (!state.isFeasible) return this.growth(size);
    const core = isStuck || neighbourhood ? undefined : this.core(size, isCheap);
    if (core) return core;
    const tier = isCheap && !isStuck ? this.tier() : undefined;
    if (tier) return tier;
    const candidates = state.candidates();
    const isCached = !isCheap && !neighbourhood;
    const share = isCached ? SHRINK_CACHED_BELOW : SHRINK_BELOW;
    if (candidates.length <= Math.max(size, NEIGHBOURS + STRANGERS, share * state.count))
      return { members: this.keep(candidates), reduction: 0 };
    if (neighbourhood && !isStuck)
      return this.withWorst(this.takeNeighbours(candidates), candidates, NEIGHBOURS + STRANGERS);
    // The first violators are as good as any other points, and a expensive row that is not needed is a loss.
    const fitting = Math.min(this.fitSize(size), isCheap ? Infinity : 64 * 2 ** this.round);
    return this.withWorst(this.takeRecent(fitting / 2), candidates, fitting);
  }

  /**
   * When the free variables no longer fit into a working set, its size follows how hard they pull on each other. If SMO
   * needs few steps, a small set converges as well and its matrix costs less. If it needs many, a large set saves rounds.
   */
  private fitSize(usual: number): number {
    if (!this.last || this.countFree() < usual) return usual;

    return this.last.effort < 1.2 ? SMALL_GRAM / 8 : this.last.effort > 2.5 ? SMALL_GRAM / 2 : usual;
  }

  /** An even sample, whose solution tells cheaply which variables matter. */
  private sample(): Choice {
    const { members, state } = this;
    const size = Math.floor(SAMPLE_SHARE * state.count);
    // The golden ratio avoids any period in the order of the rows.
    for (let k = 0; k < size; k++) members[k] = (k + ((k * 0.618034) % 1)) / SAMPLE_SHARE;
    return { members: members.subarray(0, size), reduction: ROUGHLY, share: SAMPLE_SHARE, isTier: true };
  }

  /** A working set with room to spare for what the totals lack. */
  private growth(least: number): Choice {
    const { state } = this;
    const lacking = state.shortfalls.reduce((sum, shortfall) => sum + Math.abs(shortfall), 0);
    const room = state.summarise().groups.reduce((sum, { roomUp, roomDown }) => sum + roomUp + roomDown, 0);
    // Two groups pull against each other, and need the rows that hold them back as well.
    const spare = state.groups === 2 ? 10 : 3;
    const wanted = Math.ceil((spare * state.count * lacking) / room);
    const size = Math.min(Math.max(least, wanted), Math.max(SMALL_GRAM, state.count >> 1));
    let reach = 0;
    for (let v = 0; v < state.count; v++) reach = Math.max(reach, this.slack(v, state.biases));
    const choice = this.withWorst(this.takeRecent(size / 2), state.candidates(1.01 * reach), size);
    // A set that is smaller than it should be takes on less.
    choice.share = Math.min(1, (1.5 * size) / wanted);
    return size > SMALL_GRAM ? { ...choice, reduction: ROUGHLY / 10, isTier: true } : choice;
  }

  /**
   * Once few but the free variables still move, all of them together. Working sets that each hold only some would undo each
   * other's work, while SMO with momentum follows the valley.
   */
  private core(usual: number, isCheap: boolean): Choice | undefined {
    const { state } = this;
    const free = this.countFree();
    const most = Math.min(MOST_DIRECT, Math.max(SMALL_GRAM, state.gram.roomForPart));
    if (free < usual / 4 || free > most) return undefined;
    const biases = this.last?.biases ?? state.freeBiases();
    const moving = state.near(biases, 0).length;
    // A expensive matrix is worth gathering only once, at the end.
    const isReady = isCheap ? moving < 2 * free && moving > CORE_SHARE * state.count : moving < 1.1 * free;
    if (!isReady || moving > most) return undefined;
    const size = Math.min(most, CORE_GROWTH * moving);
    let slack = state.gap / 2;
    while (slack > 0 && state.near(biases, slack).length > size) slack = slack > state.gap / 100 ? slack / 2 : 0;
    return { members: this.keep(state.near(biases, slack)), reduction: isCheap ? ROUGHLY : 0, isSmall: true };
  }

  /** The free variables and the violators, with those nearest to being one, if all that is not too many. */
  private tier(): Choice | undefined {
    const { state } = this;
    const biases = this.last?.biases ?? state.freeBiases();
    const core = state.near(biases, 0).length;
    const least = Math.max(TIER_GROWTH * core, core + 512);
    if (least > TIER_SHARE * state.count) return undefined;
    const size = Math.max(least, Math.min(AMPLE_GROWTH * core, AMPLE_SHARE * state.count));
    const slacks = new Float64Array(1024);
    const stride = state.count / slacks.length;
    for (let k = 0; k < slacks.length; k++) slacks[k] = this.slack(Math.floor(k * stride), biases);
    // Hardly any gradient will change by more than the gap.
    const reach = Math.min(state.gap, slacks.sort()[Math.floor(size / stride)]);
    const members = state.near(biases, Math.max(0, reach));
    if (members.length > 1.4 * TIER_SHARE * state.count) return undefined;
    // While violators outnumber the free variables, more will turn up outside the tier.
    return { members: this.keep(members), reduction: core > 2 * this.countFree() ? ROUGHLY / 2 : 0, isTier: true };
  }

  private countFree(): number {
    return this.state.summarise().groups.reduce((sum, group) => sum + group.free, 0);
  }

  /** How far a variable's gradient is from making it move, if its group's free variables have that bias. */
  private slack(v: number, biases: number[]): number {
    const { state } = this;
    const excess = state.gradient(v) - biases[state.groupOf(v)];
    return state.isFree(v) ? 0 : state.beta[v] < state.upper[v] ? -excess : excess;
  }

  /** Neighbours in the tree's order pull on each other most, so overlapping runs of them sweep the problem. */
  private takeNeighbours(candidates: Uint32Array): number {
    let from = 0;
    for (let span = 2 ** 30; span >= 1; span /= 2) {
      if (from + span <= candidates.length && candidates[from + span - 1] < this.cursor) from += span;
    }
    from = Math.min(from, candidates.length - NEIGHBOURS);
    this.cursor = from + NEIGHBOURS === candidates.length ? 0 : candidates[from + (3 * NEIGHBOURS) / 4];
    this.recent.set(candidates.subarray(from, from + NEIGHBOURS));
    return NEIGHBOURS;
  }

  /** The latest members that are still free, which keeps the solver from zigzagging. */
  private takeRecent(most: number): number {
    const { state, recent } = this;
    let free = 0;
    for (let k = 0; k < this.recentCount; k++) if (state.isFree(recent[k])) recent[free++] = recent[k];
    const kept = Math.min(free, Math.floor(most));
    recent.copyWithin(0, free - kept, free);
    return kept;
  }

  /** Fills the working set up with the worst of the candidates. */
  private withWorst(kept: number, candidates: Uint32Array, size: number): Choice {
    const { state, recent, taken, round } = this;
    for (let k = 0; k < kept; k++) taken[recent[k]] = round;
    const rest = recent.byteOffset + 4 * kept;
    this.recentCount =
      kept +
      state.wasm.pickWorst(
        state.pointer,
        candidates.byteOffset,
        candidates.length,
        taken.byteOffset,
        round,
        this.buckets,
        this.work,
        size - kept,
        rest,
      );
    return { members: this.keep(recent.slice(0, this.recentCount).sort()), reduction: ROUGHLY };
  }

  private keep(variables: Uint32Array): Uint32Array {
    this.members.set(variables);
    return this.members.subarray(0, variables.length);
  }
}
