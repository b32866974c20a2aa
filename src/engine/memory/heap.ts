import { MaxMarginError } from '../../core/errors.ts';
import { reserveMemory } from './reserve.ts';

/** A byte address in the WebAssembly memory. */
export type Pointer = number;

export const PAGE = 65536;
const MAX_PAGES = 65536;
/** Growing interrupts every thread, and pages that are never touched cost nothing. */
const GROWTH_PAGES = 2048;

// Page 0 holds the lock and the control words of the chunk queue. Page 1 has a byte for each page: 1 while it is in use.
const LOCK = 64;
const PAGES_HELD = 65;
const MOST_PAGES_HELD = 66;
const FRONTIER = 67;
const RESERVED_PAGES = 2;

/** The one shared memory, handed out in whole pages to any thread, lowest addresses first so that they are reused. */
export class Heap {
  readonly memory: WebAssembly.Memory;
  /** The words of page 0. */
  readonly words: Int32Array;
  private readonly used: Uint8Array;
  private known: ArrayBuffer;

  constructor(memory?: WebAssembly.Memory) {
    this.memory = memory ?? reserveMemory(256, MAX_PAGES);
    this.known = this.memory.buffer;
    this.words = new Int32Array(this.known, 0, PAGE / 4);
    this.used = new Uint8Array(this.known, PAGE, MAX_PAGES);
  }

  /** A buffer that reaches `end`. Another thread may have grown the memory; views of older buffers stay valid. */
  bufferTo(end: Pointer): ArrayBuffer {
    if (end > this.known.byteLength) {
      this.memory.grow(0);
      this.known = this.memory.buffer;
    }
    return this.known;
  }

  /** The address of that many pages, or 0 when there is no room. */
  private tryAllocate(pages: number): Pointer {
    while (Atomics.compareExchange(this.words, LOCK, 0, 1) !== 0);
    try {
      const first = this.findRun(pages);
      if (first < 0 || !this.reach(first + pages)) return 0;
      this.used.fill(1, first, first + pages);
      const held = Atomics.add(this.words, PAGES_HELD, pages) + pages;
      this.words[MOST_PAGES_HELD] = Math.max(this.words[MOST_PAGES_HELD], held);
      this.words[FRONTIER] = Math.max(this.words[FRONTIER], first + pages);
      return first * PAGE;
    } finally {
      Atomics.store(this.words, LOCK, 0);
    }
  }

  allocate(pages: number): Pointer {
    const start = this.tryAllocate(pages);
    if (start) return start;
    throw new MaxMarginError(
      'too-large',
      `The data is too large for memory: another ${Math.ceil(pages / 16)} MiB was needed, and WebAssembly holds ` +
        '4 GiB at most. Use fewer rows or columns, or run fewer fits at once.',
    );
  }

  free(start: Pointer, pages: number): void {
    this.used.fill(0, start / PAGE, start / PAGE + pages);
    Atomics.sub(this.words, PAGES_HELD, pages);
  }

  private findRun(pages: number): number {
    // The last page stays empty, so that no pointer to the end of an array wraps to 0.
    for (let first = this.used.indexOf(0, RESERVED_PAGES); first >= 0 && first + pages < MAX_PAGES; ) {
      const taken = this.used.subarray(first, first + pages).lastIndexOf(1);
      if (taken < 0) return first;
      first = this.used.indexOf(0, first + taken);
    }
    return -1;
  }

  private reach(pages: number): boolean {
    const size = this.bufferTo(pages * PAGE).byteLength / PAGE;
    if (size >= pages) return true;
    try {
      this.memory.grow(Math.min(pages + GROWTH_PAGES, MAX_PAGES) - size);
      return true;
    } catch {
      return false;
    }
  }
}

// These two are not methods, so that prediction's bundle goes without them.

/** How many pages, from the first, have ever been in use. */
export function frontierOf({ words }: Heap): number {
  return words[FRONTIER];
}

/** Gives a function that tells the most bytes held at once since now, beyond those held now. */
export function watchPeak({ words }: Heap): () => number {
  const before = Atomics.store(words, MOST_PAGES_HELD, Atomics.load(words, PAGES_HELD));
  return () => (Atomics.load(words, MOST_PAGES_HELD) - before) * PAGE;
}
