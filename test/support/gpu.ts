import { createRequire } from 'node:module';
import { onTestFinished, vi } from 'vitest';
import { needs } from './needs.ts';

process.env.VK_ICD_FILENAMES = needs('swiftshader');
/** The folder of the package, or '' if there is no software GPU to be had. */
export const webgpu = process.env.VK_ICD_FILENAMES && needs('webgpu');

let dawn: GPU;

/**
 * Gives one test a software GPU of its own, as `navigator.gpu`. It may claim small buffers, and `adapt`
 * may change its device. The result counts the requests for it.
 */
export async function useGpu({ bufferBytes = 2 ** 27, adapt = (_: GPUDevice) => {} } = {}) {
  dawn ??= createRequire(import.meta.url)(webgpu).create([]);
  const devices: GPUDevice[] = [];
  const seen = { requests: 0 };
  const requestAdapter = async () => {
    seen.requests++;
    const adapter = await dawn.requestAdapter();
    const requestDevice = async () => {
      const device = await adapter.requestDevice();
      Object.defineProperty(device, 'limits', { value: limits });
      devices.push(device);
      adapt(device);
      return device;
    };
    const limits = { maxBufferSize: bufferBytes, maxStorageBufferBindingSize: bufferBytes };
    return { limits, requestDevice };
  };
  vi.stubGlobal('navigator', { gpu: { requestAdapter } });
  onTestFinished(async () => {
    vi.unstubAllGlobals();
    for (const device of devices) device.destroy();
    await Promise.all(devices.map(({ lost }) => lost));
  });
  return seen;
}

/** Calls `action` in place of a device's method, the given time that it is called. */
export function onCall(device: GPUDevice, method: string, time: number, action: (original) => unknown): void {
  const original = device[method].bind(device);
  let calls = 0;
  device[method] = (...args) => (++calls === time ? action(() => original(...args)) : original(...args));
}
