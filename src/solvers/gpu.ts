import { runSteps } from '../core/steps.ts';
import type { Matrix } from '../data/features.ts';
import type { CpuData } from '../kernels/cpu/device.ts';
import { GpuFailure, lacksPackage, openGpu } from '../kernels/gpu/adapter.ts';
import { GpuDevice } from '../kernels/gpu/device.ts';
import { type DualData, dualBackend } from './dual/backend.ts';
import type { FitResult } from './job.ts';
import { type PackedJob, solveInTurn, solveOnThreads } from './tasks.ts';

export type DualJob = PackedJob<DualData<CpuData>>;

/** Solves a job that the CPU has packed with kernel values from the GPU, and says so in the results. */
export async function solveOnGpu(packed: DualJob): Promise<FitResult[][]> {
  const { job, data, resources, control } = packed;
  const { pool } = resources;
  pool.trace?.enter('start the GPU', 1);
  const device = new GpuDevice(await openGpu().finally(() => pool.trace?.leave()));
  try {
    try {
      const sending = device.upload(pool, data.packed, job.x as Matrix, job.tasks[0].kernel);
      await runSteps(pool.traced('upload', job.y.length, sending), control);
    } catch (error) {
      if (!(error instanceof GpuFailure)) throw error;
      device.failure = error;
    }
    const results = await (device.failure
      ? solveOnThreads(packed)
      : solveInTurn({ ...packed, backend: dualBackend(device) }));
    for (const result of device.wasUsed ? results.flat() : []) result.device = 'gpu';
    if (device.failure) results[0][0].deviceNote = `The GPU ${device.failure.message}, so the CPU finished the work.`;
    return results;
  } finally {
    device.release();
  }
}

let hasMentioned = false;

/** For a long fit on the CPU. It has something to say once in a process, and only in Node without the package. */
export function mentionOfGpu(): string | undefined {
  if (hasMentioned || !lacksPackage()) return undefined;
  hasMentioned = true;
  return 'A GPU may make this fit faster. To try one, run npm install webgpu, and set device to gpu.';
}
