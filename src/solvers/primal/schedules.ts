// How gradient descent sets its rate and when it seems to be done, from the objective after each iteration.
import { sumOf } from '../../core/statistics.ts';
import type { Stop } from '../job.ts';

export interface Schedule {
  readonly rate: number;
  /** The share of the objective that it has lately gained. */
  readonly change: number;
  /** Takes an iteration's objective, and says whether the descent has come to rest. */
  observe(objective: number): boolean;
  /** Why it had not converged when its iterations ran out. */
  diagnose(): Stop;
}

/** Iterations over which a schedule judges the objective's course. */
const WINDOW = 20;
const REVIEW_EVERY = 10;
const CALM_FOR = 50;
/** A descent that is stuck has its rate raised by this factor. Smaller ones freed fewer on the sample data. */
const RESTART = 1000;

/** The user's rate, never changed. */
export class FixedRate implements Schedule {
  readonly rate: number;
  change = 1;
  private readonly tolerance: number;
  private readonly objectives: number[] = [];
  /** The least objective up to each iteration. */
  private readonly bests: number[] = [];

  constructor(rate: number, tolerance: number) {
    this.rate = rate;
    this.tolerance = tolerance;
  }

  observe(objective: number): boolean {
    const best = Math.min(objective, this.bests.at(-1) ?? Infinity);
    const count = this.bests.push(best);
    this.objectives.push(objective);
    if (count <= WINDOW) return false;
    this.change = this.bests[Math.min(count - 1 - WINDOW, count >> 1)] / best - 1;
    return this.change <= this.tolerance && !this.oscillates();
  }

  diagnose(): Stop {
    return this.oscillates() ? 'oscillating' : 'iteration-limit';
  }

  /** Whether a recent objective was well above the best before it. */
  private oscillates(): boolean {
    const { objectives, bests, tolerance } = this;
    const first = Math.max(1, bests.length - WINDOW);
    return objectives.slice(first).some((objective, at) => objective > (1 + 10 * tolerance) * bests[first + at - 1]);
  }
}

/** A rate that grows while the objective falls steadily, and shrinks while it only bounces. */
export class AdaptiveRate implements Schedule {
  rate = 1;
  change = 1;
  private readonly tolerance: number;
  private readonly objectives: number[] = [];
  private best = Infinity;

  constructor(tolerance: number) {
    this.tolerance = tolerance;
  }

  observe(objective: number): boolean {
    const count = this.objectives.push(objective);
    this.best = Math.min(this.best, objective);
    if (count % REVIEW_EVERY !== 0) return false;
    const recent = this.objectives.slice(-REVIEW_EVERY - 1);
    const travel = sumOf(recent.slice(1), (next, at) => Math.abs(next - recent[at]));
    this.rate *= recent[0] - objective > travel / 2 ? 2 : 0.7;
    if (count < CALM_FOR) return false;
    this.change = Math.max(...this.objectives.slice(-CALM_FOR)) / this.best - 1;
    if (this.change > this.tolerance) return false;
    // If the descent goes on from here, it is stuck, and only longer steps can free it.
    this.rate *= RESTART;
    this.objectives.length = 0;
    return true;
  }

  diagnose(): Stop {
    return 'iteration-limit';
  }
}
