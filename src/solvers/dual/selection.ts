import type { Arena } from '../../engine/arena.ts';
import type { State } from './state.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
export const LARGEST_SET = 2048;
/** This many candidates are solved as one working set. */
export const WHOLE = E('WHOLE', 256);
const QMAX = E('QMAX', 512);
const QMIN = E('QMIN', 64);
const QDIV = E('QDIV', 16);
const KEEP = E('KEEP', 0.5);
const LOCALQ = E('LOCALQ', 1024);
/** With a narrow kernel, one round in this many takes the worst violators, and the others take neighbours. */
const GLOBAL_EVERY = E('LOCAL', 10);

/** Chooses one working set after another from a state's candidates. */
export class Selection {
  private readonly state: State;
  private readonly chosen: Uint32Array;
  private readonly taken: Int32Array;
  private readonly buckets: number;
  private readonly work: number;
  private size = 0;
  private round = 0;
  private cursor = 0;
  /** Raised while the solver crawls. */
  growth = 1;

  constructor(arena: Arena, state: State) {
    this.state = state;
    this.chosen = arena.array(Uint32Array, LARGEST_SET);
    this.taken = arena.zeros(Int32Array, state.count);
    this.buckets = arena.bytes(4 * state.count);
    this.work = arena.bytes(16384);
  }

  next(candidates: Uint32Array, wantsWorst: boolean): Uint32Array {
    this.round++;
    const narrow = this.state.gram.neighbourhood !== undefined;
    const size = Math.min(E('QTOP',1024), this.growth * Math.min(QMAX, Math.max(QMIN, 32 * Math.round(this.state.count / QDIV / 32))),
    );
    if (candidates.length <= Math.max(size, narrow ? LOCALQ : WHOLE)) return this.take(candidates);
    if (narrow && !wantsWorst && this.round % GLOBAL_EVERY !== 0) return this.neighbours(candidates, LOCALQ);
    return this.worst(candidates, size);
  }

  private take(variables: Uint32Array): Uint32Array {
    this.chosen.set(variables);
    this.size = variables.length;
    return this.chosen.subarray(0, this.size);
  }

  /** Neighbours in the tree's order pull on each other most, so overlapping runs of them sweep the problem. */
  private neighbours(candidates: Uint32Array, size: number): Uint32Array {
    let from = 0;
    for (let span = 2 ** 30; span >= 1; span /= 2) {
      if (from + span <= candidates.length && candidates[from + span - 1] < this.cursor) from += span;
    }
    from = Math.min(from, candidates.length - size);
    this.cursor = from + size >= candidates.length ? 0 : candidates[from + (size * 3) / 4];
    return this.take(candidates.subarray(from, from + size));
  }

  /** The latest variables that are still free, which prevents zigzag, and then the worst violators. */
  private worst(candidates: Uint32Array, size: number): Uint32Array {
    const { state, chosen, taken, round } = this;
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
    return chosen.subarray(0, this.size);
  }
}
