import type { Arena } from '../../engine/memory/arena.ts';
import type { Pointer } from '../../engine/memory/heap.ts';

const FEWEST_ROWS = 8;
const SLAB_BYTES = 2 ** 18;
/** Past this address caches stop growing, to leave room for what other jobs cannot do without. */
const CROWDED = 3 * 2 ** 30;

/** Room for rows of kernel values, up to a size. When it is full, the clock algorithm picks a row to give up. */
export class RowCache {
  /** For each row, its address, or 0. */
  readonly addresses: Uint32Array;
  /** How many rows can be held at once. */
  capacity: number;
  private readonly arena: Arena;
  private readonly rowBytes: number;
  private readonly fewest: number;
  private readonly owners: number[] = [];
  private readonly lastUsed: Int32Array;
  private batch = 1;
  private hand = 0;
  private isCrowded = false;
  private spare: Pointer[] = [];

  constructor(arena: Arena, rows: number, rowBytes: number, bytes: number, fewest = FEWEST_ROWS) {
    this.arena = arena;
    this.fewest = fewest;
    // An odd number of cache lines, so that one column of many rows spreads over a core's cache.
    this.rowBytes = rowBytes + 64;
    this.capacity = Math.min(rows, Math.max(fewest, Math.floor(bytes / this.rowBytes)));
    this.addresses = arena.zeros(Uint32Array, rows);
    this.lastUsed = new Int32Array(rows);
  }

  get count(): number {
    return this.owners.length;
  }

  get bytes(): number {
    return this.owners.length * this.rowBytes;
  }

  /** Rows claimed from now on do not push each other out. There may be `capacity` of them. */
  beginBatch(): void {
    if (this.isCrowded) this.capacity = Math.min(this.capacity, Math.max(this.fewest, this.owners.length));
    this.batch++;
  }

  /** Keeps a row for this batch, and says whether its values are there. If not, the caller must write them. */
  claim(row: number): boolean {
    this.lastUsed[row] = this.batch;
    if (this.addresses[row]) return true;
    if (this.owners.length < this.capacity) {
      if (this.spare.length === 0) this.grow();
      this.addresses[row] = this.spare.pop() as Pointer;
      this.owners.push(row);
    } else this.replace(row);
    return false;
  }

  /** Claims the rows, and returns those whose values the caller must write. */
  claimAll(rows: ArrayLike<number>): number[] {
    const missing: number[] = [];
    for (let k = 0; k < rows.length; k++) if (!this.claim(rows[k])) missing.push(rows[k]);
    return missing;
  }

  /** Forgets every row, after values were left unwritten. */
  clear(): void {
    for (const row of this.owners.splice(0)) this.spare.push(this.addresses[row]);
    this.addresses.fill(0);
    this.hand = 0;
  }

  private grow(): void {
    const count = Math.min(
      this.capacity - this.owners.length,
      Math.max(FEWEST_ROWS, Math.floor(SLAB_BYTES / this.rowBytes), this.owners.length >> 4),
    );
    const start = this.arena.bytes(count * this.rowBytes);
    for (let k = count - 1; k >= 0; k--) this.spare.push(start + k * this.rowBytes);
    if (start > CROWDED) this.isCrowded = true;
  }

  private replace(row: number): void {
    const { owners, lastUsed, addresses } = this;
    for (;;) {
      this.hand = (this.hand + 1) % owners.length;
      const owner = owners[this.hand];
      if (lastUsed[owner] === 0) break;
      if (lastUsed[owner] !== this.batch) lastUsed[owner] = 0;
    }
    addresses[row] = addresses[owners[this.hand]];
    addresses[owners[this.hand]] = 0;
    owners[this.hand] = row;
  }
}
