import type { Steps } from '../core/steps.ts';

export interface TraceEntry {
  calls: number;
  /** What was worked on, such as rows, variables, steps or kernel values. docs/performance.md says which. */
  items: number;
  /** Without the time of the entries inside it. */
  milliseconds: number;
  /** The part of that time in passes that threads can share. */
  parallel: number;
}

/** Where one thread spent a job's time, by the name of each phase and route, in the order of their first use. */
export class Trace {
  readonly entries = new Map<string, TraceEntry>();
  /** Those that were entered and not yet left, innermost last. */
  private readonly open: TraceEntry[] = [];
  private since = 0;

  /** Notes a use that has no time of its own. */
  count(name: string, items: number): TraceEntry {
    const entry = this.entries.get(name) ?? { calls: 0, items: 0, milliseconds: 0, parallel: 0 };
    this.entries.set(name, entry);
    entry.calls++;
    entry.items += items;
    return entry;
  }

  enter(name: string, items: number): void {
    this.charge();
    this.open.push(this.count(name, items));
  }

  leave(): void {
    this.charge();
    this.open.pop();
  }

  /** Notes that the work from `start` until now could be shared. */
  noteParallel(start: number): void {
    const entry = this.open.at(-1);
    if (entry) entry.parallel += performance.now() - start;
  }

  *during<Result>(name: string, items: number, steps: Steps<Result>): Steps<Result> {
    this.enter(name, items);
    try {
      return yield* steps;
    } finally {
      this.leave();
    }
  }

  private charge(): void {
    const [now, entry] = [performance.now(), this.open.at(-1)];
    if (entry) entry.milliseconds += now - this.since;
    this.since = now;
  }
}
