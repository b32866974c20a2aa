import type { PlainError } from '../../core/errors.ts';
import type { CompiledProgram } from '../wasm/programs.ts';

/** What the owner sends to a helper. */
export interface Message {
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
