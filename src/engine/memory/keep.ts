import type { Arena } from './arena.ts';

/** Beyond the latest few, idle arenas are kept up to this size in all. */
const KEPT_BYTES = 2 ** 25;
const ALWAYS_KEPT = 4;

/** Least recently used first. */
const idle = new Set<Kept>();
let idleBytes = 0;

/**
 * An arena that stays between uses for as long as there is room, so that its owner needs no `dispose()`.
 * The garbage collector cannot do this, since it does not feel the pages that an arena holds.
 */
export class Kept {
  readonly arena: Arena;
  /** Once true, the contents are gone, and the owner must make another. */
  released = false;
  private users = 0;

  constructor(arena: Arena) {
    this.arena = arena;
  }

  enter(): void {
    this.users++;
    if (idle.delete(this)) idleBytes -= this.arena.size;
  }

  leave(): void {
    if (--this.users > 0) return;
    idle.add(this);
    idleBytes += this.arena.size;
    for (const oldest of idle) {
      if (idle.size <= ALWAYS_KEPT || idleBytes <= KEPT_BYTES) break;
      oldest.enter();
      oldest.arena.release();
      oldest.released = true;
    }
  }
}
