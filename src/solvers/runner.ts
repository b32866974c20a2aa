import type { Runner } from './job.ts';
import { runInWorkers } from './page/run-in-workers.ts';
import { runLocally } from './run.ts';

/** Solves on this thread and its helpers, except that a page's main thread hands the job to workers. */
export const defaultRunner: Runner = (job, options) => {
  const inPage = typeof document === 'object' && typeof Worker === 'function';
  // A function cannot be posted to a worker.
  const portable = job.tasks.every(({ kernel }) => kernel.type !== 'custom');
  return inPage && portable ? runInWorkers(job, options) : runLocally(job, options);
};
