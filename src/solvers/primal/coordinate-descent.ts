import { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { STEP_NS, visitNanoseconds } from '../../engine/costs.ts';
import { DESCENT } from '../../generated/layouts.ts';
import { auditTerms } from './audit.ts';
import { examine, type Problem, recordHistory } from './problem.ts';

const Field = DESCENT.doubles;

/** Work between two pauses. */
const SLICE_NS = STEP_NS / 20;
/** The penalty on Σ coefficient is this share of the mean ‖x‖², but enough to move the bias when the cost is tiny. */
const PENALTY = 0.1;
const LEAST_PENALTY = 0.003;
/** A term at a bound stays in play while it is pressed against it by less than this share of the gap. */
const PATIENCE = 0.02;
/** A slow descent is often held up by a few terms, such as near copies. Those far nearer their goal are then left out. */
const QUICK_SWEEPS = 15;
const CALM = 0.002;
/** All terms are judged again each time the gap among those in play has fallen this many times. */
const FALL_BETWEEN_CHECKS = 20;
/** The first sweeps say little, so a descent's pace is judged only after this share of its time. */
const GRACE = 0.05;

/**
 * Dual coordinate descent (Hsieh and others, 2008). An unregularised bias needs Σ coefficient = 0, which no single
 * coordinate can keep. So the sum is penalised, and the bias, its multiplier, is corrected after each sweep.
 */
export class CoordinateDescent {
  private readonly problem: Problem;
  private readonly state: Float64Array;
  private visits = 0;
  private firstGap = 0;
  private leastGap = Infinity;
  /** The gap at the last check, and the spread in a sweep at which the fit may be done. */
  private checkedGap = 0;
  private finalSpread: number;
  /** Doubles with each check that finds no gain, and keeps more terms in play. */
  private caution = 1;

  constructor(problem: Problem, seed: number) {
    const { design, terms, loss, scale, workspace } = problem;
    const byNorms = (PENALTY * workspace.wasm.totalNorm(terms.pointer, design.x.norms)) / terms.count;
    const byCosts = (LEAST_PENALTY * scale * terms.count) / auditTerms(terms, loss, workspace).totalCost;
    this.problem = problem;
    this.finalSpread = 1.5 * problem.monitor.tolerance;
    this.state = workspace.arena.zeros(Float64Array, DESCENT.bytes / 8);
    this.state[Field.softness] = loss.softness;
    this.state[Field.top] = loss.top;
    this.state[Field.penalty] = Math.max(byNorms, byCosts);
    this.state[Field.random] = 1 + new Random(seed).below(2 ** 31 - 2);
  }

  /** Sweeps until the monitor has a stop, or until it is plain that about `nanoseconds` of work will not be enough. */
  *run(nanoseconds: number): Steps<void> {
    const { problem, state } = this;
    const { design, terms, weights, monitor } = problem;
    yield* this.start();
    while (!monitor.stop && this.isOnCourse((this.visits * visitNanoseconds(design.x)) / nanoseconds)) {
      yield* this.sweep();
      const correction = state[Field.penalty] * state[Field.imbalance];
      const spread = state[Field.highest] - state[Field.lowest];
      weights[design.biasAt] += correction;
      this.visits += Math.max(state[Field.active], terms.count / 8);
      monitor.count();
      const gap = this.isDue(spread) ? yield* this.check() : spread + Math.abs(correction);
      this.firstGap ||= gap;
      this.leastGap = Math.min(this.leastGap, gap);
      state[Field.patience] = PATIENCE * this.caution * (gap + monitor.tolerance);
      if (monitor.iterations > QUICK_SWEEPS) state[Field.calm] = (CALM / this.caution) * gap;
      yield* recordHistory(problem);
      yield* monitor.pause(gap);
    }
  }

  /**
   * Whether to go on after the `spent` share of the time. Under the squared hinge the gap falls geometrically, so its
   * pace tells. Under the plain one it may rest for long and then drop.
   */
  private isOnCourse(spent: number): boolean {
    const { firstGap, leastGap } = this;
    const { loss, monitor } = this.problem;
    if (spent >= 1) return false;
    if (spent < GRACE || loss.softness === 0) return true;
    return leastGap <= firstGap * (monitor.tolerance / firstGap) ** spent;
  }

  /** Whether the terms in play are so near their optimum that all should be judged. */
  private isDue(spread: number): boolean {
    this.checkedGap ||= spread;
    if (spread > this.finalSpread) return spread <= this.checkedGap / FALL_BETWEEN_CHECKS;
    this.finalSpread = Math.max(0.7 * this.finalSpread, this.problem.monitor.tolerance / 3);
    return true;
  }

  /** Makes the weights those of the shares, and puts all terms in play. */
  private *start(): Steps<void> {
    const { design, terms, weights, workspace } = this.problem;
    const bias = weights[design.biasAt];
    yield* terms.addCoefficients(design, weights.fill(0));
    this.state[Field.imbalance] = weights[design.biasAt];
    this.state[Field.active] = workspace.wasm.listInPlay(terms.pointer, Infinity, Infinity);
    weights[design.biasAt] = bias;
  }

  private *sweep(): Steps<void> {
    const { state } = this;
    const { design, terms, weights, monitor, workspace } = this.problem;
    const { pointer, norms, columns } = design.x;
    const slice = Math.ceil(SLICE_NS / visitNanoseconds(design.x));
    state[Field.visited] = state[Field.lowest] = state[Field.highest] = 0;
    while (state[Field.visited] < state[Field.active] && !monitor.stop) {
      workspace.wasm.sweep(state.byteOffset, pointer, terms.pointer, weights.byteOffset, norms, columns, slice);
      yield* monitor.pause();
    }
  }

  /** Judges all terms, puts in play those that may want to move, and gives the gap. */
  private *check(): Steps<number> {
    const { design, terms, weights, loss, monitor, workspace } = this.problem;
    const balanced = yield* this.balance();
    const { gap, floor, ceiling, imbalance } = yield* examine(this.problem);
    if (balanced && gap <= monitor.tolerance) monitor.stop = 'converged';
    if (!balanced) {
      // No share can move until the bias has reached a term, so it goes straight there.
      const jump = imbalance > 0 ? Math.max(0, ceiling) : Math.min(0, floor);
      weights[design.biasAt] += jump;
      terms.shiftResiduals(-jump);
    }
    this.state[Field.active] = workspace.wasm.listInPlay(
      terms.pointer,
      loss.top,
      this.caution * (gap / 3 + monitor.tolerance),
    );
    this.visits += terms.count / 2;
    if (!balanced || gap >= this.checkedGap) this.caution = Math.min(2 * this.caution, 1e6);
    this.checkedGap = gap;
    return gap;
  }

  /** Brings Σ coefficient to 0 by moving the shares that are off their bounds, and says whether they had the room. */
  private *balance(): Steps<boolean> {
    const { design, terms, weights, loss, workspace } = this.problem;
    const { imbalance, mass } = auditTerms(terms, loss, workspace);
    if (Math.abs(imbalance) <= 1e-13 * mass) return true;
    const room = workspace.wasm.totalRoom(terms.pointer, loss.top);
    const rate = Math.max(-1, Math.min(1, -imbalance / room));
    const listed = workspace.wasm.useRoom(terms.pointer, loss.top, rate);
    const bias = weights[design.biasAt];
    yield* design.accumulate(terms.list.subarray(0, listed), terms.moves, weights);
    weights[design.biasAt] = bias;
    this.state[Field.imbalance] = imbalance + rate * room;
    return Math.abs(rate) < 1;
  }
}
