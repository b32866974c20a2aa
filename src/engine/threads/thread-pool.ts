import type { Engine } from '../engine.ts';
import { type Pass, share } from './chunk-queue.ts';
import { canShareMemory, coreCount } from './thread.ts';
import { type Workers, workersOf } from './workers.ts';

/** A worker takes about this long to start, so a job runs this long alone before it asks for any. */
const WORTH_STARTING_NS = 20e6;
/** Below this, handing a pass out costs more than it saves. */
const WORTH_SHARING_NS = 15e3;
const MOST_THREADS = 256;

let cores: number | undefined;

/** The threads that one job may use. Results must not depend on their number, only on how a pass is cut into chunks. */
export class ThreadPool {
  readonly engine: Engine;
  /** A pass's `thread` is below this. */
  readonly threads: number;
  private readonly workers: Workers;
  private spent = 0;

  constructor(engine: Engine, threads?: number) {
    cores ??= coreCount();
    this.engine = engine;
    this.threads = canShareMemory() ? Math.min(threads ?? cores, MOST_THREADS) : 1;
    this.workers = workersOf(engine);
  }

  /** Notes work that is certain to come, and says whether helpers are, or now will be, at hand. */
  expect(nanoseconds: number): boolean {
    if (this.threads === 1) return false;
    const isLong = this.spent + nanoseconds >= WORTH_STARTING_NS;
    if (!isLong && this.workers.size === 0) return false;
    this.workers.prepare(isLong ? this.threads - 1 : 0);
    return this.workers.size > 0;
  }

  /**
   * Calls `pass(thread, from, to, ...args)` for each run of `chunk` items below `count`, and returns when all are done.
   * `nanoseconds` is a rough cost of the whole on one thread. Arguments may be any numbers that WebAssembly takes.
   */
  run<Args extends number[]>(pass: Pass<Args>, count: number, chunk: number, nanoseconds: number, ...args: Args): void {
    if (count > chunk && nanoseconds > WORTH_SHARING_NS && this.expect(nanoseconds)) {
      share(this.engine.queue, pass as Pass, this.threads, count, chunk, args);
    } else {
      for (let from = 0; from < count; from += chunk) pass(0, from, Math.min(count, from + chunk), ...args);
    }
    if (nanoseconds > WORTH_SHARING_NS) this.spent += nanoseconds;
  }
}
