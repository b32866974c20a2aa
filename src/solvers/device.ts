// The choice of a device. The code for the GPU is loaded only when it is wanted.
import type { Matrix } from '../data/features.ts';
import { type DeviceName, suitsGpu } from '../kernels/devices.ts';
import type { DualJob } from './gpu.ts';
import type { FitResult, Job } from './job.ts';
import { type PackedJob, solveOnThreads } from './tasks.ts';

/** A fit that takes this long, on rows of this many values, spends most of its time on dot products. */
const WORTH_MENTIONING = { milliseconds: 10_000, valuesInRow: 32 };

export function canUseGpu({ x, tasks: [{ solver, kernel }] }: Job): boolean {
  return solver.type === 'smo' && suitsGpu(kernel, x);
}

/** 'auto' is the CPU: without times from a hardware GPU, there is no telling where one would be faster. */
export async function solveOn(device: DeviceName, packed: PackedJob): Promise<FitResult[][]> {
  if (device === 'cpu' || !canUseGpu(packed.job)) return solveOnThreads(packed);
  if (device === 'gpu') return (await import('./gpu.ts')).solveOnGpu(packed as DualJob);
  const began = performance.now();
  const results = await solveOnThreads(packed);
  const { rows, values } = packed.job.x as Matrix;
  if (performance.now() - began > WORTH_MENTIONING.milliseconds && values.length >= WORTH_MENTIONING.valuesInRow * rows)
    results[0][0].deviceNote = (await import('./gpu.ts')).mentionOfGpu();
  return results;
}
