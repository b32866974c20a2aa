import { accessSync, constants, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { invalidOption } from '../core/options.ts';
import { nextTurn, throwIfAborted } from '../core/steps.ts';
import { fileError } from '../files/errors.ts';
import { readChunks } from '../files/read.ts';
import { writeFileAtomic } from '../files/write.ts';

export async function readBytes(path: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of readChunks(path)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The files that flags name as inputs. */
export function filesOf(flags: { weights?: string; warmStart?: string; kernelFile?: string }): (string | undefined)[] {
  return [flags.weights, flags.warmStart, flags.kernelFile];
}

/** Finds out before the work, and not after it, that a file is missing or that an output has no safe place. */
export function checkPaths(inputs: (string | undefined)[], outputs: (string | undefined)[]): void {
  const isFile = (path?: string): path is string => path !== undefined && path !== '-';
  if (inputs.filter((path) => path === '-').length > 1) throw invalidOption('Only one file can be standard input (-).');
  const taken = new Set(inputs.filter(isFile).map((path) => identify(path, 'read')));
  for (const path of outputs.filter(isFile)) {
    const identity = identify(path, 'write');
    if (identity && taken.has(identity)) {
      throw invalidOption(`Writing ${path} would destroy another of this command's files. Choose another name.`);
    }
    taken.add(identity);
  }
}

/** The same for every path to one regular file. Devices and pipes have none: writing loses nothing of theirs. */
function identify(path: string, action: 'read' | 'write'): string | undefined {
  try {
    const status = statSync(path, { bigint: true, throwIfNoEntry: action === 'read' });
    if (action === 'write') accessSync(status ? path : dirname(path), constants.W_OK);
    if (status?.isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR', syscall: 'open' });
    return status ? (status.isFile() ? `${status.dev}:${status.ino}` : undefined) : resolve(path);
  } catch (error) {
    throw fileError(error, action, path);
  }
}

/** Writes to the file, whole or not at all, or else to standard output no faster than it is read. */
export async function writeOutput(
  path: string | undefined,
  pieces: Iterable<string | Uint8Array> | AsyncIterable<string>,
  signal: AbortSignal,
): Promise<void> {
  // Ctrl-C also ends the program that feeds us, and an input that was cut short must not pass for a whole one.
  async function* untilAborted(): AsyncGenerator<string | Uint8Array> {
    for await (const piece of pieces) {
      await nextTurn();
      throwIfAborted(signal);
      yield piece;
    }
    throwIfAborted(signal);
  }
  if (path !== undefined && path !== '-') return writeFileAtomic(path, untilAborted());
  for await (const piece of untilAborted()) await new Promise((written) => process.stdout.write(piece, written));
}
