import { checkLimit } from '../data/limits.ts';

/** Bytes as they arrive from a file, a pipe or a download. */
export type Chunks = AsyncIterable<Uint8Array>;

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

/** The first items of a stream, taken until they are `enough`, and the whole stream again. */
export async function peek<Item>(
  items: AsyncIterable<Item>,
  enough: (item: Item) => boolean,
): Promise<[Item[], AsyncIterable<Item>]> {
  const iterator = items[Symbol.asyncIterator]();
  const head: Item[] = [];
  for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
    head.push(next.value);
    if (enough(next.value)) break;
  }
  async function* whole(): AsyncGenerator<Item> {
    try {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, whole()];
}

/** The position after the first line break at or past `from`, or 0. A final CR may yet be followed by LF. */
function lineEnd(bytes: Uint8Array, from: number): number {
  for (let at = from; at < bytes.length; at++) {
    if (bytes[at] === 10 || (bytes[at] === 13 && at + 1 < bytes.length && bytes[at + 1] !== 10)) return at + 1;
  }
  return 0;
}

function checkLine(bytes: number): void {
  checkLimit('bytes in a line', bytes, 'The file', 'See that it is a data file, with a line for each row.');
}

/** Cuts bytes into blocks of whole lines, each but the last longer than `size`. */
export function* blocksOf(bytes: Uint8Array, size: number): Generator<Uint8Array> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = lineEnd(bytes, start + size) || bytes.length;
    checkLine(end - start - size);
    yield bytes.subarray(start, end);
  }
}

/** The same for a stream. The blocks do not depend on how the bytes arrived. */
export async function* lineBlocks(chunks: Chunks, size: number): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] = [];
  let length = 0;
  for await (let chunk of chunks) {
    while (chunk.length > 0) {
      const endsInReturn = length > size && held.at(-1)?.at(-1) === 13 && chunk[0] !== 10;
      const end = endsInReturn ? 0 : lineEnd(chunk, Math.max(size - length, 0));
      const ends = endsInReturn || end > 0;
      held.push(ends ? chunk.subarray(0, end) : chunk);
      length += ends ? end : chunk.length;
      checkLine(length - size);
      if (!ends) break;
      yield joinBytes(held);
      [held, length, chunk] = [[], 0, chunk.subarray(end)];
    }
  }
  if (length > 0) yield joinBytes(held);
}
