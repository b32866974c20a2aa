import { sequence } from '../../data/features.ts';
import {
  ACTIVE_SET,
  EXPENSIVE_NS,
  FREE_SET,
  ROUGHLY,
  SAMPLE_SHARE,
  SHRINK_BELOW,
  SMALL_PROBLEM,
  WORKING_SET,
} from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { MOST_VARIABLES } from '../../generated/layouts.ts';
import type { State } from './state.ts';

/** Variables to solve for while the others are held still. */
export interface WorkingSet {
  /** The rule that chose them. */
  rule: 'all' | 'sample' | 'growth' | 'free set' | 'active set' | 'candidates' | 'neighbours' | 'worst violators';
  /** Rising, in the engine's memory, and their points. */
  members: Uint32Array;
  points: Uint32Array;
  /** The share of their gap that is good enough. With 0 they are solved to the end. */
  reduction: number;
  /** The share of what the totals still lack that they are to make up. All that they can, when absent. */
  share?: number;
  /** Whether they are all that should move for long, so that few such sets will follow. */
  isActiveSet?: boolean;
  /** Whether SMO is to take them all at once. */
  isSmall: boolean;
}

type Choice = Omit<WorkingSet, 'points' | 'isSmall'>;

/** Chooses one working set after another for a state that SMO cannot take whole. */
export class Selector {
  /** Memory that lasts until the next choice. */
  readonly scratch: Arena;
  private readonly arena: Arena;
  /** The biases that the last subproblem left, and the steps that it took for each variable. */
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

