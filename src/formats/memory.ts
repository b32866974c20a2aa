import { MaxMarginError } from '../core/errors.ts';
import type { Chunks } from './blocks.ts';

/** Reading stops at this share of the memory. Training needs the rest, and some of what is in use is garbage. */
const USABLE = 0.7;
const BYTES_A_CHECK = 2 ** 22;

/**
 * Node ends a process whose heap is full, and the system one that outgrows its container, with no error to catch.
 * So this throws first, if that many more bytes of objects would not fit. Other runtimes do not tell their limits.
 */
export function checkMemory(more: number): void {
  const { node, bun, deno } = globalThis.process?.versions ?? {};
  if (more < BYTES_A_CHECK || !node || bun || deno) return;
  const installed = Math.min(process.getBuiltinModule('node:os').totalmem(), process.constrainedMemory() || Infinity);
  if (process.memoryUsage.rss() + more > USABLE * installed) throw tooLarge(installed, 'of memory', '');
  const heap = process.getBuiltinModule('node:v8').getHeapStatistics();
  if (heap.used_heap_size + more > USABLE * heap.heap_size_limit) {
    throw tooLarge(heap.heap_size_limit, "of Node's heap", ', or raise --max-old-space-size in NODE_OPTIONS');
  }
}

function tooLarge(bytes: number, kind: string, otherCure: string): Error {
  const room = `the ${Math.round(bytes / 2 ** 20)} MiB ${kind}`;
  return new MaxMarginError('too-large', `The data is too large for ${room}. Use a sample of its rows${otherCure}.`);
}

/** Passes the bytes on, for as long as there is room for what is made of them. */
export async function* whileRoom(chunks: Chunks): Chunks {
  let unchecked = 0;
  for await (const chunk of chunks) {
    unchecked += chunk.length;
    yield chunk;
    if (unchecked < BYTES_A_CHECK) continue;
    checkMemory(unchecked);
    unchecked = 0;
  }
}
