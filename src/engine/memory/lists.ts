import { type Exports, program } from '../../generated/matrix.ts';
import type { Engine } from '../engine.ts';
import { type Arena, padded } from './arena.ts';

/**
 * Moves values between arrays in the engine's memory and lists of their places. New arrays go into the arena.
 * Loops like these run once or twice in a fit, which is over before JavaScript would have been compiled for them.
 */
export class Lists {
  private readonly wasm: Exports;
  private readonly arena: Arena;

  constructor(engine: Engine, arena: Arena) {
    this.wasm = engine.load(program);
    this.arena = arena;
  }

  pickIds(values: Uint32Array, places: Uint32Array): Uint32Array {
    const picked = this.arena.array(Uint32Array, places.length);
    this.wasm.pickIds(values.byteOffset, places.byteOffset, places.length, picked.byteOffset);
    return picked;
  }

  /** The result has room for whole panels. */
  pick(values: Float64Array, places: Uint32Array): Float64Array {
    const picked = this.arena.array(Float64Array, padded(places.length));
    this.wasm.pickDoubles(values.byteOffset, places.byteOffset, places.length, picked.byteOffset);
    return picked;
  }

  put(values: Float64Array, places: Uint32Array, picked: Float64Array): void {
    this.wasm.putDoubles(values.byteOffset, places.byteOffset, places.length, picked.byteOffset);
  }

  /** The numbers below `total` that the list, which never falls, lacks. */
  others(places: Uint32Array, total: number): Uint32Array {
    const others = this.arena.array(Uint32Array, total);
    return others.subarray(0, this.wasm.listOthers(places.byteOffset, places.length, total, others.byteOffset));
  }
}
