/** What it costs to write a kernel value to fresh memory. */
const STORE_NS = 5;
const EARNED = 255;

/**
 * Which rows of a large kernel matrix deserve a place in the cache. It goes by their uses and by the planned room alone,
 * never by what the cache happens to hold.
 */
export class Admission {
  /** How many rows have earned a place. */
  earners = 0;
  private readonly nanoseconds: number;
  private readonly room: number;
  /** How often each row was used, or `EARNED`. */
  private readonly uses: Uint8Array;

  constructor(rows: number, nanoseconds: number, room: number) {
    this.uses = new Uint8Array(rows);
    this.nanoseconds = nanoseconds;
    this.room = room;
  }

  hasEarned(row: number): boolean {
    return this.uses[row] === EARNED;
  }

  /**
   * Notes a use, and says whether the row is to come from the cache. A row earns that once computing it has cost as much
   * as storing it would have, or twice as much if it is not `likely` to be used again.
   */
  use(row: number, likely: boolean): boolean {
    const { uses } = this;
    const isFull = this.earners + 1 > this.room;
    if (uses[row] === EARNED) {
      // When room is short, a row gives up its place after what may be its last use.
      if (isFull && !likely) {
        this.earners--;
        uses[row] = 0;
      }
      return true;
    }
    if (uses[row] < EARNED - 1) uses[row]++;
    if (isFull || uses[row] * this.nanoseconds < (likely ? 1 : 2) * STORE_NS) return false;
    uses[row] = EARNED;
    this.earners++;
    return true;
  }
}
