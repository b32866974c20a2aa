import { toPlainError } from '../../core/errors.ts';
import { Engine } from '../engine.ts';
import { Heap } from '../memory/heap.ts';
import { serve } from './chunk-queue.ts';
import type { Message, Reply } from './message.ts';
import type { Port } from './thread.ts';

/** The side of a worker that also takes requests: reads a message, then takes chunks from the queue until the next one. */
export function helperOn(port: Port, handle: (engine: Engine, request: never) => unknown): (message: Message) => void {
  let engine: Engine | undefined;
  return ({ thread, mailbox, memory, programs, request }) => {
    engine ??= new Engine(new Heap(memory));
    for (const program of programs) engine.adopt(program);
    if (request !== undefined) {
      try {
        port.post({ result: handle(engine, request as never) } satisfies Reply);
      } catch (error) {
        port.post({ error: toPlainError(error) } satisfies Reply);
      }
    }
    serve(engine.queue, thread, mailbox);
  };
}
