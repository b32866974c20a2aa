import type { FileHandle } from 'node:fs/promises';
import { fileError } from './errors.ts';

type Piece = string | Uint8Array;
/** A file's contents, whole or piece by piece. */
export type Contents = Piece | Iterable<Piece> | AsyncIterable<Piece>;

/** Temporary files, to be removed if the process exits while they are being written. */
const unfinished = new Set<string>();

function removeUnfinished(): void {
  for (const path of unfinished) process.getBuiltinModule('node:fs').rmSync(path, { force: true });
}

/**
 * Writes a file whole or not at all: after a failure, the old file is as it was and nothing else is left.
 * A device or a pipe, which cannot be replaced, is written directly.
 *
 * @example
 * await writeFileAtomic('wine.model', model.toBytes());
 */
export async function writeFileAtomic(path: string, contents: Contents): Promise<void> {
  const files = process.getBuiltinModule('node:fs/promises');
  try {
    const old = await files.stat(path).catch(() => undefined);
    // Standard output may be a regular file that the shell holds open.
    if (old && (!old.isFile() || /^\/(dev\/(std|fd\/)|proc\/)/.test(path)))
      await files.writeFile(path, contents, { flag: 'a' });
    else await replace(old ? await files.realpath(path) : path, contents, old?.mode);
  } catch (error) {
    throw fileError(error, 'write', path);
  }
}

async function replace(path: string, contents: Contents, mode: number | undefined): Promise<void> {
  const files = process.getBuiltinModule('node:fs/promises');
  const { dirname, join } = process.getBuiltinModule('node:path');
  const temporary = join(dirname(path), `.maxmargin-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  if (mode !== undefined) await files.access(path, files.constants.W_OK);
  if (unfinished.size === 0) process.on('exit', removeUnfinished);
  unfinished.add(temporary);
  let file: FileHandle | undefined;
  try {
    file = await files.open(temporary, 'wx', mode);
    await files.writeFile(file, contents);
    await file.close();
    await files.rename(temporary, path);
  } catch (error) {
    await file?.close();
    await files.rm(temporary, { force: true }).catch(() => {});
    throw error;
  } finally {
    unfinished.delete(temporary);
    if (unfinished.size === 0) process.off('exit', removeUnfinished);
  }
}
