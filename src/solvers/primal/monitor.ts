import type { Steps } from '../../core/steps.ts';
import type { HistoryPoint, Stop } from '../job.ts';

/** Counts one fit's iterations, reports its progress, keeps its history, and knows why it stopped. */
export class Monitor {
  iterations = 0;
  /** Set once the solver must return. */
  stop: Stop | undefined;
  readonly history: HistoryPoint[] | undefined;
  readonly tolerance: number;
  private readonly limit: number;
  private readonly started = performance.now();
  private firstGap = 0;
  private fraction = 0;

  constructor(tolerance: number, limit: number, keepsHistory = false) {
    this.tolerance = tolerance;
    this.limit = limit;
    this.history = keepsHistory ? [] : undefined;
  }

  count(): void {
    if (++this.iterations >= this.limit) this.stop ??= 'iteration-limit';
  }

  /** How far the gap has come towards the tolerance, on a logarithmic scale. */
  progress(gap: number): number {
    this.firstGap = Math.max(this.firstGap, gap);
    const share = Math.log(this.firstGap / gap) / Math.log(this.firstGap / this.tolerance);
    if (share > this.fraction) this.fraction = Math.min(1, share);
    return this.fraction;
  }

  /** Lets the caller's event loop turn, with news of the gap if there is any. */
  *pause(gap?: number): Steps<void> {
    if (yield gap === undefined ? undefined : { fraction: this.progress(gap), gap }) this.stop ??= 'time-limit';
  }

  record(primal: number, dual?: number): void {
    const point = { iteration: this.iterations, seconds: (performance.now() - this.started) / 1000, primal };
    if (this.history?.at(-1)?.iteration === this.iterations) this.history.pop();
    this.history?.push(dual === undefined ? point : { ...point, dual });
  }
}
