import { toPlainError } from '../../core/errors.ts';
import { Engine } from '../engine.ts';
import { frontierOf, Heap, PAGE } from '../memory/heap.ts';
import { serve } from './chunk-queue.ts';
import type { Message, Reply } from './message.ts';
import type { Port } from './thread.ts';

/** Once half this many pages were used, this many more are expected to be. */
const AHEAD_PAGES = 512;

/** The side of a worker that also takes requests: reads a message, then takes chunks from the queue until the next one. */
export function helperOn(port: Port, handle: (engine: Engine, request: never) => unknown): (message: Message) => void {
  let engine: Engine | undefined;
  let warm: (() => boolean) | undefined;
  return ({ thread, mailbox, memory, programs, request }) => {
    engine ??= new Engine(new Heap(memory));
    if (thread === 1) warm ??= warmer(engine.heap);
    for (const program of programs) engine.adopt(program);
    if (request !== undefined) {
      try {
        port.post({ result: handle(engine, request as never) } satisfies Reply);
      } catch (error) {
        port.post({ error: toPlainError(error) } satisfies Reply);
      }
    }
    serve(engine.queue, thread, mailbox, warm);
  };
}

/**
 * Each call touches one more page that is or soon will be in use, and says whether there was any. The first touch of
 * memory can cost more than the kernel values written there, and an idle thread can take that cost off the busy ones.
 */
function warmer(heap: Heap): () => boolean {
  let pages = 0;
  return () => {
    const frontier = frontierOf(heap);
    const end = (pages + 1) * PAGE;
    if (frontier < AHEAD_PAGES / 2 || pages >= frontier + AHEAD_PAGES || end > heap.memory.buffer.byteLength)
      return false;
    const page = new Int32Array(heap.bufferTo(end), end - PAGE, PAGE / 4);
    // A write with no read before it, which would map a shared page of zeros first.
    for (let at = 0; at < page.length; at += 1024) Atomics.compareExchange(page, at, 0, 0);
    pages++;
    return true;
  };
}
