import { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { examine, type Problem, recordHistory } from './problem.ts';
import { HINGE } from './terms.ts';

/** Places in the `Descent` of assembly/linear/descent.ts. */
const State = { patience: 5, active: 7, visited: 8, lowest: 9, highest: 10, imbalance: 11 } as const;

/** Work for one fit between two pauses. */
const SLICE_NS = 2e6;
/** The penalty on Σ coefficient, as a share of the mean ‖x‖². */
const PENALTY = 0.1;

/**
 * Dual coordinate descent (Hsieh and others, 2008) for one fit. An unregularised bias needs Σ coefficient = 0, which no
 * single coordinate can keep. So the sum is penalised, and the bias, its multiplier, is corrected after each sweep.
 */
class Descent {
  readonly problem: Problem;
  readonly state: Float64Array;
  /** Visits to terms that it may still make before another method takes over. */
  visitsLeft: number;
  gap = Infinity;
  private readonly penalty: number;
  /** The gap among the terms in play at which all terms are looked at again. */
  private goal = 0;

  constructor(problem: Problem, seed: number, nanoseconds: number) {
    const { design, terms, loss, weights, shop } = problem;
    const norms = shop.arena.view(Float64Array, design.x.norms, design.x.rows);
    let [sum, totalCost] = [0, 0];
    for (let term = 0; term < terms.count; term++) {
      sum += norms[terms.rows[term]];
      totalCost += Math.abs(terms.costs[term]);
    }
    this.problem = problem;
    this.penalty = Math.max((PENALTY * sum) / terms.count, (0.003 * problem.scale * terms.count) / totalCost);
    this.visitsLeft = nanoseconds / visitNanoseconds(problem);
    const random = 1 + new Random(seed).below(2 ** 31 - 2);
    const settings = [terms.pointer, weights.byteOffset, loss.softness, loss.top, this.penalty, Infinity, random];
    this.state = shop.arena.copy(Float64Array, [...settings, terms.count, 0, Infinity, -Infinity, 0]);
  }

  get isOver(): boolean {
    return this.problem.monitor.stop !== undefined || this.visitsLeft <= 0;
  }

  /** Makes the weights those of the shares. */
  *start(): Steps<void> {
    const { design, terms, weights } = this.problem;
    const bias = weights[design.biasAt];
    yield* terms.addCoefficients(design, weights.fill(0));
    this.state[State.imbalance] = weights[design.biasAt];
    weights[design.biasAt] = bias;
    for (let term = 0; term < terms.count; term++) terms.list[term] = term;
  }

  /** Ends a sweep, if one is complete, and prepares the next. */
  *review(): Steps<void> {
    const { state, problem } = this;
    const { design, weights, monitor } = problem;
    if (state[State.visited] < state[State.active]) return;
    const correction = this.penalty * state[State.imbalance];
    weights[design.biasAt] += correction;
    const spread = Math.max(0, state[State.highest]) - Math.min(0, state[State.lowest]);
    this.gap = spread + Math.abs(correction);
    this.visitsLeft -= Math.max(state[State.active], problem.terms.count / 8);
    monitor.count();
    state[State.patience] = 0.1 * this.gap;
    this.goal ||= this.gap / 50;
    if (spread <= Math.max(this.goal, 1.5 * monitor.tolerance)) yield* this.check();
    yield* recordHistory(problem);
    state.set([0, Infinity, -Infinity], State.visited);
  }

  /** Judges all terms. Unless the fit is done, those that want to move are put in play. */
  private *check(): Steps<void> {
    const { state, problem } = this;
    const { terms, monitor, loss } = problem;
    const balanced = yield* this.balance();
    const { gap, floor, ceiling, imbalance } = yield* examine(problem);
    // No share can move until the bias has reached a term, so it goes straight there.
    const jump = balanced ? 0 : imbalance > 0 ? Math.max(0, ceiling) : Math.min(0, floor);
    problem.weights[problem.design.biasAt] += jump;
    terms.shiftResiduals(-jump);
    this.gap = gap;
    this.goal = gap / 50;
    this.visitsLeft -= terms.count / 2;
    if (balanced && this.gap <= monitor.tolerance) monitor.stop = 'converged';
    const near = 0.3 * gap + monitor.tolerance;
    let active = 0;
    for (let term = 0; term < terms.count; term++) {
      const slack = Math.sign(terms.costs[term]) * terms.residuals[term];
      const share = terms.shares[term];
      if (share === 0 ? slack >= -near : share < loss.top || slack <= near) terms.list[active++] = term;
    }
    state[State.active] = active;
  }

  /** Brings Σ coefficient to 0 by moving the shares that are off their bounds, if they have the room. */
  private *balance(): Steps<boolean> {
    const { design, terms, weights, loss } = this.problem;
    const { shares, costs, rows, list, moves } = terms;
    const roomOf = (share: number): number => (loss === HINGE ? share * (1 - share) : share);
    let [sum, mass, room] = [0, 0, 0];
    for (let term = 0; term < terms.count; term++) {
      sum += costs[term] * shares[term];
      mass += Math.abs(costs[term]) * shares[term];
      room += Math.abs(costs[term]) * roomOf(shares[term]);
    }
    if (Math.abs(sum) <= 1e-13 * mass) return true;
    const rate = Math.max(-1, Math.min(1, sum / room));
    let listed = 0;
    for (let term = 0; term < terms.count; term++) {
      const change = -rate * Math.sign(costs[term]) * roomOf(shares[term]);
      if (change === 0) continue;
      shares[term] += change;
      list[listed] = rows[term];
      moves[listed++] = costs[term] * change;
    }
    const bias = weights[design.biasAt];
    yield* design.accumulate(list.subarray(0, listed), moves, weights);
    weights[design.biasAt] = bias;
    this.state[State.imbalance] = sum - rate * room;
    return Math.abs(rate) < 1;
  }
}

function visitNanoseconds({ design }: Problem): number {
  return 30 + 2 * design.x.dotNanoseconds;
}

/**
 * Solves fits of one design side by side, each on whichever thread is free.
 * A fit that is not done after about `nanoseconds` of work is left as it stands, with no stop set.
 */
export function* descendCoordinates(problems: Problem[], seed: number, nanoseconds: number): Steps<void> {
  const { design, shop } = problems[0];
  const { pointer, norms, columns } = design.x;
  const all = problems.map((problem) => new Descent(problem, seed, nanoseconds));
  for (const descent of all) yield* descent.start();
  const states = shop.arena.array(Uint32Array, all.length);
  const each = visitNanoseconds(problems[0]);
  const slice = Math.ceil(SLICE_NS / each);
  for (let live = all; live.length > 0; live = live.filter((descent) => !descent.isOver)) {
    states.set(live.map(({ state }) => state.byteOffset));
    const visits = live.reduce(
      (sum, { state }) => sum + Math.min(slice, state[State.active] - state[State.visited]),
      0,
    );
    shop.team.run(shop.wasm.sweep, live.length, 1, visits * each, pointer, norms, columns, states.byteOffset, slice);
    for (const descent of live) yield* descent.review();
    const fractions = all.map(({ problem, gap }) => (gap < Infinity ? problem.monitor.progress(gap) : 0));
    const gap = Math.max(...live.map((descent) => descent.gap));
    const timeIsUp = yield gap < Infinity ? { fraction: Math.min(...fractions), gap } : undefined;
    if (timeIsUp) for (const { problem } of live) problem.monitor.stop ??= 'time-limit';
  }
}
