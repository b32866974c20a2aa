import { MaxMarginError } from '../../core/errors.ts';
import { asPart, type Steps } from '../../core/steps.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { Coefficients, Fit, FitResult, HistoryPoint, Task } from '../job.ts';
import { balanceStart, Platt } from '../platt/platt.ts';
import type { TrainingRows } from '../rows.ts';
import { type Recipe, recipeOf } from './formulations.ts';
import type { Points } from './points.ts';
import type { Matrices } from './precisions.ts';
import { type Outcome, Refinement } from './refinement.ts';
import { Run } from './run.ts';
import { DirectSolver } from './smo.ts';
import { isSameSolution, type Solution, startScale, startSums } from './start.ts';
import { State } from './state.ts';
import { Variables } from './variables.ts';

/** The fits of one task, which share a kernel matrix and may start from each other. */
export class Session {
  private readonly arena: Arena;
  private readonly task: Task;
  private readonly points: Points;
  private readonly matrices: Matrices;
  private readonly direct: DirectSolver;
  /** Of the fits so far, as long as a later one starts from them. */
  private readonly solutions = new Map<number, Solution>();
  /** For each fit that another starts from, the last that does. */
  private readonly lastUse = new Map<number, number>();
  private diagonal?: Float64Array;

  constructor(arena: Arena, task: Task, points: Points, matrices: Matrices) {
    this.arena = arena;
    this.task = task;
    this.points = points;
    this.matrices = matrices;
    this.direct = new DirectSolver(arena);
    for (const [index, { start }] of task.fits.entries()) if (typeof start === 'number') this.lastUse.set(start, index);
  }

  /** The result of an earlier fit, if a search would get no other from this one. */
  repeat(index: number): FitResult | undefined {
    const fit = this.task.fits[index];
    if (typeof fit.start !== 'number' || !fit.discard) return undefined;
    const earlier = this.solutions.get(fit.start);
    if (!earlier?.result || !isSameSolution(earlier, this.task.fits[fit.start], fit)) return undefined;
    this.remember(index, earlier);
    return { ...earlier.result, iterations: 0 };
  }

  *solve(index: number, training: TrainingRows, isPlatt = this.task.solver.type === 'platt-smo'): Steps<FitResult> {
    const { task, points, matrices } = this;
    const fit = task.fits[index];
    const began = performance.now();
    if (isPlatt) yield* this.prepareForPlatt(index, training);
    if (isPlatt || fit.formulation.type === 'svdd') this.diagonal ??= yield* matrices.diagonal(this.arena);
    const recipe = recipeOf(fit.formulation, training, {
      largest: matrices.largest,
      diagonal: (row) => this.ownValue(fit, row),
    });
    // With a variable for every point, SMO can work on the shared matrix itself.
    const isMostly = training.rows.length > 0.6 * points.rows.length && !points.areMerged;
    const variables = new Variables(
      recipe,
      training,
      points,
      matrices.gram.isSmall && isMostly && !isPlatt && recipe.signs !== 'both',
    );
    const earlier = typeof fit.start === 'number' ? this.solutions.get(fit.start) : undefined;
    const given = typeof fit.start === 'number' ? earlier?.coefficients : fit.start?.coefficients;
    const scale = given ? startScale(given, earlier, recipe, training) : 0;
    if (given) variables.startFrom(given, scale);
    if (isPlatt) balanceStart(variables.problem.start);

    const arena = matrices.exact.pool.engine.arena();
    try {
      const state = State.of(arena, matrices.gram, variables.problem);
      const run = new Run(variables.problem, task, this.direct);
      const history: HistoryPoint[] = [];
      if (task.history && hasPrimal(fit)) run.onRound = (whole) => history.push(historyPoint(whole, run, began));
      const started = !given || (yield* startSums(arena, state, earlier, scale));
      run.begin(state);
      // A later fit starts more cheaply from sums that are all up to date.
      if (!this.isWanted(index, index)) run.reach = matrices.reach;
      const watched = fit.heldOut ? new Uint32Array(fit.heldOut).map(points.of) : new Uint32Array(0);
      const steps = isPlatt
        ? new Platt(arena, state, run, this.diagonal as Float64Array, task).solve()
        : new Refinement(state, run, matrices, watched).solve(!fit.discard);
      const outcome: Outcome = started ? yield* steps : { stop: 'time-limit', error: 0, pure: false };
      if (recipe.cost === Infinity && outcome.stop === 'precision' && run.floor > 1e-4) throw notSeparable();
      const { coefficients, bounded } = variables.toRows(state.beta);

      const result = this.read(fit, training, recipe, state, run, outcome, coefficients);
      result.support = { count: coefficients.rows.length, bounded };
      if (task.history) result.history = history;
      const sums =
        outcome.pure && this.isWanted(index, index)
          ? { gram: state.gram, values: state.sums.slice(), of: state.pointCoefficients(arena).slice() }
          : undefined;
      this.remember(index, { coefficients, cost: recipe.cost, bounded, result, sums });
      return result;
    } finally {
      arena.release();
    }
  }

