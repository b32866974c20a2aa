import { type Heap, PAGE, type Pointer } from './heap.ts';

export interface ArrayType<View> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): View;
  BYTES_PER_ELEMENT: number;
}

const BLOCK_PAGES = 4;

/** The room that an output of that many values needs, since passes write 32 at a time. */
export function padded(count: number): number {
  return Math.ceil(count / 32) * 32;
}

/**
 * Allocations that are freed together. A view's `byteOffset` is its pointer.
 * Each starts on a cache line of its own, and at least 64 bytes after its end may be read and written.
 */
export class Arena {
  readonly heap: Heap;
  /** The bytes held. */
  size = 0;
  private blocks: [start: Pointer, pages: number][] = [];
  private next: Pointer = 0;
  private end: Pointer = 0;

  constructor(heap: Heap) {
    this.heap = heap;
  }

  /** Bytes that hold whatever was there before. */
  bytes(count: number): Pointer {
    const size = Math.ceil(count / 64) * 64 + 64;
    if (this.next + size > this.end) {
      const pages = Math.max(BLOCK_PAGES, Math.ceil(size / PAGE));
      const start = this.heap.allocate(pages);
      this.blocks.push([start, pages]);
      this.size += pages * PAGE;
      if (pages > BLOCK_PAGES) return start;
      this.next = start;
      this.end = start + pages * PAGE;
    }
    this.next += size;
    return this.next - size;
  }

  /** An array that holds whatever was there before. */
  array<View>(Type: ArrayType<View>, length: number): View {
    return this.view(Type, this.bytes(length * Type.BYTES_PER_ELEMENT), length);
  }

  zeros<View>(Type: ArrayType<View>, length: number): View {
    const size = length * Type.BYTES_PER_ELEMENT;
    const start = this.bytes(size);
    // Shared memory is filled an element at a time, so wide elements are faster.
    this.view(Float64Array, start, Math.ceil(size / 8) + 8).fill(0);
    return this.view(Type, start, length);
  }

  copy<View extends { set(values: ArrayLike<number>): void }>(Type: ArrayType<View>, values: ArrayLike<number>): View {
    const array = this.array(Type, values.length);
    array.set(values);
    return array;
  }

  /** A view of memory that exists already. */
  view<View>(Type: ArrayType<View>, start: Pointer, length: number): View {
    return new Type(this.heap.bufferTo(start + length * Type.BYTES_PER_ELEMENT), start, length);
  }

  /** Frees everything. The arena can be used again. */
  release(): void {
    for (const [start, pages] of this.blocks) this.heap.free(start, pages);
    this.blocks = [];
    this.size = this.next = this.end = 0;
  }
}
