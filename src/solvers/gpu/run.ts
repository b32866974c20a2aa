import { MaxMarginError } from '../../core/errors.ts';
import { isPast, runSteps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import { GPU, gpuStartNanoseconds, valuesNeeded } from '../../engine/costs.ts';
import { coreCount } from '../../engine/threads/thread.ts';
import { type CpuData, cpu } from '../../kernels/cpu/device.ts';
import type { DeviceName } from '../../kernels/devices.ts';
import { nanosecondsPerValue } from '../../kernels/evaluation/evaluator.ts';
import { type Gpu, GpuFailure, lacksPackage, openGpu } from '../../kernels/gpu/adapter.ts';
import { GpuDevice } from '../../kernels/gpu/device.ts';
import { type DualData, dualBackend } from '../dual/backend.ts';
import type { FitResult, Task } from '../job.ts';
import { type PackedJob, solveInTurn, solveOnThreads } from '../tasks.ts';
import { supportShare } from './pilot.ts';

export type DualJob = PackedJob<DualData<CpuData>>;

const HINT = 'A GPU would make this fit faster. If this machine has one, run npm install webgpu.';
/** A fit is long from this many seconds on. */
const LONG = 5;
let hasHinted = false;

/** Solves on the GPU if it was asked for or will be faster, and says so in the results. */
export async function solveOnBestDevice(packed: DualJob, asked: DeviceName): Promise<FitResult[][]> {
  const { job, data, resources, control } = packed;
  const solve = (): Promise<FitResult[][]> => solveOnThreads(packed);
  if (asked === 'auto' && lacksPackage()) return solveAndHint(solve);
  const workload = asked === 'gpu' ? undefined : await workloadOf(packed);
  if (isPast(control.deadline) || (workload && !gains(workload, (job.x as Matrix).columns / GPU.fastest)))
    return solve();
  const { pool } = resources;
  pool.trace?.enter('start the GPU', 1);
  const gpu = await (workload ? hardwareGpu() : openGpu()).finally(() => pool.trace?.leave());
  if (!gpu) return solve();
  const device = new GpuDevice(gpu);
  try {
    try {
      const sending = device.upload(pool, data.packed, job.x as Matrix, job.tasks[0].kernel);
      await runSteps(pool.traced('upload', job.y.length, sending), control);
      if (
        workload &&
        !gains({ ...workload, start: 0 }, await runSteps(device.timeOneValue(job.tasks[0].kernel), control))
      )
        return await solve();
    } catch (error) {
      if (!(error instanceof GpuFailure)) throw error;
      device.failure = error;
    }
    const results = await (device.failure ? solve() : solveInTurn({ ...packed, backend: dualBackend(device) }));
    for (const result of device.wasUsed ? results.flat() : []) result.device = 'gpu';
    if (device.failure) results[0][0].deviceNote = `The GPU ${device.failure.message}, so the CPU finished the work.`;
    return results;
  } finally {
    device.release();
  }
}

/** The part of a job's time that depends on the device. */
interface Workload {
  /** Nanoseconds: for its kernel values on all cores, for the GPU's start, and for what the GPU adds to the rest. */
  onCpu: number;
  start: number;
  overhead: number;
  values: number;
}

/** It goes by the machine's cores and not by the `threads` option, which must not change a model. */
async function workloadOf({ job, data, resources, control }: DualJob): Promise<Workload> {
  const { tasks, y } = job;
  const { rows: count, columns } = job.x as Matrix;
  const solve = (task: Task) => dualBackend(cpu).solve(data, job, task, resources);
  const piloting = resources.pool.traced('pilot', 1, supportShare(job, tasks[tasks.length >> 1], solve));
  const share = await runSteps(piloting, control);
  const { rounded, fast, exact } = data.packed;
  const cores = coreCount();
  const workload = { onCpu: 0, start: gpuStartNanoseconds(count * columns), overhead: 0, values: 0 };
  for (const { rows = y, fits, kernel } of tasks) {
    const values = valuesNeeded(rows.length, fits.length, share);
    const isNarrow = kernel.type === 'rbf' && data.packed.narrowGammas.includes(kernel.gamma);
    if (!isNarrow) workload.onCpu += (values * nanosecondsPerValue(kernel, rounded ?? fast ?? exact)) / cores;
    workload.overhead += (values / rows.length) * GPU.supportVectorNs;
    workload.values += values;
  }
  return workload;
}

function gains({ onCpu, start, overhead, values }: Workload, valueNs: number): boolean {
  return onCpu > start + overhead + values * valueNs;
}

async function hardwareGpu(): Promise<Gpu | undefined> {
  try {
    const gpu = await openGpu();
    return gpu.isSoftware ? undefined : gpu;
  } catch (error) {
    if (!(error instanceof MaxMarginError)) throw error;
  }
}

async function solveAndHint(solve: () => Promise<FitResult[][]>): Promise<FitResult[][]> {
  const began = performance.now();
  const results = await solve();
  if (hasHinted || performance.now() - began < 1000 * LONG) return results;
  hasHinted = true;
  results[0][0].deviceNote = HINT;
  return results;
}
