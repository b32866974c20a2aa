// The part of the choice of a device that needs no code for the GPU, which is loaded only for jobs that pass it.

import type { Matrix } from '../data/features.ts';
import { gpuStartNanoseconds, VALUE_NS, valuesNeeded } from '../engine/costs.ts';
import { coreCount } from '../engine/threads/thread.ts';
import { suitsGpu } from '../kernels/devices.ts';
import type { Job, RunOptions } from './job.ts';

/** Of the rows that become support vectors. */
const HIGH_SHARE = 0.3;

/** Whether the GPU can take the job and, unless it was asked for, might save more than it costs to start. */
export function mayUseGpu({ x, y, tasks }: Job, device: RunOptions['device'] = 'auto'): boolean {
  const [{ solver, kernel }] = tasks;
  if (device === 'cpu' || solver.type !== 'smo' || !suitsGpu(kernel, x)) return false;
  if (device === 'gpu') return true;
  const values = tasks.reduce((sum, { rows = y, fits }) => sum + valuesNeeded(rows.length, fits.length, HIGH_SHARE), 0);
  const { rows, columns, values: given } = x as Matrix;
  const onOneCore = values * (VALUE_NS.float32 + (VALUE_NS.denseWord * given.length) / rows / 2);
  const start = gpuStartNanoseconds(rows * columns);
  return onOneCore > start && onOneCore > start * coreCount();
}
