import type { Arena } from '../../engine/arena.ts';
import { SMALL_GRAM } from '../../kernels/gram.ts';
import { freeLevels } from './optimality.ts';
import type { State } from './state.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
/** A part pays when it has no more than this share of the variables. */
export const SHRINK_BELOW = E('SHRINK', 0.4);
const TIERMAX = E('TIERMAX', 0.5);
const TIER = E('TIER', 2.5);
const TIERREDUCE = E('TIERREDUCE', 0.05);
const SEED = E('SEEDDIV', 8);
const SEEDREDUCE = E('SEEDREDUCE', 0.1);
const COSTLY = E('COSTLY', 10);
const QMAX = E('QMAX', 2048);
const QMIN = E('QMIN', 1024);
const QDIV = E('QDIV', 16);
const KEEP = E('KEEP', 0.5);
const INNER = E('INNER', 0.1);
const LOCALQ = E('LOCALQ', 1024);
const LOCALINNER = E('LOCALINNER', 0.1);
/** With a narrow kernel, one round in this many takes the worst violators, and the others take neighbours. */
const GLOBAL_EVERY = E('LOCAL', 1000);

/** Variables to solve for while the others are held still. */
export interface Choice {
  /** Rising. */
  members: Uint32Array;
  /** The share of their gap that is good enough, since the rest will move them again. With 0 they are solved to the end. */
  reduction: number;
  /** A gap that is good enough in any case. */
  enough?: number;
  /** The share of what the totals still lack that they are to make up. All that they can, when absent. */
  share?: number;
  /** Whether they are all that may move for long, so that few such parts will follow. */
  isTier?: boolean;
}

/** Chooses one part after another of a state that is too large to solve directly. */
export class Selection {
  /** Each group's descent at its free variables, as the last part left it. */
  levels?: number[];
  private readonly state: State;
  private readonly chosen: Uint32Array;
  private readonly taken: Int32Array;
  private readonly buckets: number;
  private readonly work: number;
  private size = 0;
  private round = 0;
  private cursor = 0;

  constructor(arena: Arena, state: State) {
    this.state = state;
    this.chosen = arena.array(Uint32Array, state.count);
    this.taken = arena.zeros(Int32Array, state.count);
    this.buckets = arena.bytes(4 * state.count);
    this.work = arena.bytes(16384);
  }

  next(wantsWorst: boolean): Choice {
    const { state } = this;
    const { blocks, neighbourhood } = state.gram;
    const isCheap = blocks.nanoseconds < COSTLY && !neighbourhood;
    let size = Math.min(QMAX, Math.max(QMIN, 32 * Math.round(state.count / QDIV / 32)));
    if (this.round > E('BIGAFTER', 1e9)) size = E('BIG', 4096);
    if (this.round++ === 0 && isCheap && state.beta.every((beta) => beta === 0)) return this.sample();
    if (!state.isFeasible)
      return {
        members: this.worst(state.everything(), Math.max(size, 3 * state.variablesLacking())),
        reduction: INNER,
      };
    const tier = isCheap && !wantsWorst ? this.tier() : undefined;
    if (tier) return tier;
    const candidates = state.candidates();
    if (
      candidates.length <= size ||
      (candidates.length < SHRINK_BELOW * state.count && (isCheap || neighbourhood || this.round > E('LATE', 0)))
    ) {
      return { members: candidates.slice(), reduction: 0 };
    }
    if (neighbourhood && !wantsWorst && this.round % GLOBAL_EVERY !== 0) {
      return {
        members: this.neighbours(candidates, LOCALQ),
        reduction: LOCALINNER,
        enough: E('ENOUGH', 0.1) * state.gap,
      };
    }
    return { members: this.worst(candidates, size), reduction: INNER };
  }

  /** An even sample, whose solution tells cheaply which variables matter. */
  private sample(): Choice {
    const { count } = this.state;
    const size = Math.ceil(count / SEED);
    // The golden ratio avoids any period in the order of the rows.
    const members = Uint32Array.from({ length: size }, (_, k) =>
      Math.floor(((k + ((k * 0.618034) % 1)) * count) / size),
    );
    return {
      members: members.filter((v, k) => k === 0 || v > members[k - 1]),
      reduction: SEEDREDUCE,
      share: size / count,
      isTier: true,
    };
  }

  /** The free variables and the violators, with more than as many again of those nearest to being one, if that is few. */
  private tier(): Choice | undefined {
    const { state } = this;
    const levels = this.levels ?? freeLevels(state);
    const core = state.near(levels, 0).length;
    const size = Math.max(TIER * core, core + 512);
    if (size > TIERMAX * state.count) return undefined;
    const stride = state.count / 1024;
    const slacks = Float64Array.from({ length: 1024 }, (_, k) => state.slack(Math.floor(k * stride), levels)).sort();
    const slack = Math.max(0, slacks[Math.floor(size / stride)]);
    const members = state.near(levels, slack).slice();
    if (members.length > (TIERMAX + 0.2) * state.count) return undefined;
    let free = 0;
    for (const v of members) free += +state.isFree(v);
    return { members, isTier: true, reduction: core > E('FINAL', 2) * free ? TIERREDUCE : 0 };
  }

  /** Neighbours in the tree's order pull on each other most, so overlapping runs of them sweep the problem. */
  private neighbours(candidates: Uint32Array, size: number): Uint32Array {
    let from = 0;
    for (let span = 2 ** 30; span >= 1; span /= 2) {
      if (from + span <= candidates.length && candidates[from + span - 1] < this.cursor) from += span;
    }
    from = Math.max(0, Math.min(from, candidates.length - size));
    this.cursor = from + size >= candidates.length ? 0 : candidates[from + (size * 3) / 4];
    this.size = 0;
    const run = candidates.subarray(from, from + size);
    const { state, chosen, taken, round } = this;
    chosen.set(run);
    for (const v of run) taken[v] = round;
    const more =
      E('MIX', 128) &&
      state.wasm.pickWorst(
        state.pointer,
        candidates.byteOffset,
        candidates.length,
        taken.byteOffset,
        round,
        this.buckets,
        this.work,
        E('MIX', 128),
        chosen.byteOffset + 4 * run.length,
      );
    return chosen.slice(0, run.length + more).sort();
  }

  /** The latest variables that are still free, which prevents zigzag, and then the worst violators. */
  private worst(candidates: Uint32Array, size: number): Uint32Array {
    const { state, chosen, taken, round } = this;
    size = Math.min(size, Math.max(SMALL_GRAM, Math.floor(state.count / 2)));
    let free = 0;
    for (let k = 0; k < this.size; k++) if (state.isFree(chosen[k])) chosen[free++] = chosen[k];
    const kept = Math.min(free, Math.floor(KEEP * size));
    chosen.copyWithin(0, free - kept, free);
    for (let k = 0; k < kept; k++) taken[chosen[k]] = round;
    const { byteOffset, length } = candidates;
    const rest = chosen.byteOffset + 4 * kept;
    this.size =
      kept +
      state.wasm.pickWorst(
        state.pointer,
        byteOffset,
        length,
        taken.byteOffset,
        round,
        this.buckets,
        this.work,
        size - kept,
        rest,
      );
    return chosen.slice(0, this.size).sort();
  }
}
