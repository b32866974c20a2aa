import type { Steps } from '../core/steps.ts';
import type { Arena } from '../engine/memory/arena.ts';
import type { ThreadPool } from '../engine/threads/thread-pool.ts';
import type { Program } from '../engine/wasm/program.ts';
import type { FitResult, Job, Task } from './job.ts';
import type { Labels } from './rows.ts';

/** What a task may use. On a worker the pool is that thread alone. */
export interface Resources {
  pool: ThreadPool;
  /** Bytes for caches and other optional storage. Results must not depend on it. */
  memory: number;
}

/** A family of solvers. `Packed` is plain data, pointers mostly, which is posted to the threads that run tasks. */
export interface Backend<Packed> {
  /** Compiled once by the owner, for all threads. */
  programs: Program<unknown>[];
  /**
   * Copies the job's rows into the engine's memory, once for all its tasks. The arena lives as long as the job.
   * The result must be usable even if time is up.
   */
  pack(job: Job, pool: ThreadPool, arena: Arena): Steps<Packed>;
  /** A rough time on one thread, by which the runner decides how to use the others. */
  nanoseconds(packed: Packed, task: Task): number;
  solve(packed: Packed, labels: Labels, task: Task, resources: Resources): Steps<FitResult[]>;
  /** Completes a result on the owner's thread, where the job's own rows are at hand. */
  finish?(packed: Packed, job: Job, result: FitResult): void;
}
