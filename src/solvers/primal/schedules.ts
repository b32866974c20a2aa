// How gradient descent sets its rate and when it stops, from the objective after each iteration.
import { sumOf } from '../../core/statistics.ts';
import type { Stop } from '../job.ts';

export interface Schedule {
  readonly rate: number;
  /** The share of the objective that it has lately gained. */
  readonly gap: number;
  /** Takes an iteration's objective, and says whether the descent has converged. */
  observe(objective: number): boolean;
  /** Why it had not converged when its iterations ran out. */
  diagnose(): Stop;
}

/** Iterations over which a schedule judges the objective's course. */
const WINDOW = 20;
const REVIEW_EVERY = 10;
const CALM_FOR = 50;

/** The user's rate, never changed. */
export class FixedRate implements Schedule {
  readonly rate: number;
  gap = 1;
  private readonly tolerance: number;
  private readonly objectives: number[] = [];
  /** The least objective up to each iteration. */
  private readonly bests: number[] = [];

  constructor(rate: number, tolerance: number) {
    this.rate = rate;
    this.tolerance = tolerance;
  }

  /** A tiny rate also gains little, so the objective must have stopped falling steadily too. */
  observe(objective: number): boolean {
    const best = Math.min(objective, this.bests.at(-1) ?? Infinity);
    const count = this.bests.push(best);
    this.objectives.push(objective);
    if (count <= WINDOW) return false;
    this.gap = this.bests[Math.min(count - 1 - WINDOW, count >> 1)] / best - 1;
    const swing = this.swing();
    return this.gap <= this.tolerance && swing >= 0 && swing <= 10 * this.tolerance;
  }

  diagnose(): Stop {
    return this.swing() > 10 * this.tolerance ? 'oscillating' : 'iteration-limit';
  }

  /** The most by which a recent objective exceeded the best before it, as a share. Negative while each is a record. */
  private swing(): number {
    const { objectives, bests } = this;
    let most = -1;
    for (let at = Math.max(1, bests.length - WINDOW); at < bests.length; at++) {
      most = Math.max(most, objectives[at] / bests[at - 1] - 1);
    }
    return most;
  }
}

/** A rate that grows while the objective falls steadily, and shrinks while it only bounces. */
export class AdaptiveRate implements Schedule {
  rate = 1;
  gap = 1;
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
    this.gap = Math.max(...this.objectives.slice(-CALM_FOR)) / this.best - 1;
    return this.gap <= this.tolerance;
  }

  diagnose(): Stop {
    return 'iteration-limit';
  }
}
