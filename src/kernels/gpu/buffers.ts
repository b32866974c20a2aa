import { type Gpu, USAGE } from './adapter.ts';

/** A job's buffers on the GPU, by name. Commands run in order, so one buffer can serve one call after another. */
export class Buffers {
  readonly gpu: Gpu;
  private readonly named = new Map<string, GPUBuffer>();

  constructor(gpu: Gpu) {
    this.gpu = gpu;
  }

  /** At least this large. If it has to grow, its contents are lost. */
  get(name: string, bytes: number, usage: number = USAGE.storage | USAGE.source | USAGE.destination): GPUBuffer {
    const old = this.named.get(name);
    if (old && old.size >= bytes) return old;
    old?.destroy();
    const size = Math.max(bytes, Math.min(2 * (old?.size ?? 0), this.gpu.bufferBytes));
    const made = this.gpu.device.createBuffer({ size, usage });
    this.named.set(name, made);
    return made;
  }

  /** The values must not lie in shared memory, on which Node's WebGPU crashes. */
  holding(name: string, values: Uint32Array<ArrayBuffer> | Float32Array<ArrayBuffer>, usage?: number): GPUBuffer {
    const buffer = this.get(name, values.byteLength, usage);
    this.gpu.device.queue.writeBuffer(buffer, 0, values);
    return buffer;
  }

  uniform(name: string, values: Uint32Array<ArrayBuffer>): GPUBuffer {
    return this.holding(name, values, USAGE.uniform | USAGE.destination);
  }

  submit(record: (commands: GPUCommandEncoder) => void): void {
    const commands = this.gpu.device.createCommandEncoder();
    record(commands);
    this.gpu.device.queue.submit([commands.finish()]);
  }

  dispatch(pipeline: GPUComputePipeline, bound: GPUBuffer[], x: number, y: number): void {
    const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const group = this.gpu.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    this.submit((commands) => {
      const pass = commands.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(x, y);
      pass.end();
    });
  }

  /** The first bytes of a buffer, once the commands so far have run. They last until the next call. */
  async read(source: GPUBuffer, bytes: number): Promise<ArrayBuffer> {
    const copy = this.get('read', bytes, USAGE.read | USAGE.destination);
    copy.unmap();
    this.submit((commands) => commands.copyBufferToBuffer(source, 0, copy, 0, bytes));
    await copy.mapAsync(USAGE.read, 0, bytes);
    return copy.getMappedRange(0, bytes);
  }

  release(): void {
    for (const buffer of this.named.values()) buffer.destroy();
    this.named.clear();
  }
}
