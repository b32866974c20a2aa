import type { Steps } from '../../core/steps.ts';
import { WORTH_SHARING_NS, WORTH_STARTING_NS } from '../costs.ts';
import type { Engine } from '../engine.ts';
import type { Trace } from '../trace.ts';
import { collect, type Pass, post } from './chunk-queue.ts';
import { canShareMemory, coreCount } from './thread.ts';
import { type Workers, workersOf } from './workers.ts';

const MOST_THREADS = 256;

let cores: number | undefined;

/** The threads that one job may use. Results must not depend on their number, only on how a pass is cut into chunks. */
export class ThreadPool {
  readonly engine: Engine;
  /** A pass's `thread` is below this. */
  readonly threads: number;
  readonly trace?: Trace;
  private readonly workers: Workers;
  private spent = 0;

  constructor(engine: Engine, threads?: number, trace?: Trace) {
    cores ??= coreCount();
    this.engine = engine;
    this.trace = trace;
    this.threads = canShareMemory() ? Math.min(threads ?? cores, cores, MOST_THREADS) : 1;
    this.workers = workersOf(engine);
  }

  /** Notes work that is certain to come, and says whether helpers are, or now will be, at hand. */
  expect(nanoseconds: number): boolean {
    if (this.threads === 1) return false;
    // Each helper must be worth its own start.
    const wanted = Math.min(this.threads - 1, Math.floor((this.spent + nanoseconds) / WORTH_STARTING_NS));
    if (wanted > 0 || this.workers.size > 0) this.workers.prepare(wanted);
    return this.workers.size > 0;
  }

  /**
   * Calls `pass(thread, from, to, ...args)` for each run of `chunk` items below `count`, and returns when all are done.
   * `nanoseconds` is a rough cost of the whole on one thread. Arguments may be any numbers that WebAssembly takes.
   */
  run<Args extends number[]>(pass: Pass<Args>, count: number, chunk: number, nanoseconds: number, ...args: Args): void {
    const isLarge = count > chunk && nanoseconds > WORTH_SHARING_NS;
    const began = isLarge && this.trace ? performance.now() : 0;
    const { queue } = this.engine;
    // While the helpers are busy with a pass that was started, this thread works alone.
    if (isLarge && !queue.posted && this.expect(nanoseconds)) {
      post(queue, pass as Pass, this.threads, count, chunk, args);
      collect(queue);
    } else {
      for (let from = 0; from < count; from += chunk) pass(0, from, Math.min(count, from + chunk), ...args);
    }
    if (nanoseconds > WORTH_SHARING_NS) this.spent += nanoseconds;
    if (began) this.trace?.noteParallel(began);
  }

  /**
   * As `run`, but the helpers work while this thread does something else. The function that it returns finishes the pass,
   * and must be called before the pass's memory is read or freed. With no helpers, the pass is run at once.
   */
  start<Args extends number[]>(
    pass: Pass<Args>,
    count: number,
    chunk: number,
    nanoseconds: number,
    ...args: Args
  ): () => void {
    const { queue } = this.engine;
    if (nanoseconds > WORTH_SHARING_NS && this.expect(nanoseconds)) {
      post(queue, pass as Pass, this.threads, count, chunk, args);
      this.spent += nanoseconds;
    } else this.run(pass, count, chunk, nanoseconds, ...args);
    return () => {
      if (queue.posted === args) collect(queue);
    };
  }

  /** The same steps, entered in the trace if there is one. */
  traced<Result>(name: string, items: number, steps: Steps<Result>): Steps<Result> {
    return this.trace ? this.trace.during(name, items, steps) : steps;
  }
}
