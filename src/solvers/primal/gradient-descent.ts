import { Random } from '../../core/random.ts';
import type { Steps } from '../../core/steps.ts';
import { type Matrix, sequence } from '../../data/features.ts';
import { STEP_NS } from '../../engine/costs.ts';
import type { Pointer } from '../../engine/memory/heap.ts';
import { writeStruct } from '../../engine/wasm/struct.ts';
import { WALK } from '../../generated/layouts.ts';
import { program } from '../../generated/linear.ts';
import type { Backend } from '../backend.ts';
import type { Fit, FitResult, Solver, Task } from '../job.ts';
import type { Audit } from './audit.ts';
import { RowDesign } from './design.ts';
import { eachFit, linearModel, openProblem, type Start, startFrom, summarise, termsOf } from './fits.ts';
import { linearBackend } from './linear.ts';
import { Monitor } from './monitor.ts';
import { type PackedRows, packRows } from './pack.ts';
import { examine, type Problem, primalObjective } from './problem.ts';
import { AdaptiveRate, FixedRate, type Schedule } from './schedules.ts';
import { HINGE } from './terms.ts';

type Settings = Extract<Solver, { type: 'gradient-descent' }>;
/** Gives a number that no objective is below. */
type LowerBound = () => Steps<number>;

const MOST_ITERATIONS = 1000;
const MOMENTUM = 0.9;
/** Work between two pauses. */
const SLICE_NS = STEP_NS / 4;
/** The lower bound's own tolerance, as a share of the fit's. */
const BOUND_TOLERANCE = 0.01;

/** Subgradient descent on ½‖w‖² + C Σ hinge. An iteration is one pass over the rows, in one batch or in many. */
class Walk {
  private readonly problem: Problem;
  private readonly settings: Settings;
  private readonly random: Random;
  private readonly slope: Float64Array;
  private readonly centre: Float64Array;
  private readonly curvatures: Float64Array;
  /** The `Walk` of assembly/linear/subgradient.ts. */
  private readonly pointer: Pointer;

  constructor(problem: Problem, settings: Settings, seed: number) {
    const { design, weights, workspace } = problem;
    this.problem = problem;
    this.settings = settings;
    this.random = new Random(seed);
    const { arena } = workspace;
    const [slope, velocity, centre, curvatures] = [0, 1, 2, 3].map(() => arena.zeros(Float64Array, design.width));
    [this.slope, this.centre, this.curvatures] = [slope, centre, curvatures];
    const vectors = { weights, slope, velocity, centre, curvatures };
    this.pointer = writeStruct(arena, WALK, { biasAt: design.biasAt, damping: !settings.learningRate, ...vectors });
  }

  /** With a rate given, steps are the textbook's, on the rows as they were before packing centred them. */
  useRawColumns(): void {
    const { design, workspace } = this.problem;
    this.centre.set(workspace.arena.view(Float64Array, design.x.centre, design.biasAt).map((value) => -value));
    this.curvatures.fill(1);
  }

  /** With none, each column is centred and gets the rate that suits its variance. */
  *standardiseColumns({ totalCost, slack }: Audit): Steps<void> {
    const { centre, curvatures } = this;
    const { design, terms } = this.problem;
    for (let term = 0; term < terms.count; term++) terms.moves[term] = Math.abs(terms.costs[term]) / totalCost;
    yield* design.accumulate(terms.rows, terms.moves, centre);
    yield* design.accumulateSquares(terms.rows, terms.moves, curvatures);
    centre[design.biasAt] = 0;
    for (let k = 0; k <= design.biasAt; k++) {
      curvatures[k] = (totalCost / slack) * Math.max(0, curvatures[k] - centre[k] ** 2);
    }
  }

  /** Small random weights: a decision value moves by about 0.1 at most. */
  scatter(): void {
    const { design, weights } = this.problem;
    for (let k = 0; k < design.biasAt; k++) weights[k] = (0.1 * this.random.normal()) / (1 + design.x.radius);
  }

