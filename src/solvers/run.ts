import { type Control, type Progress, runSteps } from '../core/steps.ts';
import { currentEngine } from '../engine/engine.ts';
import { ThreadPool } from '../engine/threads/thread-pool.ts';
import { useWorkerScript } from '../engine/threads/workers.ts';
import type { Trace } from '../engine/trace.ts';
import { script } from '../generated/solver-script.ts';
import type { Resources } from './backend.ts';
import { backendOf } from './backends.ts';
import { solveOn } from './device.ts';
import { defaultMemory, type FitResult, type Job, type RunOptions } from './job.ts';

/** The default bound is 1 GiB. The rest of it is left to the runtime and to the solver's own arrays. */
const CACHE_SHARE = 0.75;
const REPORT_EVERY_MS = 50;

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
    const data = await runSteps(pool.traced('pack', job.y.length, backend.pack(job, pool, arena)), control);
    const results = await solveOn(options.device ?? 'auto', { job, backend, data, resources, control });
    for (const result of results.flat()) backend.finish?.(data, job, result);
    options.onProgress?.({ fraction: 1, gap: results[0][0]?.gap });
    return results;
  } finally {
    arena.release();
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
