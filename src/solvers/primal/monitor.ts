import type { Steps } from '../../core/steps.ts';
import type { HistoryPoint, Stop, Task } from '../job.ts';

/** Counts one fit's iterations, reports its progress, keeps its history, and knows why it stopped. */
export class Monitor {
  iterations = 0;
  /** Set once the solver must return. */
  stop: Stop | undefined;
  /** The last that was reported. */
  gap = 0;
  readonly history: HistoryPoint[] | undefined;
  readonly tolerance: number;
  private readonly limit: number;
  private readonly started = performance.now();
  private firstGap = 0;
  private fraction = 0;

  constructor({ tolerance, maxIterations, history }: Task, usualLimit: number) {
    this.tolerance = tolerance;
    this.limit = maxIterations ?? usualLimit;
    this.history = history ? [] : undefined;
  }

  count(): void {
    if (++this.iterations >= this.limit) this.stop ??= 'iteration-limit';
  }

  /** Begins a new stage, whose progress counts from 0. */
  restartProgress(): void {
    this.firstGap = this.fraction = 0;
  }

  /** How far the gap has come towards the tolerance, on a logarithmic scale. */
  private progress(gap: number): number {
    this.gap = gap;
    this.firstGap = Math.max(this.firstGap, gap);
    const share = Math.log(this.firstGap / gap) / Math.log(this.firstGap / this.tolerance);
    if (share > this.fraction) this.fraction = Math.min(1, share);
    return this.fraction;
  }

  /** Lets the caller's event loop turn, with news of the gap if there is any. */
  *pause(gap?: number): Steps<void> {
    if (yield gap === undefined ? undefined : { fraction: this.progress(gap), gap }) this.stop ??= 'time-limit';
  }

  /** Runs work that is of no use once time is up, and abandons it then. */
  *attempt(steps: Steps<void>): Steps<void> {
    try {
      while (!this.stop && !steps.next(false).done) yield* this.pause();
    } finally {
      steps.return();
    }
  }

  record(primal: number, dual?: number): void {
    const point = { iteration: this.iterations, seconds: (performance.now() - this.started) / 1000, primal };
    if (this.history?.at(-1)?.iteration === this.iterations) this.history.pop();
    this.history?.push(dual === undefined ? point : { ...point, dual });
  }
}
