import { MaxMarginError } from '../../core/errors.ts';
import { throwIfAborted } from '../../core/steps.ts';
import { startThread, type Thread } from '../../engine/threads/thread.ts';
import type { FitResult, Job, RunOptions } from '../job.ts';
import type { Answer, Order } from './coordinator.ts';

/** The page's end of one coordinator. Its worker starts with the first job, and again after it has died. */
export class Delegate {
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private thread: Thread | undefined;
  private lastId = 0;
  private readonly script: string;

  constructor(script: string) {
    this.script = script;
  }

  /** How many jobs are under way. */
  get load(): number {
    return this.waiting.size;
  }

  async run(job: Job, { signal, onProgress, deadline, threads, device, memory }: RunOptions): Promise<FitResult[][]> {
    throwIfAborted(signal);
    const id = ++this.lastId;
    let abandon = () => {};
    try {
      return await new Promise((resolve, reject) => {
        abandon = reject;
        signal?.addEventListener('abort', abandon);
        this.waiting.set(id, (answer) => {
          if ('results' in answer) return resolve(answer.results);
          if ('error' in answer) return reject(new MaxMarginError(answer.error.code, answer.error.message));
          try {
            onProgress?.(answer.progress);
          } catch (error) {
            reject(error);
          }
        });
        this.send({ order: 'run', id, job, limits: { deadline, threads, device, memory } });
      });
    } catch (error) {
      this.thread?.post({ order: 'cancel', id } satisfies Order);
      throwIfAborted(signal);
      throw error;
    } finally {
      signal?.removeEventListener('abort', abandon);
      this.waiting.delete(id);
      this.thread?.hold(this.load > 0);
    }
  }

  private send(order: Order): void {
    const { script } = this;
    if (!this.thread) {
      this.thread = startThread(script, (reason) => this.fail(reason));
      this.thread.listen((answer: Answer) => this.waiting.get(answer.id)?.(answer));
      this.send({ order: 'start', script });
    }
    this.thread.hold(true);
    this.thread.post(order);
  }

  private fail(reason: string): void {
    this.thread?.stop();
    this.thread = undefined;
    const error = { code: 'worker', message: `The worker that trains has failed: ${reason}.` } as const;
    for (const [id, hear] of this.waiting) hear({ id, error });
  }
}
