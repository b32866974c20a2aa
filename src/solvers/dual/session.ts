import { MaxMarginError } from '../../core/errors.ts';
import { asPart, type Steps, untilTimeIsUp } from '../../core/steps.ts';
import { SMALL_PROBLEM } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { isPositive } from '../../kernels/kernel.ts';
import type { Coefficients, Fit, FitResult, HistoryPoint, Task } from '../job.ts';
import type { TrainingRows } from '../rows.ts';
import { type Recipe, recipeOf } from './formulations.ts';
import type { Points } from './points.ts';
import type { Precisions } from './precisions.ts';
import { type Outcome, Refinement } from './refinement.ts';
import { Run } from './run.ts';
import { Screening } from './screening.ts';
import { Smo } from './smo.ts';
import { isSameSolution, type Solution, startScale, startSums } from './start.ts';
import { State } from './state.ts';
import { Variables } from './variables.ts';

/** Another way to solve the dual problem, which reads float64 values. */
export interface Method {
  /** Makes a start that the method can begin from. */
  adjustStart(beta: Float64Array): void;
  solve(arena: Arena, state: State, run: Run, task: Task): Steps<Outcome>;
}

/** The fits of one task, which share a kernel matrix and may start from each other. */
export class Session {
  private readonly pool: ThreadPool;
  private readonly task: Task;
  private readonly points: Points;
  private readonly precisions: Precisions;
  private readonly smo: Smo;
  /** Of the fits so far, as long as a later one starts from them. */
  private readonly solutions = new Map<number, Solution>();
  /** For each fit that another starts from, the last that does. */
  private readonly lastUse = new Map<number, number>();
  private diagonal?: Float64Array;

  constructor(pool: ThreadPool, arena: Arena, task: Task, points: Points, precisions: Precisions) {
    this.pool = pool;
    this.task = task;
    this.points = points;
    this.precisions = precisions;
    this.smo = new Smo(arena);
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

  *solve(index: number, training: TrainingRows, method?: Method): Steps<FitResult> {
    const { task, points, precisions, pool } = this;
    const fit = task.fits[index];
    if (method) yield* this.prepareForMethod(index, training);
    if (fit.formulation.type === 'svdd') this.diagonal = yield* precisions.exact.diagonal();
    const { size, traits } = precisions.current;
    const recipe = recipeOf(fit.formulation, training, {
      largest: traits.largest,
      diagonal: (row) => this.ownValue(fit, row),
    });
    // With a variable for every point, SMO can work on the shared matrix itself.
    const isMostly = training.rows.length > 0.6 * points.rows.length && !points.areMerged;
    const isPadded = size <= SMALL_PROBLEM && isMostly && !method && recipe.signs !== 'both';
    const variables = new Variables(recipe, training, points, isPadded);
    const earlier = typeof fit.start === 'number' ? this.solutions.get(fit.start) : undefined;
    const given = typeof fit.start === 'number' ? earlier?.coefficients : fit.start?.coefficients;
    const scale = given ? startScale(given, earlier, recipe, training) : 0;
    if (given) variables.startFrom(given, scale);
    method?.adjustStart(variables.problem.start);

    const arena = pool.engine.arena();
    try {
      const state = State.of(pool, arena, precisions.current, variables.problem);
      const history: HistoryPoint[] = [];
      const onRound = task.history && hasPrimal(fit) ? recorder(history) : undefined;
      const started = !given || (yield* untilTimeIsUp(startSums(arena, state, earlier, scale, task.tolerance)));
      // A later fit starts more cheaply from sums that are all up to date.
      const mayScreen = isPositive(task.kernel) && !this.isWanted(index, index);
      const screening = new Screening(mayScreen ? Math.sqrt(traits.largest) : Infinity);
      const run = new Run(variables.problem, task, state, { smo: this.smo.forget(), screening, onRound });
      const watched = fit.heldOut ? new Uint32Array(fit.heldOut).map(points.of) : new Uint32Array(0);
      const steps =
        method?.solve(arena, state, run, task) ?? new Refinement(state, run, precisions, watched).solve(!fit.discard);
      const outcome: Outcome = started
        ? yield* steps
        : { stop: 'time-limit', objective: run.objective, error: 0, pure: false };
      if (recipe.cost === Infinity && outcome.stop === 'precision' && run.rounding.floor > 1e-4) throw notSeparable();
      const { coefficients, bounded } = variables.toRows(state.beta);

      const result = this.read(fit, training, recipe, state, run, outcome, coefficients);
      result.support = { count: coefficients.rows.length, bounded };
      if (task.history) result.history = history;
      const sums =
        outcome.pure && this.isWanted(index, index)
          ? { matrix: state.matrix, values: state.sums.slice(), of: state.pointCoefficients(arena).slice() }
          : undefined;
      this.remember(index, { coefficients, cost: recipe.cost, bounded, result, sums });
      return result;
    } finally {
      arena.release();
    }
  }

  /** Where there is no hard margin the method would never end, so decomposition looks for one first. */
  private *prepareForMethod(index: number, training: TrainingRows): Steps<void> {
    const { formulation } = this.task.fits[index];
    while (!this.precisions.isExact) this.precisions.raise();
    if ('cost' in formulation && formulation.cost === Infinity) yield* asPart(this.solve(index, training), 0, 0);
  }

  private read(
    fit: Fit,
    training: TrainingRows,
    recipe: Recipe,
    state: State,
    run: Run,
    { stop, objective, error }: Outcome,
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
      objective,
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

function recorder(history: HistoryPoint[]): Run['onRound'] {
  const began = performance.now();
  return (state, iteration) => {
    const [primal, dual] = [state.primalObjective(state.biases[0]), state.summarise().objective];
    history.push({ iteration, seconds: (performance.now() - began) / 1000, primal, dual });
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
