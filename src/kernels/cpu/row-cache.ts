import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';

const SLAB_BYTES = 2 ** 18;
/** Past this address caches stop growing, to leave room for what other jobs cannot do without. */
const CROWDED = 3 * 2 ** 30;

/** Room for rows of kernel values, up to a size. When it is full, the clock algorithm picks a row to evict. */
export class RowCache {
  /** For each row, its address, or 0. */
  readonly addresses: Uint32Array;
  /** How many rows can be held at once, and how many are. */
  capacity: number;
  count = 0;
  private readonly arena: Arena;
  private readonly rowBytes: number;
  private readonly fewest: number;
  private readonly lastUsed: Int32Array;
  private readonly spare: Pointer[] = [];
  private time = 0;
  private hand = 0;

  /** It has room for the `fewest` rows however few the bytes. */
  constructor(arena: Arena, rows: number, rowBytes: number, bytes: number, fewest: number) {
    this.arena = arena;
    this.fewest = fewest;
    // An odd number of cache lines, so that one column of many rows spreads over a core's cache.
    this.rowBytes = rowBytes + 64;
    this.capacity = Math.min(rows, Math.max(fewest, Math.floor(bytes / this.rowBytes)));
    this.addresses = arena.zeros(Uint32Array, rows);
    this.lastUsed = new Int32Array(rows);
  }

  get bytes(): number {
    return (this.count + this.spare.length) * this.rowBytes;
  }

  /** Gives each of up to `capacity` rows an address, and returns those whose values the caller must write. */
  claim(rows: ArrayLike<number>): number[] {
    const { addresses, lastUsed, spare } = this;
    const missing: number[] = [];
    this.time++;
    for (let k = 0; k < rows.length; k++) lastUsed[rows[k]] = this.time;
    for (let k = 0; k < rows.length; k++) {
      if (addresses[rows[k]]) continue;
      if (this.count >= this.capacity) this.evict(this.leastUsed());
      else if (spare.length === 0) this.grow(rows.length);
      addresses[rows[k]] = spare.pop() as Pointer;
      this.count++;
      missing.push(rows[k]);
    }
    return missing;
  }

  evict(row: number): void {
    if (!this.addresses[row]) return;
    this.spare.push(this.addresses[row]);
    this.addresses[row] = 0;
    this.count--;
  }

  private grow(needed: number): void {
    const wanted = Math.max(8, Math.floor(SLAB_BYTES / this.rowBytes), this.count >> 4);
    const count = Math.min(this.capacity - this.count, wanted);
    const start = this.arena.bytes(count * this.rowBytes);
    for (let k = count - 1; k >= 0; k--) this.spare.push(start + k * this.rowBytes);
    if (start > CROWDED) this.capacity = Math.min(this.capacity, Math.max(this.fewest, needed, this.count + count));
  }

  private leastUsed(): number {
    const { lastUsed, addresses } = this;
    for (;;) {
      this.hand = (this.hand + 1) % addresses.length;
      if (addresses[this.hand] && lastUsed[this.hand] === 0) return this.hand;
      if (lastUsed[this.hand] !== this.time) lastUsed[this.hand] = 0;
    }
  }
}
