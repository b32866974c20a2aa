import { together } from '../../core/progress.ts';
import { canShareMemory, coreCount } from '../../engine/threads/thread.ts';
import { script } from '../../generated/solver-script.ts';
import { canUseGpu } from '../device.ts';
import { defaultMemory, type Runner } from '../job.ts';
import { Delegate } from './delegate.ts';

/** Each has a memory and a copy of the data, and a page can hold only so many. */
const MOST_WORKERS = 8;

const delegates: Delegate[] = [];
/** Its script has the code for the GPU as well, and is loaded only for a job that uses it. */
let withGpu: Delegate | undefined;

/**
 * Runs a job off a page's main thread. In a cross-origin isolated page one worker takes it, with helpers that share
 * its memory. Elsewhere the tasks are dealt out, like cards, to workers that share nothing.
 */
export const runInWorkers: Runner = async (job, options) => {
  if (options.device === 'gpu' && canUseGpu(job)) {
    const { script: gpuCode } = await import('../../generated/gpu-script.ts');
    withGpu ??= new Delegate(gpuCode + script);
    return withGpu.run(job, options);
  }
  const workers = canShareMemory() ? 1 : Math.min(options.threads ?? Infinity, coreCount(), MOST_WORKERS);
  while (delegates.length < workers) delegates.push(new Delegate(script));
  const chosen = delegates
    .slice(0, workers)
    .sort((a, b) => a.load - b.load)
    .slice(0, job.tasks.length);
  const hands = chosen.length;
  const memory = (options.memory ?? defaultMemory()) / hands;

  const results = await together([...chosen.entries()], options, ([hand, delegate], control) => {
    const tasks = job.tasks.filter((_, task) => task % hands === hand);
    return delegate.run({ ...job, tasks }, { ...options, ...control, device: 'cpu', memory });
  });
  return job.tasks.map((_, task) => results[task % hands][Math.floor(task / hands)]);
};
