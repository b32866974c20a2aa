// The script of a worker that helps with passes and holds no solver.
import { openBoard, serve } from './board.ts';
import type { Letter } from './letter.ts';
import { Programs } from './programs.ts';
import { parentPort } from './thread.ts';

let own: Programs | undefined;
parentPort().listen(({ thread, mailbox, memory, programs }: Letter) => {
  own ??= new Programs(memory);
  for (const program of programs) own.adopt(program);
  serve(openBoard(own), thread, mailbox);
});
