import { asPart, type Control, type Progress, runSteps, type Steps, throwIfAborted, watched } from '../core/steps.ts';
import { currentEngine } from '../engine/engine.ts';
import { request } from '../engine/threads/request.ts';
import { ThreadPool } from '../engine/threads/thread-pool.ts';
import { useWorkerScript, workersOf } from '../engine/threads/workers.ts';
import type { Trace } from '../engine/trace.ts';
import { script } from '../generated/solver-script.ts';
import type { Backend, Resources } from './backend.ts';
import { backendOf } from './backends.ts';
import { mayUseGpu } from './device.ts';
import type { PackedJob } from './gpu/run.ts';
import { defaultMemory, type FitResult, type Job, type RunOptions } from './job.ts';
import { ACTIVE, CANCELLED, type Finished, fractionDone, hasTasksLeft, PROGRESS, type Queue, workOn } from './queue.ts';
import type { Labels } from './rows.ts';

/** The default bound is 1 GiB. The rest of it is left to the runtime and to the solver's own arrays. */
const CACHE_SHARE = 0.75;
const REPORT_EVERY_MS = 50;
const DOUBLE_THREADS_MS = 100;

/** Runs a job on this machine's threads. A trace learns how the calling thread spends its time. */
export async function runLocally(job: Job, options: RunOptions, trace?: Trace): Promise<FitResult[][]> {
  if (job.tasks.length === 0) return [];
  // The copy of this code inside a worker has no script, and was given one.
  if (script) useWorkerScript(script);
  const backend = backendOf(job.tasks[0].solver);
  const pool = new ThreadPool(currentEngine(), options.threads, trace);
  for (const program of backend.programs) pool.engine.load(program);
  const control: Control = {
    signal: options.signal,
    deadline: options.deadline,
    onProgress: throttled(options.onProgress),
  };
  const memory = CACHE_SHARE * (options.memory ?? defaultMemory());
  const resources: Resources = { pool, memory };
  const arena = pool.engine.arena();
  try {
    const packed = await runSteps(pool.traced('pack', job.y.length, backend.pack(job, pool, arena)), control);
    const solve = (other?: Backend<unknown>): Promise<FitResult[][]> =>
      other
        ? solveInTurn(other, packed, job, resources, control)
        : solveOnCpu(backend, packed, job, resources, control);
    const onGpu = mayUseGpu(job, options.device) && (await import('./gpu/run.ts')).solveOnBestDevice;
    const results = await (onGpu
      ? onGpu({ job, data: packed as PackedJob['data'], resources, control, solve }, options.device ?? 'auto')
      : solve());
    for (const result of results.flat()) backend.finish?.(packed, job, result);
    options.onProgress?.({ fraction: 1, gap: results[0][0]?.gap });
    return results;
  } finally {
    arena.release();
  }
}

function solveOnCpu(
  backend: Backend<unknown>,
  packed: unknown,
  job: Job,
  resources: Resources,
  control: Control,
): Promise<FitResult[][]> {
  const { pool } = resources;
  const costs = job.tasks.map((task) => backend.nanoseconds(packed, task));
  const total = costs.reduce((sum, cost) => sum + cost, 0);
  const hasHelp = job.tasks[0].kernel.type !== 'custom' && pool.expect(total);
  // Whole tasks keep threads busier than shared passes do, unless one task would be left running alone.
  const isLevel = costs.every((cost) => cost <= total / (2 * pool.threads) || cost < 20e6);
  return hasHelp && isLevel && costs.length > 1
    ? sideBySide(queueOf(job, packed, costs, resources, control), resources, control)
    : solveInTurn(backend, packed, job, resources, control);
}

function solveInTurn(
  ...[backend, packed, job, resources, control]: Parameters<typeof solveOnCpu>
): Promise<FitResult[][]> {
  return runSteps(resources.pool.traced('solve', job.tasks.length, inTurn(backend, packed, job, resources)), control);
}

/** One task after another, each on all threads. */
function* inTurn(backend: Backend<unknown>, packed: unknown, job: Job, resources: Resources): Steps<FitResult[][]> {
  const results: FitResult[][] = [];
  const count = job.tasks.length;
  for (const [k, task] of job.tasks.entries()) {
    results.push(yield* asPart(backend.solve(packed, job, task, resources), k / count, (k + 1) / count));
  }
  return results;
}

function queueOf(
  job: Job,
  packed: unknown,
  costs: number[],
  { pool, memory }: Resources,
  { deadline }: Control,
): Queue {
  const labels: Labels = { y: job.y, weights: job.weights };
  const tasks = [...job.tasks.entries()].sort(([a], [b]) => costs[b] - costs[a]);
  const words = new Int32Array(new SharedArrayBuffer(4 * (PROGRESS + 1)));
  return { packed, labels, tasks, words, memory: memory / pool.threads, deadline };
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

function throttled(onProgress: Control['onProgress']): Control['onProgress'] {
  if (!onProgress) return undefined;
  let last = -Infinity;
  let fraction = 0;
  return (progress: Progress) => {
    if (!progress.pass && performance.now() - last < REPORT_EVERY_MS) return;
    last = performance.now();
    fraction = Math.max(fraction, progress.fraction);
    onProgress({ ...progress, fraction });
  };
}
