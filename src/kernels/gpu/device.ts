import type { Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import { GPU } from '../../engine/costs.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { largestValue } from '../accuracy.ts';
import { type CpuData, cpu } from '../cpu/device.ts';
import type { Kernel } from '../kernel.ts';
import type { Device, KernelMatrix, Use } from '../matrix.ts';
import type { Layout } from '../packing/layout.ts';
import type { Gpu, GpuFailure } from './adapter.ts';
import { GpuBlocks, pipelinesFor, termError } from './blocks.ts';
import { Buffers } from './buffers.ts';
import { GpuMatrix } from './gpu-matrix.ts';
import { type GpuRows, upload } from './rows.ts';

const PROBE_NS = 3e6;

/** The CPU's device with a job's rows on the GPU as well, which takes the place of its precisions below float64. */
export class GpuDevice implements Device<CpuData> {
  readonly programs = cpu.programs;
  readonly pack = cpu.pack;
  readonly nanoseconds = cpu.nanoseconds;
  failure?: GpuFailure;
  /** Whether a task has been given a matrix on the GPU. */
  wasUsed = false;
  private readonly buffers: Buffers;
  private stored?: GpuRows;

  constructor(gpu: Gpu) {
    this.buffers = new Buffers(gpu);
  }

  /** Sends the rows that the CPU has packed, and meanwhile compiles the shaders that the kernel is likely to need. */
  *upload(pool: ThreadPool, { layout, exact }: CpuData, x: Matrix, kernel: Kernel): Steps<void> {
    const rows = { ...exact.rows, storage: 'dense', lane: 'float32', words: (layout as Layout).width } as const;
    for (const use of ['store', 'multiply'] as const)
      pipelinesFor(this.buffers.gpu, kernel, { rows, valueBytes: 4 }, use);
    this.stored = yield* upload(pool, this.buffers, layout as Layout, x);
  }

  /** Nanoseconds for one value, in a product of some of the rows that is doubled until it takes a while. */
  *timeOneValue(kernel: Kernel): Steps<number> {
    const stored = this.stored as GpuRows;
    const { count } = stored.format.rows;
    const blocks = new GpuBlocks(this.buffers, kernel, stored.format);
    let best = Infinity;
    for (let size = 512, time = 0; time < PROBE_NS && size <= 2 ** 16; size *= 2) {
      const some = { of: stored, list: new Uint32Array(size).map((_, k) => k % count) };
      const began = performance.now();
      yield* blocks.multiply(some, some, new Float64Array(size), 1);
      // The first may have waited for the compiler.
      if (size > 512) time = 1e6 * (performance.now() - began);
      if (time) best = Math.min(best, time / size ** 2);
    }
    return best;
  }

  open(pool: ThreadPool, data: CpuData, use: Use, rows: Uint32Array, memory: number): KernelMatrix[] {
    const { stored } = this;
    const { kernel } = use;
    if (!stored || this.failure) return cpu.open(pool, data, use, rows, memory);
    const largest = largestValue(kernel, stored.format.rows.largestNorm);
    const error = termError(kernel, stored.format);
    if (!(error < 1e-3 * largest)) return cpu.open(pool, data, use, rows, memory);
    this.wasUsed = true;
    const [onCpu, finer] = cpu.open(pool, { ...data, rounded: undefined }, use, rows, memory);
    const exact = finer ?? cpu.open(pool, { ...data, fast: undefined }, use, rows, memory)[0];
    const traits = { nanoseconds: GPU.valueNs, largest, error, isRounded: false, isNarrow: false };
    const blocks = new GpuBlocks(this.buffers, kernel, stored.format);
    const arena = pool.engine.arena();
    const values = { pool, blocks, stored, traits, outcome: this };
    return [new GpuMatrix(values, onCpu, arena, arena.copy(Uint32Array, rows)), exact];
  }

  release(): void {
    this.buffers.release();
  }
}
