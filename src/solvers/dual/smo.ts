import type { Steps } from '../../core/steps.ts';
import { newtonNanoseconds, STEP_NS, smoStepNanoseconds } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { MOST_VARIABLES, SET_BYTES, WORKING_SET } from '../../generated/layouts.ts';
import { type Block, ROWS_AT_HAND } from '../../kernels/matrix.ts';
import type { State } from './state.ts';

const FIELD = WORKING_SET.words;

/** SMO on all the variables of a small state, with Newton steps where it crawls. The loops are in assembly/dual. */
export class Smo {
  /** The variables after `optimise`. */
  readonly beta: Float64Array;
  private readonly arena: Arena;
  private readonly set: Pointer;
  private readonly doubles: Float64Array;
  private readonly words: Uint32Array;
  private readonly list: Uint32Array;
  /** What was solved last. Momentum is kept while it is the same. */
  private last?: { state: State; block: Block };
  private work = { at: 0, bytes: 0 };
  /** Time spent on SMO, which Newton's method may match. */
  private credit = 0;

  constructor(arena: Arena) {
    this.arena = arena;
    this.set = arena.bytes(SET_BYTES);
    this.doubles = arena.view(Float64Array, this.set, WORKING_SET.bytes / 8);
    this.words = arena.view(Uint32Array, this.set, WORKING_SET.bytes / 4);
    this.beta = arena.array(Float64Array, MOST_VARIABLES);
    this.list = arena.array(Uint32Array, MOST_VARIABLES + 2);
  }

  /** Makes a fit's steps independent of the fits before it. */
  forget(): this {
    this.credit = 0;
    return this;
  }

  /** Works for a while, until the gap is below the tolerance, or for `limit` steps. `gain` is the fall in the objective. */
  *optimise(state: State, block: Block, tolerance: number, limit: number): Steps<{ steps: number; gain: number }> {
    const { set, words } = this;
    const { wasm, biases, matrix, count, pool } = state;
    const diagonal = (yield* matrix.diagonal()).byteOffset;
    words[FIELD.valueBytes] = block.valueBytes;
    words[FIELD.rows] = block.addresses.byteOffset;
    words[FIELD.beta] = this.beta.byteOffset;
    const goesOn = this.last?.state === state && this.last.block === block;
    this.last = { state, block };
    wasm.prepareSet(set, state.pointer, diagonal, state.gap, biases[0], biases[state.groups - 1], +goesOn);
    // The free variables are all but sure to move, and together their rows can be shared among threads.
    if (!goesOn && !matrix.traits.isNarrow) yield* load(state, block, this.listFree(state).subarray(0, block.capacity));

    let loaded = 0;
    const loadRow = (missing: number, kept: number): number => {
      loaded += this.loadAhead(state, block, tolerance, missing, kept);
      // A custom kernel has used the callback too.
      pool.engine.callback = loadRow;
      return +(loaded * count * matrix.traits.nanoseconds > STEP_NS);
    };
    const batch = Math.min(512, 2 * count + 16);
    const batchNs = batch * smoStepNanoseconds(count, block.valueBytes);
    let steps = 0;
    for (
      let spent = 0;
      steps < limit && spent < STEP_NS;
      spent += batchNs + (yield* this.tryNewton(state, block, batchNs))
    ) {
      const end = Math.min(limit, steps + batch);
      for (;;) {
        pool.engine.callback = loadRow;
        steps += wasm.smo(set, tolerance, end - steps);
        if (!words[FIELD.paused]) break;
        loaded = 0;
        yield;
      }
      if (steps < end) break;
    }
    return { steps, gain: this.doubles[WORKING_SET.doubles.gain] };
  }

  private listFree({ wasm }: State): Uint32Array {
    return this.list.subarray(0, wasm.listFree(this.set, this.list.byteOffset));
  }

  /** Loads the missing row with those likely to follow, if many rows cost less than each alone. Returns how many. */
  private loadAhead({ wasm }: State, block: Block, tolerance: number, missing: number, kept: number): number {
    const { list } = this;
    const { readAhead } = block;
    if (readAhead === 1) {
      block.load([kept, missing]);
      return 1;
    }
    list.set([kept, missing]);
    const more = wasm.predictRows(this.set, tolerance / 2, readAhead / 2, list.byteOffset + 8);
    block.load(list.subarray(0, 2 + Math.min(more, readAhead - 1)));
    return 1 + more;
  }

  /** Takes a Newton step if SMO, with its `latest` time, has by now cost as much. Returns its cost. */
  private *tryNewton(state: State, block: Block, latest: number): Steps<number> {
    const { wasm, count, pool } = state;
    const members = this.listFree(state);
    const free = members.length;
    const { factoring, eachBound } = newtonNanoseconds(free, count);
    this.credit += latest;
    // The more are free, the more bounds cut a step short, and the better momentum does in its place.
    if (free < 2 || free > ROWS_AT_HAND || this.credit < factoring * (1 + free / 200)) return 0;
    yield* load(state, block, members);
    const bytes = 8 * (2 * (free + 3) ** 2 + 8 * count + 64);
    if (this.work.bytes < bytes) this.work = { at: this.arena.bytes(2 * bytes), bytes: 2 * bytes };
    pool.trace?.enter('Newton', free);
    const cost = factoring + eachBound * wasm.newton(this.set, this.work.at, Math.min(free, STEP_NS / eachBound));
    pool.trace?.leave();
    this.credit = Math.min(0, this.credit - cost);
    return cost;
  }
}

/** Has all the rows at hand, with pauses if that takes long. */
function* load({ count, matrix }: State, block: Block, rows: Uint32Array): Steps<void> {
  const step = Math.ceil((2 * STEP_NS) / (count * matrix.traits.nanoseconds));
  for (let first = 0; first + step < rows.length; first += step) {
    block.load(rows.subarray(first, first + step));
    yield;
  }
  block.load(rows);
}