  constructor(state: State) {
    const arena = state.pool.engine.arena();
    this.arena = arena;
    this.scratch = state.pool.engine.arena();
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
  select(isStuck: boolean): WorkingSet {
    const { state, scratch } = this;
    const { trace } = state.pool;
    trace?.enter('select', state.count);
    scratch.release();
    const choice = this.choose(isStuck);
    const { rule, members } = choice;
    const isSmall = members.length <= SMALL_PROBLEM || rule === 'free set';
    const points = state.pointsOf(scratch, members, isSmall);
    trace?.count(`working set: ${rule}`, members.length);
    trace?.leave();
    return { ...choice, points, isSmall };
  }

  release(): void {
    this.arena.release();
    this.scratch.release();
  }

  private choose(isStuck: boolean): Choice {
    const { state } = this;
    // Few variables that share points get a point each.
    if (state.count <= SMALL_PROBLEM) return { rule: 'all', members: this.keep(sequence(state.count)), reduction: 0 };
    const { nanoseconds, isNarrow } = state.matrix.traits;
    const isCheap = nanoseconds < EXPENSIVE_NS && !isNarrow;
    const size = Math.min(WORKING_SET.most, Math.max(WORKING_SET.usual, Math.round(state.count / 16)));
    if (this.round++ === 0 && isCheap && state.summarise().size === 0) return this.sample();
    if (!state.isFeasible) return this.growth(size);
    const large = isStuck || isNarrow ? undefined : (this.freeSet(size, isCheap) ?? (isCheap && this.activeSet()));
    if (large) return large;
    const candidates = state.candidates();
    const local = WORKING_SET.neighbours + WORKING_SET.others;
    const share = isCheap || isNarrow ? SHRINK_BELOW.computed : SHRINK_BELOW.cached;
    if (candidates.length <= Math.max(size, local, share * state.count))
      return { rule: 'candidates', members: this.keep(candidates), reduction: 0 };
    if (isNarrow && !isStuck)
      return { ...this.withWorst(this.takeNeighbours(candidates), candidates, local), rule: 'neighbours' };
    // The first violators are as good as any other points, and an expensive row that is not needed is a loss.
    const fitting = Math.min(this.fitSize(size), isCheap ? Infinity : 64 * 2 ** this.round);
    return this.withWorst(this.takeRecent(fitting / 2), candidates, fitting);
  }

  /**
   * When the free variables no longer fit into a working set, its size follows how hard they pull on each other. If SMO
   * needs few steps, a small set converges as well and its matrix costs less. If it needs many, a large set saves rounds.
   */
  private fitSize(usual: number): number {
    if (!this.last || this.countFree() < usual) return usual;

    return this.last.effort < 1.2 ? WORKING_SET.least : this.last.effort > 2.5 ? WORKING_SET.most : usual;
  }

  /** An even sample, whose solution tells cheaply which variables matter. */
  private sample(): Choice {
    const { members, state } = this;
    const size = Math.floor(SAMPLE_SHARE * state.count);
    // The golden ratio avoids any period in the order of the rows.
    for (let k = 0; k < size; k++) members[k] = (k + ((k * 0.618034) % 1)) / SAMPLE_SHARE;
    return {
      rule: 'sample',
      members: members.subarray(0, size),
      reduction: ROUGHLY,
      share: SAMPLE_SHARE,
      isActiveSet: true,
    };
  }

  /** A working set with room to spare for what the totals lack. */
  private growth(least: number): Choice {
    const { state } = this;
    const lacking = state.shortfalls.reduce((sum, shortfall) => sum + Math.abs(shortfall), 0);
    const room = state.summarise().groups.reduce((sum, { roomUp, roomDown }) => sum + roomUp + roomDown, 0);
    // Two groups pull against each other, and need the rows that hold them back as well.
    const spare = state.groups === 2 ? 10 : 3;
    const wanted = Math.ceil((spare * state.count * lacking) / room);
    const size = Math.min(Math.max(least, wanted), Math.max(SMALL_PROBLEM, state.count >> 1));
    let reach = 0;
    for (let v = 0; v < state.count; v++) reach = Math.max(reach, this.slack(v, state.biases));
    const { members } = this.withWorst(this.takeRecent(size / 2), state.candidates(1.01 * reach), size);
    // A set that is smaller than it should be takes on less.
    const [share, isActiveSet] = [Math.min(1, (1.5 * size) / wanted), size > SMALL_PROBLEM];
    return { rule: 'growth', members, reduction: isActiveSet ? ROUGHLY / 10 : ROUGHLY, share, isActiveSet };
  }

  /**
   * Once few but the free variables still move, all of them together. Working sets that each hold only some would undo each
   * other's work, while SMO with momentum follows the valley.
   */
  private freeSet(usual: number, isCheap: boolean): Choice | undefined {
    const { state } = this;
    const free = this.countFree();
    if (free < usual / 4 || free > MOST_VARIABLES) return undefined;
    const biases = this.last?.biases ?? state.freeBiases();
    const moving = state.near(biases, 0).length;
    // An expensive matrix is worth gathering only once, at the end.
    const isReady = isCheap ? moving < 2 * free && moving > FREE_SET.leastShare * state.count : moving < 1.1 * free;
    if (!isReady || moving > MOST_VARIABLES) return undefined;
    const size = Math.min(MOST_VARIABLES, FREE_SET.growth * moving);
    let slack = state.gap / 2;
    while (slack > 0 && state.near(biases, slack).length > size) slack = slack > state.gap / 100 ? slack / 2 : 0;
    return { rule: 'free set', members: this.keep(state.near(biases, slack)), reduction: isCheap ? ROUGHLY : 0 };
  }

  /** The free variables and the violators, with those nearest to being one, if all that is not too many. */
  private activeSet(): Choice | undefined {
    const { state } = this;
    const biases = this.last?.biases ?? state.freeBiases();
    const moving = state.near(biases, 0).length;
    const least = Math.max(ACTIVE_SET.leastGrowth * moving, moving + 512);
    if (least > ACTIVE_SET.mostShare * state.count) return undefined;
    const size = Math.max(least, Math.min(ACTIVE_SET.mostGrowth * moving, ACTIVE_SET.usualShare * state.count));
    const slacks = new Float64Array(1024);
    const stride = state.count / slacks.length;
    for (let k = 0; k < slacks.length; k++) slacks[k] = this.slack(Math.floor(k * stride), biases);
    // Hardly any gradient will change by more than the gap.
    const reach = Math.min(state.gap, slacks.sort()[Math.floor(size / stride)]);
    const members = state.near(biases, Math.max(0, reach));
    if (members.length > 1.4 * ACTIVE_SET.mostShare * state.count) return undefined;
    // While violators outnumber the free variables, more will turn up outside the set.
    const reduction = moving > 2 * this.countFree() ? ROUGHLY / 2 : 0;
    return { rule: 'active set', members: this.keep(members), reduction, isActiveSet: true };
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
    from = Math.min(from, candidates.length - WORKING_SET.neighbours);
    this.cursor =
      from + WORKING_SET.neighbours === candidates.length ? 0 : candidates[from + (3 * WORKING_SET.neighbours) / 4];
    this.recent.set(candidates.subarray(from, from + WORKING_SET.neighbours));
    return WORKING_SET.neighbours;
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
    const lists = [candidates.byteOffset, candidates.length, taken.byteOffset, round, this.buckets, this.work] as const;
    this.recentCount = kept + state.wasm.pickWorst(state.pointer, ...lists, size - kept, recent.byteOffset + 4 * kept);
    return {
      rule: 'worst violators',
      members: this.keep(recent.slice(0, this.recentCount).sort()),
      reduction: ROUGHLY,
    };
  }

  private keep(variables: ArrayLike<number>): Uint32Array {
    this.members.set(variables);
    return this.members.subarray(0, variables.length);
  }
}
