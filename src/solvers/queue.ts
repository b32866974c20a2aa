import { finishSteps, isPast, type Progress, type Steps, watched } from '../core/steps.ts';
import type { Engine } from '../engine/engine.ts';
import { ThreadPool } from '../engine/threads/thread-pool.ts';
import type { Resources } from './backend.ts';
import { backendOf } from './backends.ts';
import type { FitResult, Task } from './job.ts';
import type { Labels } from './rows.ts';

/** Tasks that several threads take from, each solving one at a time. */
export interface Queue extends Omit<Resources, 'pool'> {
  packed: unknown;
  labels: Labels;
  /** The longest first, each with its place in the job. */
  tasks: [place: number, task: Task][];
  /** Shared words, at the positions below. They lie outside the engine's memory, which a late thread may not touch. */
  words: Int32Array;

  deadline?: number;
}

const NEXT = 0;
export const CANCELLED = 1;
/** How many threads are using the packed data. */
export const ACTIVE = 2;
/** The sum of the tasks' progress, in thousandths. */
export const PROGRESS = 3;

export type Finished = [place: number, results: FitResult[]][];

export function fractionDone({ words, tasks }: Queue): number {
  return words[PROGRESS] / 1000 / tasks.length;
}

export function hasTasksLeft({ words, tasks }: Queue): boolean {
  return Atomics.load(words, NEXT) < tasks.length;
}

/** Takes tasks until none is left. */
export function* workOn(queue: Queue, pool: ThreadPool): Steps<Finished> {
  const { words, tasks, packed, labels, memory } = queue;
  const finished: Finished = [];
  for (
    let k = Atomics.add(words, NEXT, 1);
    k < tasks.length && !Atomics.load(words, CANCELLED);
    k = Atomics.add(words, NEXT, 1)
  ) {
    const [place, task] = tasks[k];
    const steps = backendOf(task.solver).solve(packed, labels, task, { pool, memory });
    let reported = 0;
    const report = (progress: Progress): Progress => {
      const done = Math.floor(1000 * progress.fraction);
      Atomics.add(words, PROGRESS, done - reported);
      reported = done;
      return progress;
    };
    const results = yield* watched(steps, report);
    report({ fraction: 1 });
    finished.push([place, results]);
  }
  return finished;
}

/** A worker's part. */
export function helpWith(engine: Engine, queue: Queue): Finished {
  const { words } = queue;
  Atomics.add(words, ACTIVE, 1);
  try {
    // Cancelling abandons the tasks, while the deadline asks them for what they have.
    const steps = workOn(queue, new ThreadPool(engine, 1));
    return (
      finishSteps(steps, () => {
        if (Atomics.load(words, CANCELLED)) steps.return([]);
        return isPast(queue.deadline);
      }) ?? []
    );
  } catch (error) {
    Atomics.store(words, CANCELLED, 1);
    throw error;
  } finally {
    Atomics.sub(words, ACTIVE, 1);
  }
}
