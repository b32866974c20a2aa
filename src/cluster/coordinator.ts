import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { chunksOf } from '../core/chunks.ts';
import { MaxMarginError } from '../core/errors.ts';
import { isPast, throwIfAborted } from '../core/steps.ts';
import { isSparse, isTexts } from '../data/features.ts';
import type { FitResult, Job, RunOptions } from '../solvers/job.ts';
import { runLocally } from '../solvers/run.ts';
import { clusterError } from './redis.ts';
import type { Rows } from './schema.ts';
import { fingerprint, type Parcel, type Store, VERSION } from './store.ts';

/** A job's tasks are bundled into no more than this many parcels, since a worker packs the rows for each. */
const MOST_PARCELS = 256;
const POLL_MS = 10;
const RENEW_MS = 1000;
/** Long enough for a worker that was started at the same time to say that it is there. */
const FIRST_WORKER_MS = 3000;
/** How long after a deadline workers may still hand in what they have. */
const GRACE_MS = 500;

interface Order {
  id: string;
  parcel: Parcel;
  results?: FitResult[][];
}

/** Runs jobs by keeping their parcels in the queue until each has an outcome, whatever gets lost on the way. */
export class Coordinator {
  /** How many parcels had been finished by an earlier run. */
  resumed = 0;
  private readonly store: Store;
  private readonly queue: Queue;
  private readonly patience: number;
  private readonly sent = { data: new Set<string>(), parcel: new Set<string>() };
  private lastWorker?: number;

  /** `patience` is the milliseconds to wait when all the workers have gone. */
  constructor(store: Store, queue: Queue, patience: number) {
    this.store = store;
    this.queue = queue;
    this.patience = patience;
  }

  async run(job: Job, options: RunOptions): Promise<FitResult[][]> {
    if (job.tasks.some(({ kernel }) => kernel.type === 'custom')) {
      throw new MaxMarginError(
        'unsupported',
        'A cluster takes no code, and so no custom kernel. Precompute it, or run locally.',
      );
    }
    const rows = rowsOf(job);
    const data = await fingerprint(rows);
    const deadline = options.deadline && options.deadline - Date.now() + (await this.store.now());
    const orders: Order[] = [];
    for (const tasks of chunksOf(job.tasks, Math.ceil(job.tasks.length / MOST_PARCELS)))
      orders.push({ id: await fingerprint([VERSION, data, tasks]), parcel: { data, tasks, deadline } });
    const isRepeated = orders.some(({ id }) => this.sent.parcel.has(id));
    this.sent.data.add(data);
    for (const { id } of orders) this.sent.parcel.add(id);
    try {
      const left = await this.collect(orders, options);
      if (!isRepeated) this.resumed += orders.length - left.length;
      await this.follow(orders, rows, options);
    } finally {
      // Workers drop a parcel that is gone. Should Redis be away, its lease ends it.
      this.store
        .remove(
          'parcel',
          orders.map(({ id }) => id),
        )
        .catch(() => {});
    }
    // Past the deadline, these return at once.
    for (const order of orders)
      order.results ??= await runLocally({ ...rows, tasks: order.parcel.tasks }, { ...options, onProgress: undefined });
    return orders.flatMap(({ results = [] }) => results);
  }

  /** Outcomes are kept when the work did not finish, so that it can be resumed. */
  async cleanUp(finished: boolean): Promise<void> {
    await this.store.holdQueue();
    await this.store.remove('parcel', this.sent.parcel);
    await this.store.remove('data', this.sent.data);
    if (finished) await this.store.remove('outcome', this.sent.parcel);
  }

  private async follow(orders: Order[], rows: Rows, options: RunOptions): Promise<void> {
    const began = Date.now();
    let left = orders.filter(({ results }) => !results);
    for (let renewed = 0; left.length > 0 && !isPast(options.deadline && options.deadline + GRACE_MS); ) {
      throwIfAborted(options.signal);
      if (Date.now() - renewed > RENEW_MS) {
        if (await this.hasWorkers(began)) await this.offer(left, rows, renewed === 0);
        await this.store.holdQueue(left.map(({ id }) => id));
        renewed = Date.now();
      }
      await sleep(POLL_MS);
      left = await this.collect(left, options);
      options.onProgress?.({ fraction: 1 - left.length / orders.length });
    }
  }

  /** BullMQ passes over a job whose id is in the queue already. */
  private async offer(orders: Order[], rows: Rows, isFirst: boolean): Promise<void> {
    await this.store.holdData(orders[0].parcel.data, rows);
    await Promise.all(orders.map(({ id, parcel }) => this.store.holdParcel(id, parcel, isFirst)));
    await this.queue.addBulk(orders.map(({ id }) => ({ name: 'parcel', data: {}, opts: { jobId: id } })));
  }

  /** Takes the outcomes that have come, and gives the orders that are left. */
  private async collect(orders: Order[], { deadline }: RunOptions): Promise<Order[]> {
    const outcomes = await this.store.readOutcomes(orders.map(({ id }) => id));
    for (const [at, outcome] of outcomes.entries()) {
      if (!outcome) continue;
      // Neither an error nor a fit that ran out of time may pass for a result in a later run.
      const isFinal = 'results' in outcome && outcome.results.flat().every(({ stop }) => stop !== 'time-limit');
      if (!isFinal) await this.store.remove('outcome', [orders[at].id]);
      if ('error' in outcome) throw new MaxMarginError(outcome.error.code, outcome.error.message);
      if (isFinal || isPast(deadline && deadline - GRACE_MS)) orders[at].results = outcome.results;
    }
    return orders.filter(({ results }) => !results);
  }

  private async hasWorkers(began: number): Promise<boolean> {
    const versions = await this.store.liveVersions();
    if (versions.includes(VERSION)) {
      this.lastWorker = Date.now();
      return true;
    }
    if (Date.now() - Math.max(began, this.lastWorker ?? 0) < (this.lastWorker ? this.patience : FIRST_WORKER_MS))
      return false;
    throw clusterError(
      versions.length > 0
        ? `The workers run maxmargin ${versions.join(' and ')}, but this is ${VERSION}. Install one version everywhere.`
        : 'No worker is connected to Redis. Start one on each machine: maxmargin worker --redis URL',
    );
  }
}

/** Without whatever else the matrix carries. */
function rowsOf({ x, y, weights }: Job): Rows {
  if (isTexts(x)) return { x, y, weights };
  const { values, rows, columns } = x;
  return { x: { values, rows, columns, ...(isSparse(x) && { indices: x.indices, offsets: x.offsets }) }, y, weights };
}
