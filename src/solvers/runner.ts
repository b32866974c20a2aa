import { sumOf } from '../core/statistics.ts';
import { isTexts } from '../data/features.ts';
import { STEP_NS, VALUE_NS } from '../engine/costs.ts';
import type { Job, Runner } from './job.ts';
import { runInWorkers } from './page/run-in-workers.ts';
import { runLocally } from './run.ts';

/** SMO cannot pause within a row of the kernel matrix, and with long texts one row may take seconds. */
function hasSlowRows({ x, tasks }: Job): boolean {
  const kernel = tasks[0]?.kernel;
  if (kernel?.type !== 'subsequence' || !isTexts(x)) return false;
  return VALUE_NS.textCell * kernel.length * sumOf(x, (text) => text.length ** 2) > 2 * STEP_NS;
}

/** Solves on this thread and its helpers. Workers take the job from a page's main thread, and from one that it would block. */
export const defaultRunner: Runner = (job, options) => {
  const inPage = typeof document === 'object' && typeof Worker === 'function';
  // A function cannot be posted to a worker.
  const portable = job.tasks.every(({ kernel }) => kernel.type !== 'custom');
  return (inPage && portable) || hasSlowRows(job) ? runInWorkers(job, options) : runLocally(job, options);
};
