import { currentEngine } from '../engine.ts';
import type { Arena } from './arena.ts';

/** Beyond the latest few, idle arenas are kept up to this size in all. */
const KEPT_BYTES = 2 ** 25;
const ALWAYS_KEPT = 4;

/** Least recently used first, each with its size when it was left. */
const idle = new Map<Kept<unknown>, number>();
let idleBytes = 0;

/**
 * Contents of the engine's memory that stay between uses for as long as there is room, so that their owner needs no
 * `dispose()`. The garbage collector cannot do this, since it does not feel the pages that an arena holds.
 */
export class Kept<Contents> {
  private readonly make: (arena: Arena) => Contents;
  private held?: { arena: Arena; contents: Contents };
  private users = 0;

  constructor(make: (arena: Arena) => Contents) {
    this.make = make;
  }

  /** The contents, which are made again if they are gone. They last until `leave`. */
  enter(): Contents {
    const engine = currentEngine();
    if (this.held?.arena.heap !== engine.heap) {
      const arena = engine.arena();
      this.held = { arena, contents: this.make(arena) };
    }
    this.users++;
    return this.held.contents;
  }

  leave(): void {
    if (--this.users > 0) return;
    this.forget();
    const size = this.held?.arena.size ?? 0;
    idle.set(this, size);
    idleBytes += size;
    for (const oldest of idle.keys()) {
      if (idle.size <= ALWAYS_KEPT || idleBytes <= KEPT_BYTES) break;
      oldest.forget();
      if (oldest.users > 0) continue;
      oldest.held?.arena.release();
      oldest.held = undefined;
    }
  }

  private forget(): void {
    idleBytes -= idle.get(this) ?? 0;
    idle.delete(this);
  }
}
