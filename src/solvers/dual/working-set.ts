import type { Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/arena.ts';
import type { Pointer } from '../../engine/heap.ts';
import { padded } from '../../kernels/rows.ts';
import { LARGEST_SET } from './selection.ts';
import type { State } from './state.ts';

const E = (name: string, value: number): number => +(globalThis.process?.env[name] ?? value);
// These mirror assembly/dual/working-set.ts.
const SPAN = 16448;
const BETA = 64 + 6 * SPAN;

/** One call returns after about this long. */
const CALL_NS = 15e6;
const MOST_FREE_FOR_NEWTON = 700;
const BATCH = E('BATCH', 2);
const NEWTON = E('NEWTON', 1);

/** A few variables of a state with their Gram matrix, optimised while the others are held still. */
export class WorkingSet {
  readonly beta: Float64Array;
  /** How far the objective has fallen since `load`. */
  gain = 0;
  /** Whether the last `optimise` found SMO slow. */
  crawled = false;
  private readonly arena: Arena;
  private readonly pointer: Pointer;
  private readonly numbers: Float64Array;
  private readonly words: Uint32Array;
  private readonly lower: Float64Array;
  private readonly upper: Float64Array;
  private readonly descent: Float64Array;
  private readonly points: Uint32Array;
  private readonly rows: Uint32Array;
  private readonly room = { gram: { at: 0, bytes: 0 }, newton: { at: 0, bytes: 0 } };
  private size = 0;
  /** Time spent on slow SMO, which Newton's method may match. */
  private credit = 0;

  constructor(arena: Arena) {
    this.arena = arena;
    this.pointer = arena.bytes(BETA + 4 * SPAN);
    this.numbers = arena.view(Float64Array, this.pointer, 3);
    this.words = arena.view(Uint32Array, this.pointer + 24, 4);
    [this.beta, this.lower, this.upper, this.descent] = [0, 1, 2, 3].map((k) =>
      arena.view(Float64Array, this.pointer + BETA + k * SPAN, LARGEST_SET),
    );
    this.points = arena.array(Uint32Array, LARGEST_SET);
    this.rows = arena.array(Uint32Array, LARGEST_SET);
  }

  /** Returns false if time ran out first. */
  load(state: State, members: Uint32Array): Steps<boolean> {
    const size = members.length;
    const { valueBytes } = state.gram.blocks;
    const stride = padded(size) * valueBytes + 64;
    const gram = this.reserve('gram', size * stride);
    for (let k = 0; k < size; k++) {
      const v = members[k];
      this.beta[k] = state.beta[v];
      this.lower[k] = state.lower[v];
      this.upper[k] = state.upper[v];
      this.descent[k] = state.descent(v);
      this.points[k] = state.point[v];
      this.rows[k] = gram + k * stride;
    }
    this.size = size;
    this.gain = 0;
    this.words.set([size, state.groups, valueBytes, this.rows.byteOffset]);
    return state.gram.submatrix(this.points.subarray(0, size), this.rows);
  }

  /**
   * Moves the groups' sums towards their totals, each time by the variable that costs least. It stops at a quarter of
   * the set, so that a start is built up round by round from the rows that need it. Returns how many moved.
   */
  makeUp(state: State, shortfalls: number[]): number {
    const { size, beta, descent } = this;
    const Values = state.gram.blocks.valueBytes === 4 ? Float32Array : Float64Array;
    let moves = 0;
    for (let turn = 0; turn < size * E('GROW', 0.25) + 2; turn++) {
      const group = turn % state.groups;
      const sign = Math.sign(shortfalls[group]);
      const ends = sign > 0 ? this.upper : this.lower;
      let best = -1;
      for (let k = 0; sign !== 0 && k < size; k++) {
        if (beta[k] === ends[k] || (state.groups === 2 && +(this.upper[k] <= 0) !== group)) continue;
        if (best < 0 || sign * descent[k] > sign * descent[best]) best = k;
      }
      if (best < 0) continue;
      const room = ends[best] - beta[best];
      const step = sign * Math.min(sign * room, sign * shortfalls[group]);
      const row = this.arena.view<Float32Array | Float64Array>(Values, this.rows[best], size);
      beta[best] = step === room ? ends[best] : beta[best] + step;
      shortfalls[group] -= step;
      this.gain += step * (descent[best] - (step * row[best]) / 2);
      for (let k = 0; k < size; k++) descent[k] -= step * row[k];
      moves++;
    }
    return moves;
  }

  /** Works until the set's gap is below the tolerance, or for `limit` steps. Returns the steps taken. */
  optimise(state: State, tolerance: number, limit: number): number {
    const { pointer, size } = this;
    const { wasm, levels } = state;
    const stepNs = 60 + 0.15 * size * state.gram.blocks.valueBytes;
    this.numbers[0] = Math.max(state.gap, tolerance);
    this.numbers[2] = 0;
    wasm.prepareSet(pointer, levels[0], levels[state.groups - 1]);
    this.crawled = false;
    let steps = 0;
    for (let spent = 0; steps < limit && spent < CALL_NS; ) {
      const batch = Math.min(limit - steps, BATCH * size + 16);
      const taken = wasm.smo(pointer, tolerance, batch);
      steps += taken;
      if (taken < batch) break;
      this.crawled = steps > 2 * batch;
      this.credit += NEWTON * taken * stepNs;
      spent += taken * stepNs + this.tryNewton(state);
    }
    this.gain += this.numbers[2];
    return steps;
  }

  /** Takes a Newton step if slow SMO has by now cost as much. Returns its cost. */
  private tryNewton({ wasm }: State): number {
    const free = wasm.countFree(this.pointer);
    const factoring = 0.06 * free ** 3 + 6 * free ** 2 + 0.3 * free * this.size;
    if (free < 2 || free > MOST_FREE_FOR_NEWTON || this.credit < factoring) return 0;
    const eachBound = 0.4 * free ** 2 + 30 * free;
    const work = this.reserve('newton', 8 * (2 * free ** 2 + 8 * this.size + 64));
    const cost = factoring + eachBound * wasm.newton(this.pointer, work, Math.min(free, CALL_NS / eachBound));
    this.credit = Math.min(0, this.credit - cost);
    return cost;
  }

  private reserve(purpose: 'gram' | 'newton', bytes: number): Pointer {
    const room = this.room[purpose];
    if (room.bytes < bytes) {
      room.bytes = 2 * bytes;
      room.at = this.arena.bytes(room.bytes);
    }
    return room.at;
  }
}
