import { Random } from '../../core/random.ts';
import type { Progress, Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Block } from '../../kernels/matrix.ts';
import type { Outcome } from '../dual/refinement.ts';
import type { Run } from '../dual/run.ts';
import type { Method } from '../dual/session.ts';
import type { State } from '../dual/state.ts';
import type { Stop, Task } from '../job.ts';
import { ErrorCache } from './error-cache.ts';
import { Stepper } from './step.ts';

/** Below this share of a multiplier, a step is rounding. */
const FINEST_STEP = 1e-14;
/** Between two looks at the clock. */
const WORK_A_LOOK = 500;
const MILLISECONDS_A_STEP = 10;

/**
 * Sequential minimal optimisation as Platt published it (1998), for C-SVC on a float64 matrix. One pass over all rows is
 * followed by passes over the non-bound rows until none of those changes, and so on until a pass over all changes nothing.
 */
class Platt {
  private readonly state: State;
  private readonly run: Run;
  private readonly errors: ErrorCache;
  private readonly stepper: Stepper;
  private readonly maxPasses: number;
  private readonly maxSteps: number;
  private readonly examined: Int32Array;
  private nextLook = 0;
  private lastPause = performance.now();

  /** `diagonal` holds K(x, x) of each point. */
  constructor(arena: Arena, state: State, run: Run, block: Block, diagonal: Float64Array, task: Task) {
    const { seed, solver, maxIterations } = task;
    this.state = state;
    this.run = run;
    this.errors = new ErrorCache(arena, state, block);
    this.stepper = new Stepper(state, this.errors, diagonal, new Random(seed));
    this.maxPasses = ('maxPasses' in solver && solver.maxPasses) || Infinity;
    // Unscaled data takes a thousand steps a row. Ten times as many mean that no end is in sight.
    this.maxSteps = maxIterations ?? Math.max(1e7, 1e4 * state.count);
    this.examined = new Int32Array(state.count);
  }

  /** However it stops, the state's sums and gap are up to date. */
  *solve(): Steps<Outcome> {
    yield* this.review();
    this.stepper.bias = this.state.biases[0];
    const stop = yield* this.alternate();
    yield* this.review();
    const { objective } = this.state.summarise();
    return { stop: this.state.gap <= this.run.tolerance ? 'converged' : stop, objective, error: 0, pure: true };
  }

  private *alternate(): Steps<Stop> {
    const { run, stepper } = this;
    let kind: NonNullable<Progress['pass']>['kind'] = 'all';
    for (let passes = 1, reviewed = 0; passes <= this.maxPasses; passes++) {
      const before = stepper.steps;
      const halt = yield* this.pass(kind === 'all');
      if (halt) return halt;
      const changed: number = stepper.steps - before;
      // A review takes a pass over all rows, so in a long run of non-bound passes they grow rarer.
      if (kind === 'all' || changed === 0 || passes > 1.05 * reviewed) {
        yield* this.review();
        reviewed = passes;
      }
      if (yield { fraction: run.progress().fraction, gap: run.gap, pass: { kind, changed } }) return 'time-limit';
      if (kind === 'all' && run.gap <= run.tolerance) return 'converged';
      if (kind === 'all' && changed === 0) {
        // It was the least step that ended the work, and not the tolerance, so try again with a finer one.
        stepper.leastStep /= 1000;
        if (stepper.leastStep < FINEST_STEP / 2) return 'precision';
      } else {
        kind = kind === 'non-bound' && changed === 0 ? 'all' : 'non-bound';
      }
    }
    return 'iteration-limit';
  }

  /** Examines each row once, or each non-bound row. */
  private *pass(all: boolean): Steps<Stop | undefined> {
    const { state, run, errors, stepper, examined } = this;
    const count = all ? state.count : errors.count;
    for (let k = 0; k < count; k++) examined[k] = all ? k : errors.members[k];
    for (let k = 0; k < count; k++) {
      const v = examined[k];
      if (!all && !state.isFree(v)) continue;
      if (all && errors.isBehind) yield* errors.catchUp();
      // When each error is within half the tolerance, each pair's is within the whole, which is LIBSVM's measure.
      if (!stepper.violates(v, run.tolerance / 2)) continue;
      if (stepper.steps >= this.maxSteps) return 'iteration-limit';
      if (!stepper.pairWithNonBound(v)) yield* stepper.pairWithAny(v);
      run.note(stepper.steps - run.steps);
      if (this.isDueToPause(all) && (yield)) return 'time-limit';
    }
    return undefined;
  }

  private isDueToPause(isSlow: boolean): boolean {
    if (!isSlow && this.stepper.work < this.nextLook) return false;
    this.nextLook = this.stepper.work + WORK_A_LOOK;
    if (performance.now() - this.lastPause < MILLISECONDS_A_STEP) return false;
    this.lastPause = performance.now();
    return true;
  }

  private *review(): Steps<void> {
    const { state, run, errors } = this;
    yield* errors.catchUp();
    errors.refill();
    state.findExtremes();
    run.observe(state, true, false);
  }
}

/** A warm start may have Σ β ≠ 0, which no pair's step can mend. Takes the excess from the heavier class. */
function balanceStart(beta: Float64Array): void {
  let excess = beta.reduce((sum, value) => sum + value, 0);
  for (let v = 0; v < beta.length && excess !== 0; v++) {
    if (beta[v] * excess <= 0) continue;
    const taken = Math.abs(beta[v]) < Math.abs(excess) ? beta[v] : excess;
    beta[v] -= taken;
    excess -= taken;
  }
}

export const platt: Method = {
  adjustStart: balanceStart,
  *solve(arena, state, run, task) {
    const { matrix } = state;
    return yield* new Platt(arena, state, run, yield* matrix.block(), yield* matrix.diagonal(), task).solve();
  },
};
