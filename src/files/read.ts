import { ifOutOfMemory, MaxMarginError } from '../core/errors.ts';
import type { Dataset } from '../data/dataset.ts';
import { type Batch, parseBatches } from '../formats/batches.ts';
import type { BatchOptions, ReadOptions } from '../formats/options.ts';
import { parseDataset } from '../formats/read.ts';
import { fileError } from './errors.ts';

const CHUNK_BYTES = 2 ** 20;

/** The bytes of a file, a pipe, or standard input (`-`). */
export async function* readChunks(path: string | URL): AsyncGenerator<Uint8Array> {
  try {
    if (path === '-') return yield* process.stdin;
    const file = await process.getBuiltinModule('node:fs/promises').open(path);
    try {
      for (let free = new Uint8Array(0); ; ) {
        if (free.length === 0) free = new Uint8Array(CHUNK_BYTES);
        const { bytesRead } = await file.read(free, 0, free.length, null);
        if (bytesRead === 0) return;
        yield free.subarray(0, bytesRead);
        free = free.subarray(bytesRead);
      }
    } finally {
      await file.close();
    }
  } catch (error) {
    throw fileError(error, 'read', String(path));
  }
}

/** Says in which file the data is wrong. */
function inFile(thrown: unknown, path: string | URL): unknown {
  const error = ifOutOfMemory(thrown);
  if (!(error instanceof MaxMarginError) || error.code === 'file') return error;
  return new MaxMarginError(error.code, `${path === '-' ? 'Standard input' : path}: ${error.message}`, {
    cause: error.cause,
  });
}

/**
 * Reads a data file, or standard input (`-`): LIBSVM, CSV with any separator, xlsx, ARFF, JSON, JSON Lines or
 * Parquet, gzipped or not. The content tells the format.
 *
 * @example
 * const wine = await readDataset('wine.csv', { target: 'quality' });
 */
export async function readDataset(path: string | URL, options?: ReadOptions): Promise<Dataset<string | number>> {
  const chunks = readChunks(path);
  try {
    return await parseDataset(chunks, options);
  } catch (error) {
    throw inFile(error, path);
  } finally {
    await chunks.return(undefined);
  }
}

/**
 * Reads rows for a trained model a few megabytes at a time, so that the file may be larger than memory.
 *
 * @example
 * for await (const { x } of readBatches('new-wines.csv')) console.log(model.predict(x));
 */
export async function* readBatches(path: string | URL, options?: BatchOptions): AsyncGenerator<Batch> {
  const chunks = readChunks(path);
  try {
    yield* parseBatches(chunks, options);
  } catch (error) {
    throw inFile(error, path);
  } finally {
    await chunks.return(undefined);
  }
}
