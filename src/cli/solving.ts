import type { Runner } from '../solvers/job.ts';
import type { AnyOptions } from '../train/options.ts';
import { checkOptions } from '../train/settings.ts';
import { obstacleToPrimal } from '../train/solver-choice.ts';
import type { Problem } from './problem.ts';
import { withProgress } from './progress.ts';
import { note } from './terminal.ts';

const LANDMARKS = '--landmarks 2000 gives an approximation sooner. Check its score: a narrow kernel needs more.';
/** What 2,000 landmarks take on two cores, from a9a, ijcnn1 and covtype. */
const LANDMARK_SECONDS_A_ROW = 6e-5;
/** With fewer rows, that many landmarks would save little. */
const MANY_ROWS = 10_000;

/** Runs long work on a problem under a progress bar, on this machine or on a cluster. */
export async function solve<Result>(
  label: string,
  problem: Problem,
  { redis }: { redis?: string },
  work: (options: AnyOptions) => Promise<Result>,
): Promise<Result> {
  const { options } = problem;
  const shortcut = { advice: LANDMARKS, seconds: problem.dataset.y.length * LANDMARK_SECONDS_A_ROW };
  const line = { label, shortcut: suitsLandmarks(problem) ? shortcut : undefined };
  const workOn = (runner?: Runner) => withProgress(line, (onProgress) => work({ ...options, onProgress, runner }));
  if (redis === undefined) return workOn();
  const { withCluster } = await import('../cluster/cluster.ts');
  return withCluster(redis, workOn, { onNote: note });
}

/** Whether this is an exact kernel fit of a problem that landmarks can solve too. */
function suitsLandmarks({ task, dataset, options }: Problem): boolean {
  const { solver, formulation } = checkOptions(task, options);
  return solver.type === 'smo' && !obstacleToPrimal(formulation) && dataset.y.length >= MANY_ROWS;
}
