import { once } from 'node:events';
import { MaxMarginError } from '../core/errors.ts';
import { checkAgainst, functionOption, positiveOption } from '../core/options.ts';
import { throwIfAborted } from '../core/steps.ts';
import { count } from '../core/wording.ts';
import type { Runner } from '../solvers/job.ts';
import { Coordinator } from './coordinator.ts';
import { clusterError, connect, reasonOf, within } from './redis.ts';
import { QUEUE, Store } from './store.ts';

export interface ClusterOptions {
  /** Seconds to wait for Redis or the workers to come back, once they have been there: 15 by default. */
  patience?: number;
  /** Hears of tasks that an earlier run had finished. */
  onNote?: (note: string) => void;
}

const CLUSTER_OPTIONS = { patience: positiveOption(), onNote: functionOption() };
const CLEAN_UP_MS = 1000;

/**
 * Gives `work` a runner whose fits run on the workers of a Redis, with the same results as local ones.
 * If the work fails or the process dies, the same call made within a day resumes from the finished tasks.
 *
 * @example
 * const best = await withCluster('redis://localhost', (runner) => tune(trainClassifier, data, { runner }));
 */
export async function withCluster<Result>(
  url: string,
  work: (runner: Runner) => Promise<Result>,
  options: ClusterOptions = {},
): Promise<Result> {
  checkAgainst(CLUSTER_OPTIONS, options, 'a cluster');
  const patience = Math.min(2 ** 31 - 1, 1000 * (options.patience ?? 15));
  const { redis, bullmq, address } = await connect(url, patience);
  // Each failed command reports its own error.
  const queue = new bullmq.Queue(QUEUE.name, { connection: redis, prefix: QUEUE.prefix }).on('error', () => {});
  const coordinator = new Coordinator(new Store(redis), queue, patience);

  const runner: Runner = (job, running) =>
    unlessAborted(running.signal, coordinator.run(job, running)).catch((error) => {
      if (error instanceof MaxMarginError) throw error;
      throw clusterError(`Redis at ${address} failed: ${reasonOf(error)}. When it works, run this again to resume.`);
    });

  let finished = false;
  try {
    const result = await work(runner);
    finished = true;
    if (coordinator.resumed > 0)
      options.onNote?.(`Resumed: an earlier run had finished ${count(coordinator.resumed, 'task')}.`);
    return result;
  } finally {
    // Whatever cannot be removed now expires by itself.
    await within(
      CLEAN_UP_MS,
      coordinator.cleanUp(finished).then(() => queue.close()),
    ).catch(() => {});
    redis.disconnect();
  }
}

/** Cancelling must not wait for a Redis that is away. */
function unlessAborted<Result>(signal: AbortSignal | undefined, work: Promise<Result>): Promise<Result> {
  if (!signal) return work;
  const ended = new AbortController();
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort', { signal: ended.signal });
  return Promise.race([work, aborted.then(() => throwIfAborted(signal) as never)]).finally(() => ended.abort());
}
