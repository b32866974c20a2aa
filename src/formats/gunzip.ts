import { MaxMarginError } from '../core/errors.ts';
import { invalidData } from '../data/messages.ts';
import type { Chunks } from './blocks.ts';

export async function* gunzip(chunks: Chunks): Chunks {
  try {
    yield* globalThis.process?.versions?.node ? withZlib(chunks) : withWebStream(chunks);
  } catch (error) {
    if (error instanceof MaxMarginError) throw error;
    throw invalidData('The gzip data is damaged or cut short. Get the file again.', error);
  }
}

/** Node's own DecompressionStream is half as fast, and runs far ahead of a slow reader. */
function withZlib(chunks: Chunks): Chunks {
  const unpacker = process.getBuiltinModule('node:zlib').createGunzip({ chunkSize: 2 ** 20 });
  // A failure reaches the reader of the last stream.
  return process.getBuiltinModule('node:stream').pipeline(chunks, unpacker, () => {});
}

async function* withWebStream(chunks: Chunks): Chunks {
  const iterator = chunks[Symbol.asyncIterator]();
  const packed = new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}
