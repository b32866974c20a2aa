// Slow results, kept between runs in a folder that git ignores.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = '.bench/saved';

function pathOf(key: (string | Uint8Array)[]): string {
  const hash = createHash('sha1');
  for (const part of key) hash.update(part).update('\0');
  return join(FOLDER, `${hash.digest('hex')}.json`);
}

/** The value saved under the key if `reuse` allows, or else a new one, which is saved. */
export async function saved<T>(
  key: (string | Uint8Array)[],
  reuse: boolean,
  compute: () => Promise<T> | T,
): Promise<T> {
  const path = pathOf(key);
  if (reuse && existsSync(path)) return JSON.parse(readFileSync(path, 'utf8'));
  const value = await compute();
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path, JSON.stringify(value));
  return value;
}
