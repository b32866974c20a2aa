// How a packed job's tasks are shared among this machine's threads.
import { asPart, type Control, runSteps, type Steps, throwIfAborted, watched } from '../core/steps.ts';
import { request } from '../engine/threads/request.ts';
import { workersOf } from '../engine/threads/workers.ts';
import type { Backend, Resources } from './backend.ts';
import type { FitResult, Job } from './job.ts';
import { ACTIVE, CANCELLED, type Finished, fractionDone, hasTasksLeft, PROGRESS, type Queue, workOn } from './queue.ts';
import type { Labels } from './rows.ts';

const DOUBLE_THREADS_MS = 100;

export interface PackedJob<Data = unknown> {
  job: Job;
  backend: Backend<Data>;
  /** What the back end's `pack` gave. */
  data: Data;
  resources: Resources;
  control: Control;
}

export function solveOnThreads(packed: PackedJob): Promise<FitResult[][]> {
  const { job, backend, data, resources, control } = packed;
  const { pool } = resources;
  const costs = job.tasks.map((task) => backend.nanoseconds(data, task));
  const total = costs.reduce((sum, cost) => sum + cost, 0);
  const hasHelp = job.tasks[0].kernel.type !== 'custom' && pool.expect(total);
  // Whole tasks keep threads busier than shared passes do, unless one task would be left running alone.
  const isLevel = costs.every((cost) => cost <= total / (2 * pool.threads) || cost < 20e6);
  return hasHelp && isLevel && costs.length > 1
    ? sideBySide(queueOf(packed, costs), resources, control)
    : solveInTurn(packed);
}

/** One task after another, each on all threads. */
export function solveInTurn(packed: PackedJob): Promise<FitResult[][]> {
  return runSteps(packed.resources.pool.traced('solve', packed.job.tasks.length, inTurn(packed)), packed.control);
}

function* inTurn({ job, backend, data, resources }: PackedJob): Steps<FitResult[][]> {
  const results: FitResult[][] = [];
  const count = job.tasks.length;
  for (const [k, task] of job.tasks.entries()) {
    results.push(yield* asPart(backend.solve(data, job, task, resources), k / count, (k + 1) / count));
  }
  return results;
}

function queueOf({ job, data, resources: { pool, memory }, control: { deadline } }: PackedJob, costs: number[]): Queue {
  const labels: Labels = { y: job.y, weights: job.weights };
  const tasks = [...job.tasks.entries()].sort(([a], [b]) => costs[b] - costs[a]);
  const words = new Int32Array(new SharedArrayBuffer(4 * (PROGRESS + 1)));
  return { packed: data, labels, tasks, words, memory: memory / pool.threads, deadline };
}

/** A task on each thread. This one takes its share, and its passes get the help of workers that have run out. */
async function sideBySide(queue: Queue, { pool }: Resources, control: Control): Promise<FitResult[][]> {
  const { words, tasks } = queue;
  const workers = workersOf(pool.engine);
  const finished: Finished = [];
  let failure: unknown;
  let wake = (): void => {};
  const pause = (): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(() => wake(), 20);
      wake = () => resolve(clearTimeout(timer));
    });
  let busy = 1;
  const employ = (threads: number): void => {
    for (; busy < Math.min(threads, pool.threads, tasks.length) && hasTasksLeft(queue); busy++) {
      request<Finished>(workers, busy, queue)
        .then((theirs) => finished.push(...theirs))
        .catch((error) => (failure ??= error))
        .then(() => wake());
    }
  };
  employ(workers.size + 1);
  // The estimate that started those threads may be far too low.
  const growth = setInterval(() => workers.failure || employ(2 * busy), DOUBLE_THREADS_MS);
  try {
    const steps = pool.traced('solve side by side', tasks.length, workOn(queue, pool));
    const own = await runSteps(
      control.onProgress ? watched(steps, ({ gap }) => ({ fraction: fractionDone(queue), gap })) : steps,
      control,
    );
    while (own.length + finished.length < tasks.length) {
      if (failure) throw failure;
      throwIfAborted(control.signal);
      control.onProgress?.({ fraction: fractionDone(queue) });
      await pause();
    }
    return [...own, ...finished].sort(([a], [b]) => a - b).map(([, results]) => results);
  } finally {
    clearInterval(growth);
    Atomics.store(words, CANCELLED, 1);
    while (Atomics.load(words, ACTIVE) > 0 && !workers.failure) await pause();
  }
}
