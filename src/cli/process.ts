import { ifOutOfMemory, MaxMarginError } from '../core/errors.ts';
import { fileError } from '../files/errors.ts';
import { inFlags } from './flags/wording.ts';
import { say } from './terminal.ts';

/** A command. It gets the arguments after its name, and a signal that Ctrl-C aborts. */
export type Run = (args: string[], signal: AbortSignal) => Promise<unknown>;

export const EXIT = { done: 0, failed: 1, usage: 2, interrupted: 130 } as const;

/** How long a command may take to stop by itself. One that waits for its input never would. */
const GRACE_MS = 500;

/** Runs a command as the whole process: its errors, its exit status, Ctrl-C and a closed pipe. */
export async function runProgram(run: Run): Promise<void> {
  const signal = interruption();
  process.stdout.on('error', onOutputError);
  // Notes that nobody reads are no reason to stop.
  process.stderr.on('error', () => {});
  try {
    await run(process.argv.slice(2), signal);
  } catch (thrown) {
    if (signal.aborted) return;
    const error = ifOutOfMemory(thrown);
    // Anything else is a bug of ours, and its stack belongs in the report.
    if (!(error instanceof MaxMarginError)) throw error;
    const isUsage = error.code === 'invalid-option';
    say('error', isUsage ? inFlags(error.message) : error.message);
    process.exitCode = isUsage ? EXIT.usage : EXIT.failed;
  }
}

function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(name, () => {
      process.exitCode = EXIT.interrupted;
      controller.abort();
      setTimeout(() => process.exit(), GRACE_MS).unref();
    });
  }
  return controller.signal;
}

function onOutputError(error: NodeJS.ErrnoException): void {
  // The reader has all that it wants, as `head` does.
  if (error.code === 'EPIPE') process.exit(EXIT.done);
  say('error', (fileError(error, 'write', 'the output') as Error).message);
  process.exit(EXIT.failed);
}
