import { type PlainError, toPlainError } from '../core/errors.ts';
import { type CompiledProgram, Engine } from './engine.ts';
import type { Port } from './thread.ts';

/** What the owner sends to a helper. */
export interface Letter {
  thread: number;
  /** Unlike the thread's number, this is never used again after a helper is replaced. */
  mailbox: number;
  memory: WebAssembly.Memory;
  /** Those that the helper has not seen. */
  programs: CompiledProgram[];
  /** Work of its own for the helper, which it answers with a `Reply`. */
  request?: unknown;
}

export type Reply = { result: unknown } | { error: PlainError };

export type RequestHandler = (engine: Engine, request: never) => unknown;

/** A worker's side of the pool: reads a letter, then takes chunks from the board until the next one. */
export function helperOn(port: Port, handle?: RequestHandler): (letter: Letter) => void {
  let engine: Engine | undefined;
  return ({ thread, mailbox, memory, programs, request }) => {
    engine ??= new Engine(memory);
    for (const program of programs) engine.share(program);
    if (request !== undefined) {
      try {
        port.post({ result: handle?.(engine, request as never) } satisfies Reply);
      } catch (error) {
        port.post({ error: toPlainError(error) } satisfies Reply);
      }
    }
    engine.board.addMail(mailbox, -1);
    const { heap, board } = engine;
    board.serve(thread, mailbox, thread === 1 ? () => heap.warm() : undefined);
  };
}