  /**
   * Leaves the weights at the best point met, and gives the gap: the most by which its objective can exceed the optimum,
   * as a share of itself. The steps also come to rest in a narrow valley, so only the gap can end the descent.
   */
  *descend(schedule: Schedule, lowerBound: LowerBound): Steps<number> {
    const { problem } = this;
    const { weights, monitor } = problem;
    const best = weights.slice();
    let least = Infinity;
    let bound: number | undefined;
    const gap = (): number => (least > 0 ? Math.max(0, 1 - (bound ?? 0) / least) : 0);
    function* findBound(): Steps<void> {
      bound ??= yield* lowerBound();
    }
    for (;;) {
      const objective = primalObjective(problem, yield* examine(problem));
      if (objective < least) best.set(weights);
      least = Math.min(objective, least);
      if (objective < 1e300) monitor.record(objective);
      else monitor.stop = 'oscillating';
      if (schedule.observe(objective)) yield* monitor.attempt(findBound());
      if (gap() <= monitor.tolerance) monitor.stop = 'converged';
      yield* monitor.pause(schedule.change);
      if (monitor.stop) break;
      yield* this.iterate(schedule.rate);
      monitor.count();
    }
    if (monitor.stop === 'iteration-limit') monitor.stop = schedule.diagnose();
    weights.set(best);
    return gap();
  }

  private *iterate(rate: number): Steps<void> {
    const { design, terms, workspace } = this.problem;
    const { batchSize = Infinity, learningRate } = this.settings;
    // A regression row is two terms.
    const size = batchSize * (terms.count > 1 && terms.rows[0] === terms.rows[1] ? 2 : 1);
    if (size >= terms.count) {
      // The subgradient changes only by the terms that gained or lost their slack.
      yield* design.accumulate(terms.advance(HINGE, 0), terms.moves, this.slope);
      return workspace.wasm.takeStep(this.pointer, 1, rate, learningRate === undefined ? MOMENTUM : 0);
    }
    terms.list.set(this.random.shuffle(sequence(terms.count)));
    const slice = size * Math.ceil(SLICE_NS / (3 * design.width + 2 * size * design.x.dotNanoseconds));
    for (let from = 0; from < terms.count; from += slice) {
      const to = Math.min(terms.count, from + slice);
      workspace.wasm.takeBatches(this.pointer, design.x.pointer, terms.pointer, from, to, size, rate);
      if (yield) return;
    }
  }
}

function* solveFit(problem: Problem, task: Task, fit: Fit, lowerBound: LowerBound, start?: Start): Steps<FitResult> {
  const settings = task.solver as Settings;
  let gap = 0;
  if (!problem.monitor.stop) {
    const walk = new Walk(problem, settings, task.seed);
    const { learningRate } = settings;
    if (learningRate === undefined) yield* walk.standardiseColumns(yield* examine(problem));
    else walk.useRawColumns();
    if (fit.formulation.type === 'c-svc' || learningRate !== undefined) problem.weights.fill(0);
    if (settings.start === 'random') walk.scatter();
    if (start) yield* startFrom(problem, start);
    const { tolerance } = task;
    const schedule = learningRate ? new FixedRate(learningRate, tolerance) : new AdaptiveRate(tolerance);
    gap = yield* walk.descend(schedule, lowerBound);
  }
  return { ...(yield* summarise(problem, fit, yield* examine(problem))), ...linearModel(problem), gap };
}

/**
 * By weak duality, a dual solution bounds the optimum from below. The mean of the descent's own subgradients is one, but
 * its error grows as (cost × ‖x‖ / iterations)², so the bound comes from the linear solver. No step ever uses it.
 */
function dualTask({ kernel, rows, seed, tolerance }: Task, fit: Fit): Task {
  const solver = { type: 'linear', loss: 'hinge' } as const;
  return { kernel, rows, seed, solver, tolerance: BOUND_TOLERANCE * tolerance, fits: [{ ...fit, start: undefined }] };
}

/** Subgradient descent on the primal of the linear SVM. */
export const gradientDescentBackend: Backend<PackedRows> = {
  programs: [program],
  pack: (job, pool, arena) => packRows(job.x as Matrix, pool, arena),
  nanoseconds: (x, task) => 300 * task.fits.length * (task.rows?.length ?? x.rows) * x.dotNanoseconds,
  solve: (x, labels, task, resources) =>
    eachFit(task, resources.pool, (fit, workspace, start) => {
      const terms = termsOf(labels, task, fit, workspace);
      const monitor = new Monitor(task, MOST_ITERATIONS);
      const problem = openProblem(new RowDesign(x, workspace), terms, HINGE, monitor, workspace);
      function* lowerBound(): Steps<number> {
        const [{ objective, support }] = yield* linearBackend.solve(x, labels, dualTask(task, fit), resources);
        // Without support vectors, the objective is not the dual's.
        return support ? -objective : 0;
      }
      return solveFit(problem, task, fit, lowerBound, start);
    }),
};
