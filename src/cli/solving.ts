import type { Runner } from '../solvers/job.ts';
import type { AnyOptions } from '../train/options.ts';
import { checkOptions } from '../train/settings.ts';
import type { Problem } from './problem.ts';
import { withProgress } from './progress.ts';
import { note } from './terminal.ts';

const LANDMARKS = 'For a close approximation in far less time, try --landmarks 2000.';

/** Runs long work on a problem under a progress bar, on this machine or on a cluster. */
export async function solve<Result>(
  label: string,
  { task, options }: Problem,
  { redis }: { redis?: string },
  work: (options: AnyOptions) => Promise<Result>,
): Promise<Result> {
  const { solver, formulation } = checkOptions(task, options);
  const takesLandmarks = /smo/.test(solver.type) && ['c-svc', 'epsilon-svr'].includes(formulation.type);
  const line = { label, shortcut: takesLandmarks ? LANDMARKS : undefined };
  const workOn = (runner?: Runner) => withProgress(line, (onProgress) => work({ ...options, onProgress, runner }));
  if (redis === undefined) return workOn();
  const { withCluster } = await import('../cluster/cluster.ts');
  return withCluster(redis, workOn, { onNote: note });
}
