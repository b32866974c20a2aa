import { pathToFileURL } from 'node:url';
import { MaxMarginError } from '../core/errors.ts';
import { invalidOption } from '../core/options.ts';
import type { KernelFunction } from '../kernels/kernel.ts';
import { loadModel } from '../model/all-routes.ts';
import type { Model } from '../model/load.ts';
import { readBytes } from './files.ts';

export const MODEL = "a model file, ours or LIBSVM's";

export async function openModel(path: string, { kernelFile }: { kernelFile?: string } = {}): Promise<Model> {
  const kernel = kernelFile === undefined ? undefined : (await loadKernel(kernelFile)).compute;
  const bytes = await readBytes(path);
  return loadModel(bytes, { kernel }).catch((error) => {
    throw error instanceof MaxMarginError ? new MaxMarginError(error.code, `${path}: ${error.message}`) : error;
  });
}

/** Runs a module that the user named with `--kernel-file`. Nothing in a model file is ever run. */
export async function loadKernel(path: string): Promise<{ compute: KernelFunction; texts?: boolean }> {
  const module = await import(pathToFileURL(path).href).catch((error: Error) => {
    throw new MaxMarginError('file', `Cannot load the kernel ${path}: ${error.message}`);
  });
  if (typeof module.default === 'function') return { compute: module.default, texts: module.texts };
  throw invalidOption(`${path} must export its kernel: export default (x, z) => ….`);
}
