import { MaxMarginError } from '../core/errors.ts';
import { nextTurn } from '../core/steps.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Chunks, joinBytes, lineBlocks, peek } from './blocks.ts';
import { gunzip } from './gunzip.ts';
import { checkMemory } from './memory.ts';
import type { Format, ReadOptions } from './options.ts';
import { textFormat } from './text-format.ts';

/** A file's contents: its text, its bytes, or a stream of them. */
export type Source = string | Uint8Array | ArrayBuffer | Chunks;

const HEAD_BYTES = 65_536;
const MAX_WHOLE_BYTES = 500_000_000;
const BYTES_A_TURN = 2 ** 20;

/** Bytes that are all at hand, with the pauses that a stream would have, so that a page does not freeze. */
async function* withPauses(bytes: Uint8Array): Chunks {
  for (let at = 0; at < bytes.length; at += BYTES_A_TURN) {
    if (at > 0) await nextTurn();
    yield bytes.subarray(at, at + BYTES_A_TURN);
  }
}

async function* chunksOf(source: Source): Chunks {
  if (typeof source === 'string') yield* withPauses(new TextEncoder().encode(source));
  else if (source instanceof Uint8Array) yield* withPauses(source);
  else if (source instanceof ArrayBuffer) yield* withPauses(new Uint8Array(source));
  else if (Symbol.asyncIterator in Object(source)) yield* source;
  else throw invalidData(`The data to parse must be a text, bytes or a stream of bytes, not ${quote(source)}.`);
}

/** The first bytes, as text that is right where they are ASCII, and the whole stream again. */
export async function withHead(chunks: Chunks, size = HEAD_BYTES): Promise<[string, Chunks]> {
  let length = 0;
  const [head, whole] = await peek(chunks, (chunk) => {
    length += chunk.length;
    return length >= size;
  });
  const bytes = joinBytes(head).subarray(0, size);
  // The first few keep their own values, since they may be a signature.
  return [String.fromCharCode(...bytes.subarray(0, 4)) + new TextDecoder().decode(bytes.slice(4)), whole];
}

async function* toUtf8(chunks: Chunks, encoding: string): Chunks {
  const { TextDecoder, normalizeEncoding } = await import('@exodus/bytes/encoding.js');
  if ((normalizeEncoding(encoding) ?? 'replacement') === 'replacement') {
    throw new MaxMarginError(
      'invalid-option',
      `${quote(encoding)} is no encoding. Try utf-8, windows-1252 or utf-16le.`,
    );
  }
  const decoder = new TextDecoder(encoding, { fatal: true });
  const convert = (chunk?: Uint8Array): Uint8Array => {
    try {
      return new TextEncoder().encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (error) {
      throw invalidData(`The file is not valid ${encoding}. Name its encoding with --encoding.`, error);
    }
  };
  for await (const chunk of chunks) yield convert(chunk);
  yield convert();
}

async function* withoutStart(chunks: Chunks, count: number): Chunks {
  let left = count;
  for await (const chunk of chunks) {
    yield chunk.subarray(left);
    left = Math.max(left - chunk.length, 0);
  }
}

/** Unpacks the bytes and tells their format. A text format comes as UTF-8, without a byte-order mark. */
export async function openSource(source: Source, options: ReadOptions): Promise<{ format: Format; chunks: Chunks }> {
  let [head, chunks] = await withHead(chunksOf(source));
  // Numbers, since a minifier writes an escape past ASCII as the character, which a page with no charset misreads.
  const beginsWith = (...bytes: number[]): boolean => head.startsWith(String.fromCharCode(...bytes));
  if (beginsWith(0x1f, 0x8b)) [head, chunks] = await withHead(gunzip(chunks));
  const binary = head.startsWith('PK\x03\x04') ? 'xlsx' : head.startsWith('PAR1\x15') ? 'parquet' : undefined;
  if (binary) return { format: options.format ?? binary, chunks };
  const encoding = beginsWith(0xff, 0xfe) ? 'utf-16le' : beginsWith(0xfe, 0xff) ? 'utf-16be' : options.encoding;
  if (beginsWith(0xef, 0xbb, 0xbf)) [head, chunks] = [head.slice(3), withoutStart(chunks, 3)];
  else if (encoding && typeof source !== 'string') [head, chunks] = await withHead(toUtf8(chunks, encoding));
  if (head.length < HEAD_BYTES - 3 && head.trim() === '') throw invalidData('The file is empty.');
  return { format: options.format ?? (options.separator ? 'csv' : textFormat(head)), chunks };
}

export function decodeUtf8(bytes: Uint8Array | ArrayBuffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw invalidData('The file is not valid UTF-8. Name its encoding, as in --encoding windows-1252.', error);
  }
}

/** Blocks of whole lines, each ending in LF alone. They are small, so that their cells die young. */
export async function* textBlocks(chunks: Chunks): AsyncGenerator<string> {
  for await (const block of lineBlocks(chunks, HEAD_BYTES)) {
    const written = decodeUtf8(block);
    const text = written.includes('\r') ? written.replace(/\r\r?\n|\r/g, '\n') : written;
    yield text.endsWith('\n') ? text : `${text}\n`;
  }
}

/** For the formats that cannot be read in parts. Parsing makes about `growth` bytes of objects from each byte. */
export async function wholeBytes(chunks: Chunks, growth: number): Promise<ArrayBuffer> {
  const parts: Uint8Array[] = [new Uint8Array()];
  let length = 0;
  for await (const chunk of chunks) {
    length += chunk.length;
    parts.push(chunk);
    if (length > MAX_WHOLE_BYTES) {
      const limit = `${MAX_WHOLE_BYTES / 1e6} MB`;
      throw new MaxMarginError('too-large', `This format is read whole, up to ${limit}. Use CSV or JSON Lines.`);
    }
  }
  checkMemory(growth * length);
  return joinBytes(parts).buffer as ArrayBuffer;
}
