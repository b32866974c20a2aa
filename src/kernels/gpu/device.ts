import type { Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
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

/** No measurement: it only tells the solver that values are cheap, and not worth working sets that save them. */
const VALUE_NS = 1;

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
    const traits = { nanoseconds: VALUE_NS, largest, error, isRounded: false, isNarrow: false };
    const blocks = new GpuBlocks(this.buffers, kernel, stored.format);
    const arena = pool.engine.arena();
    const values = { pool, blocks, stored, traits, outcome: this };
    return [new GpuMatrix(values, onCpu, arena, arena.copy(Uint32Array, rows)), exact];
  }

  release(): void {
    this.buffers.release();
  }
}
