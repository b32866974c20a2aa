import { MaxMarginError } from '../../core/errors.ts';

/** GPUBufferUsage, which Node lacks. GPUMapMode has the first two as well. */
export const USAGE = { read: 1, write: 2, source: 4, destination: 8, uniform: 64, storage: 128 };

/** The GPU was lost, is out of memory, or refused a command. What was asked of it is not done. */
export class GpuFailure extends Error {}

/** A GPU, which all jobs of a thread share. */
export class Gpu {
  readonly device: GPUDevice;
  /** The most that a shader can be given in one buffer. */
  readonly bufferBytes: number;
  isLost = false;
  /** How many multiply-adds it has shown that it can do between two pauses. It changes no result. */
  stepWork = 2 ** 26;
  private readonly pipelines = new Map<string, Promise<GPUComputePipeline>>();

  constructor(device: GPUDevice) {
    this.device = device;
    this.bufferBytes = Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize);
    void device.lost.then(() => (this.isLost = true));
  }

  /** Each is compiled once, on another thread. */
  pipeline(code: string): Promise<GPUComputePipeline> {
    const { device, pipelines } = this;
    const made =
      pipelines.get(code) ??
      this.checked(() =>
        device.createComputePipelineAsync({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } }),
      );
    pipelines.set(code, made);
    // Its user hears of a failure, but may ask only later.
    made.catch(() => {});
    return made;
  }

  /** Gives commands, and waits for what they return. WebGPU does not throw its errors, so they are collected here. */
  async checked<Result>(commands: () => Promise<Result> | Result): Promise<Result> {
    const { device } = this;
    device.pushErrorScope('validation');
    device.pushErrorScope('out-of-memory');
    const work = (async () => commands())();
    const scopes = Promise.all([device.popErrorScope(), device.popErrorScope()]);
    const [errors, outcome] = await Promise.allSettled([scopes, work]);
    const [outOfMemory, refusal] = errors.status === 'fulfilled' ? errors.value : [];
    if (outOfMemory) throw new GpuFailure('ran out of memory');
    if (refusal) throw new GpuFailure(`refused a command (${refusal.message.split('\n')[0]})`);
    if (outcome.status === 'rejected' || this.isLost) throw new GpuFailure('was lost', { cause: outcome });
    return outcome.value;
  }
}

/** Node's entry to WebGPU, which crashes the process if it is collected. */
let dawn: GPU | undefined;
let opening: Promise<Gpu> | undefined;

function noGpu(cause: string, cure: string): MaxMarginError {
  return new MaxMarginError('unsupported', `The GPU cannot be used: ${cause}. ${cure}, or set device to cpu.`);
}

/** Out of the sight of bundlers, since the package is optional and for Node alone. */
function nodeRequire(): NodeJS.Require | undefined {
  return globalThis.process?.getBuiltinModule?.('node:module').createRequire(import.meta.url);
}

/** Whether this is Node without the package that gives it WebGPU. */
export function lacksPackage(): boolean {
  if (globalThis.navigator?.gpu) return false;
  try {
    nodeRequire()?.resolve('webgpu');
    return false;
  } catch {
    return true;
  }
}

function entryPoint(): GPU {
  if (globalThis.navigator?.gpu) return navigator.gpu;
  const require = nodeRequire();
  if (!require) throw noGpu('this page has no WebGPU', 'Serve it over HTTPS to a current browser');
  if (lacksPackage()) throw noGpu('Node needs the package webgpu for it', 'Run npm install webgpu');
  try {
    dawn ??= require('webgpu').create([]) as GPU;
    return dawn;
  } catch (error) {
    throw noGpu(`the package webgpu did not load (${(error as Error).message.split('\n')[0]})`, 'Install it again');
  }
}

async function requestGpu(): Promise<Gpu> {
  const adapter = await entryPoint().requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw noGpu('WebGPU finds no adapter', "Install the card's driver (on Linux, for Vulkan)");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter
    .requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } })
    .catch((error: Error) => {
      throw noGpu(`it did not start (${error.message.split('\n')[0]})`, 'Close other programs that use it');
    });
  return new Gpu(device);
}

/** This thread's GPU, which may be a software one. One that was lost is asked for again. */
export function openGpu(): Promise<Gpu> {
  opening = opening?.then((gpu) => (gpu.isLost ? requestGpu() : gpu), requestGpu) ?? requestGpu();
  return opening;
}
