import { type PlainError, toPlainError } from '../../core/errors.ts';
import type { Progress } from '../../core/steps.ts';
import type { Port } from '../../engine/threads/thread.ts';
import { useWorkerScript } from '../../engine/threads/workers.ts';
import type { FitResult, Job, RunOptions } from '../job.ts';
import { runLocally } from '../run.ts';

/** What a page sends to a coordinator. */
export type Order =
  /** A worker's script cannot hold a copy of itself, from which to start helpers. */
  | { order: 'start'; script: string }
  | { order: 'run'; id: number; job: Job; limits: Omit<RunOptions, 'signal' | 'onProgress'> }
  | { order: 'cancel'; id: number };

export type Answer = { id: number } & ({ progress: Progress } | { results: FitResult[][] } | { error: PlainError });

/** A worker that runs whole jobs for a page, as the main thread does in Node. */
export function coordinatorOn(port: Port): (order: Order) => void {
  const running = new Map<number, AbortController>();
  const answer = (message: Answer) => port.post(message);

  async function run({ id, job, limits }: Order & { order: 'run' }): Promise<void> {
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const onProgress = (progress: Progress) => answer({ id, progress });
      answer({ id, results: await runLocally(job, { ...limits, signal: controller.signal, onProgress }) });
    } catch (error) {
      answer({ id, error: toPlainError(error) });
    } finally {
      running.delete(id);
    }
  }

  return (message) => {
    if (message.order === 'start') useWorkerScript(message.script);
    else if (message.order === 'run') void run(message);
    else running.get(message.id)?.abort();
  };
}
