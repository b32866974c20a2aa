import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { type Gram, ROWS_AT_HAND } from '../../kernels/cpu/cpu-matrix.ts';
import type { State } from './state.ts';

/** The `WorkingSet` of assembly/dual/working-set.ts, with its arrays. */
const SET_BYTES = 128 + 11 * 66048;

/** The most variables that it has room for. */
export const MOST_DIRECT = 8192;

/** One call returns after about this much SMO and Newton. */
const CALL_NS = 15e6;

/** SMO on all the variables of a small state, with Newton steps where it crawls. Rows are computed as they are needed. */
export class DirectSolver {
  /** The variables after `optimise`. */
  readonly beta: Float64Array;
  /** The steps that it took. */
  steps = 0;
  private readonly arena: Arena;
  private readonly pointer: Pointer;
  private readonly numbers: Float64Array;
  private readonly words: Int32Array;
  private readonly list: Uint32Array;
  /** What was solved last. */
  private last?: { state: State; gram: Gram };
  private work = { at: 0, bytes: 0 };
  /** Time spent on SMO, which Newton's method may match. */
  credit = 0;

  constructor(arena: Arena) {
    this.arena = arena;
    this.pointer = arena.bytes(SET_BYTES);
    this.numbers = arena.view(Float64Array, this.pointer, 1);
    this.words = arena.view(Int32Array, this.pointer + 8, 5);
    this.beta = arena.array(Float64Array, MOST_DIRECT);
    this.list = arena.array(Uint32Array, MOST_DIRECT + 1);
  }

  /** How far the objective fell. */
  get gain(): number {
    return this.numbers[0];
  }

  /** Works until the gap is below the tolerance, or for `limit` steps. Returns false if time ran out first. */
  *optimise(state: State, tolerance: number, limit: number): Steps<boolean> {
    const { pointer, words } = this;
    const { wasm, biases, gram, count } = state;
    const diagonal = yield* gram.diagonal();
    words.set([-1, gram.blocks.valueBytes, gram.cache.addresses.byteOffset, this.beta.byteOffset, +gram.hasQuickRows]);
    const goesOn = this.last?.state === state && this.last.gram === gram;
    this.last = { state, gram };
    const { engine } = gram.blocks.pool;
    const fetchNow = (point: number, other: number): number => gram.quickRow(point, other);
    wasm.prepareSet(
      pointer,
      state.pointer,
      diagonal.byteOffset,
      state.gap,
      biases[0],
      biases[state.groups - 1],
      +goesOn,
    );
    if (gram.cache.count === 0 && !(yield* this.fetchFree(state))) return false;
    const stepNs = 60 + 0.15 * count * gram.blocks.valueBytes;
    const batch = Math.min(512, 2 * count + 16);
    this.steps = 0;
    for (let spent = 0; this.steps < limit && spent < CALL_NS; ) {
      const end = Math.min(limit, this.steps + batch);
      engine.callback = fetchNow;
      for (this.steps += wasm.smo(pointer, tolerance, end - this.steps); words[0] >= 0; ) {
        if (!(yield* this.fetch(state, words[0], tolerance))) return false;
        this.steps += wasm.smo(pointer, tolerance, end - this.steps);
      }
      if (this.steps < end) break;
      if (count > 1024 && (yield)) return false;
      this.credit += batch * stepNs;
      const newtonNs = yield* this.tryNewton(state);
      if (newtonNs < 0) return false;
      spent += batch * stepNs + newtonNs;
    }
    return true;
  }

  /** The free variables are all but sure to move, and together their rows can be shared among threads. */
  private *fetchFree({ wasm, gram }: State): Steps<boolean> {
    const free = wasm.listFree(this.pointer, this.list.byteOffset);
    return (
      gram.neighbourhood !== undefined || (yield* gram.hold(this.list.subarray(0, Math.min(free, gram.cache.capacity))))
    );
  }

  /** Fetches the missing row with those likely to follow, since a block of rows costs much less than each alone. */
  private *fetch({ wasm, gram }: State, missing: number, tolerance: number): Steps<boolean> {
    const { list } = this;
    const wanted = Math.min(96, Math.max(24, 4 * Math.round(gram.cache.count / 12)));
    list[0] = missing;
    const count = 1 + wasm.predictRows(this.pointer, tolerance / 2, wanted / 2, list.byteOffset + 4);
    return (yield* gram.hold(list.subarray(0, Math.min(count, wanted)))) && !(yield);
  }

  /** Takes a Newton step if SMO has by now cost as much. Returns its cost, or −1 if time ran out. */
  private *tryNewton({ wasm, gram, count }: State): Steps<number> {
    const free = wasm.listFree(this.pointer, this.list.byteOffset);
    const factoring = 0.06 * free ** 3 + 6 * free ** 2 + 0.3 * free * count;
    // The more are free, the more bounds cut a step short, and the better momentum does in its place.
    if (free < 2 || free > ROWS_AT_HAND || this.credit < factoring * (1 + free / 200)) return 0;
    if (!(yield* gram.hold(this.list.subarray(0, free)))) return -1;
    const bytes = 8 * (2 * free ** 2 + 8 * count + 64);
    if (this.work.bytes < bytes) this.work = { at: this.arena.bytes(2 * bytes), bytes: 2 * bytes };
    const eachBound = 0.4 * free ** 2 + 30 * free;
    const cost = factoring + eachBound * wasm.newton(this.pointer, this.work.at, Math.min(free, CALL_NS / eachBound));
    this.credit = Math.min(0, this.credit - cost);
    return cost;
  }
}