  /** Platt's SMO reads float64 values. It would never end without a hard margin, so the fast solver looks for one first. */
  private *prepareForPlatt(index: number, training: TrainingRows): Steps<void> {
    const { formulation } = this.task.fits[index];
    while (!this.matrices.isExact) this.matrices.raise();
    if ('cost' in formulation && formulation.cost === Infinity) yield* asPart(this.solve(index, training, false), 0, 0);
  }

  private read(
    fit: Fit,
    training: TrainingRows,
    recipe: Recipe,
    state: State,
    run: Run,
    { stop, error }: Outcome,
    coefficients: Coefficients,
  ): FitResult {
    // When time ran out, some sums were left behind.
    const isWhole = stop !== 'time-limit';
    const biases = isWhole ? state.freeBiases() : run.biases;
    // The boundary counts as inside, so no row below its bound may fall outside, even by rounding.
    if (isWhole && recipe.signs === 'positive')
      biases[0] = Math.max(biases[0], state.extremes[0]) + error + 1e-12 * Math.abs(biases[0]);
    const { scale, ...reading } = recipe.read(
      biases,
      run.objective,
      isWhole && stop !== 'iteration-limit',
      // A calibration fold may lack the margin that the fit it starts from has. Its rows then get the value 0.
      typeof fit.start === 'number',
    );
    const decide = (row: number): number =>
      scale * state.sums[this.points.of(row)] + reading.bias - this.ownValue(fit, row);
    const result: FitResult = { ...reading, gap: Math.min(run.gap, Number.MAX_VALUE), iterations: run.steps, stop };
    if (isWhole && hasPrimal(fit)) result.primal = state.primalObjective(reading.bias);
    if (isWhole && fit.positive !== undefined && !fit.discard) result.accuracy = accuracyOf(training, decide);
    if (fit.heldOut) result.heldOut = new Float64Array(fit.heldOut).map(decide);
    if (!fit.discard)
      result.coefficients = { rows: coefficients.rows, values: coefficients.values.map((value) => scale * value) };
    return result;
  }

  /** K(x, x), which SVDD alone needs. */
  private ownValue(fit: Fit, row: number): number {
    return fit.formulation.type === 'svdd' && this.diagonal ? this.diagonal[this.points.of(row)] : 0;
  }

  /** Whether a fit after `now` starts from the given one. */
  private isWanted(fit: number, now: number): boolean {
    return (this.lastUse.get(fit) ?? -1) > now;
  }

  private remember(index: number, solution: Solution): void {
    for (const earlier of this.solutions.keys()) if (!this.isWanted(earlier, index)) this.solutions.delete(earlier);
    if (!this.isWanted(index, index)) return;

    this.solutions.set(index, solution);
  }
}

function hasPrimal({ formulation }: Fit): boolean {
  return formulation.type === 'c-svc' || formulation.type === 'epsilon-svr';
}

function historyPoint(state: State, run: Run, began: number): HistoryPoint {
  const primal = state.primalObjective(state.biases[0]);
  return {
    iteration: run.steps,
    seconds: (performance.now() - began) / 1000,
    primal,
    dual: state.summarise().objective,
  };
}

function accuracyOf({ rows, targets, weights }: TrainingRows, decide: (row: number) => number): number {
  let right = 0;
  let all = 0;
  for (let k = 0; k < rows.length; k++) {
    if (decide(rows[k]) >= 0 === targets[k] > 0) right += weights[k];
    all += weights[k];
  }
  return all > 0 ? right / all : 1;
}

function notSeparable(): MaxMarginError {
  return new MaxMarginError(
    'not-separable',
    'This kernel cannot separate the classes, so there is no hard margin. Give a finite cost.',
  );
}
