// The script of a worker that helps with passes and holds no solver.

import { Programs } from '../wasm/programs.ts';
import { openQueue, serve } from './chunk-queue.ts';
import type { Message } from './message.ts';
import { parentPort } from './thread.ts';

let own: Programs | undefined;
parentPort().listen(({ thread, mailbox, memory, programs }: Message) => {
  own ??= new Programs(memory);
  for (const program of programs) own.adopt(program);
  serve(openQueue(own), thread, mailbox);
});
