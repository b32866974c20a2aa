import { once } from 'node:events';
import { toPlainError } from '../core/errors.ts';
import { checkAgainst, functionOption } from '../core/options.ts';
import { count, duration } from '../core/wording.ts';
import type { RunOptions } from '../solvers/job.ts';
import { defaultRunner } from '../solvers/runner.ts';
import type { RunSettings } from '../train/options.ts';
import { RUN_OPTIONS, runOptionsOf } from '../train/settings.ts';
import { clusterError, connect, reasonOf, within } from './redis.ts';
import { checkJob, checkParcel, checkRows, type Rows, refusal } from './schema.ts';
import { fingerprint, type Outcome, QUEUE, Store, VERSION } from './store.ts';

export interface WorkerOptions extends Pick<RunSettings, 'threads' | 'memory'> {
  /** Stops the worker. A task that it had begun goes back to the others. */
  signal?: AbortSignal;
  /** Hears what the worker does, a line at a time. */
  onNote?: (note: string) => void;
}

const { threads, memory, signal } = RUN_OPTIONS;
const WORKER_OPTIONS = { threads, memory, signal, onNote: functionOption() };
const BEAT_MS = 500;
/** A task is given to another worker once its own has been silent for this long. */
const LOCK_MS = 4000;
/** A task that has lost this many workers is taken to be what kills them. */
const MOST_LOSSES = 5;

/** Runs parcels, one at a time. */
class ParcelRunner {
  private readonly store: Store;
  private readonly options: WorkerOptions;
  private latest?: { id: string; rows: Rows };
  private running?: { id: string; unwanted: AbortController };

  constructor(store: Store, options: WorkerOptions) {
    this.store = store;
    this.options = options;
  }

  /** Says that this worker is alive, and stops work that nobody waits for any more. */
  async beat(): Promise<void> {
    const { running } = this;
    await Promise.all([this.store.announce(), this.store.holdQueue()]);
    if (running && !(await this.store.isWanted(running.id))) running.unwanted.abort();
  }

  /** Leaving no outcome is safe: a coordinator queues a parcel again until it has one. */
  async process(id: string, losses: number): Promise<void> {
    // Taking a job may have made the list of active ones anew.
    const [isWanted] = await Promise.all([this.store.isWanted(id), this.store.holdQueue([id])]);
    if (!isWanted) return;
    const unwanted = new AbortController();
    const signal = AbortSignal.any([unwanted.signal, this.options.signal ?? unwanted.signal]);
    this.running = { id, unwanted };
    const outcome = await this.solve(id, losses, { ...runOptionsOf(this.options), device: 'cpu', signal }).catch(
      (error) => ({
        error: toPlainError(error),
      }),
    );
    this.running = undefined;
    if (!outcome || signal.aborted) return;
    await this.store.writeOutcome(id, outcome);
    if ('error' in outcome) this.options.onNote?.(`Task ${id.slice(0, 8)} failed: ${outcome.error.message}`);
  }

  private async solve(id: string, losses: number, options: RunOptions): Promise<Outcome | undefined> {
    if (losses >= MOST_LOSSES)
      throw clusterError(`${losses} workers died on one task. Give them more memory, or lower their memory option.`);
    const sent = await this.store.readParcel(id);
    const parcel = sent === undefined ? undefined : checkParcel(sent);
    const rows = parcel && (await this.rowsOf(parcel.data));
    if (!parcel || !rows) return undefined;
    const job = checkJob({ ...rows, tasks: parcel.tasks });
    const deadline = parcel.deadline && parcel.deadline - (await this.store.now()) + Date.now();
    const began = performance.now();
    this.options.onNote?.(
      `Task ${id.slice(0, 8)} began: ${count(job.tasks.flatMap(({ fits }) => fits).length, 'fit')}.`,
    );
    const results = await defaultRunner(job, { ...options, deadline });
    this.options.onNote?.(`Task ${id.slice(0, 8)} ended after ${duration((performance.now() - began) / 1000)}.`);
    return { results };
  }

  private async rowsOf(id: string): Promise<Rows | undefined> {
    if (this.latest?.id !== id) {
      this.latest = undefined;
      const sent = await this.store.readData(id);
      if (sent === undefined) return undefined;
      if ((await fingerprint(sent)) !== id) throw refusal('rows, which do not match their hash');
      this.latest = { id, rows: checkRows(sent) };
    }
    return this.latest.rows;
  }
}

/**
 * Runs a cluster's tasks on this machine until `signal` aborts. It waits out any loss of the connection.
 *
 * @example
 * await runWorker('redis://coordinator:6379', { threads: 8, onNote: console.log });
 */
export async function runWorker(url: string, options: WorkerOptions = {}): Promise<void> {
  checkAgainst(WORKER_OPTIONS, options, 'a worker');
  const { signal = new AbortController().signal, onNote = () => {} } = options;
  const { redis, bullmq, address } = await connect(url);
  const runner = new ParcelRunner(new Store(redis), options);
  const worker = new bullmq.Worker(QUEUE.name, (job) => runner.process(String(job.id), job.stalledCounter), {
    connection: redis,
    prefix: QUEUE.prefix,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 4,
    maxStalledCount: 2 * MOST_LOSSES,
    runRetryDelay: BEAT_MS,
    removeOnComplete: { count: 0 },
    removeOnFail: { count: 0 },
  });
  // While Redis is away, the same error comes several times a second.
  let lastReason = '';
  const complain = (error: unknown): void => {
    if (reasonOf(error) !== lastReason) onNote(`Redis at ${address}: ${reasonOf(error)}. Trying again.`);
    lastReason = reasonOf(error);
  };
  worker.on('error', complain);
  const beat = (): unknown => redis.status === 'ready' && runner.beat().catch(complain);
  const heart = setInterval(beat, BEAT_MS);
  await beat();
  onNote(`Waiting for tasks of maxmargin ${VERSION} from Redis at ${address}.`);
  if (!signal.aborted) await once(signal, 'abort');
  clearInterval(heart);
  await within(1000, worker.close(redis.status !== 'ready')).catch(() => {});
  redis.disconnect();
}
