import { MaxMarginError } from '../../core/errors.ts';
import { Random } from '../../core/random.ts';
import { asPart, type Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import type { Arena } from '../../engine/arena.ts';
import type { Team } from '../../engine/team.ts';
import { program as kernels } from '../../generated/kernels.ts';
import { program as linear } from '../../generated/linear.ts';
import { largestValue, valueError } from '../../kernels/accuracy.ts';
import { Blocks, nanosecondsPerValue } from '../../kernels/blocks.ts';
import { type PairFunction, pairFunction } from '../../kernels/custom.ts';
import { createStore, type Formats } from '../../kernels/store.ts';
import type { Backend } from '../backend.ts';
import type { Fit, FitResult, Job, Task } from '../job.ts';
import { auditTerms } from '../primal/audit.ts';
import { choleskyNanoseconds } from '../primal/cholesky.ts';
import { inWorkshop, type Workshop } from '../primal/design.ts';
import { eachFit, openProblem, summarise, termsOf } from '../primal/fits.ts';
import { Monitor } from '../primal/monitor.ts';
import { Newton } from '../primal/newton.ts';
import { type Problem, primalObjective } from '../primal/problem.ts';
import { SQUARED_HINGE, type Terms } from '../primal/terms.ts';
import { addWeights } from '../weights.ts';
import { addLandmarks, landmarksByClass } from './choice.ts';
import { type Kernels, LandmarkDesign } from './design.ts';
import { SampledHessian } from './hessian.ts';

export interface LandmarkData extends Formats {
  /** With more than two classes, the model's landmarks. Each function takes those among its own rows. */
  shared?: Set<number>;
  custom?: PairFunction;
}

/** Two matrices of this size take about 1 GB. */
const MOST_LANDMARKS = 8000;
const MOST_ITERATIONS = 200;
/** The share of the landmarks that are drawn blindly, for a pilot model that shows where the rest are needed. */
const PILOT_SHARE = 0.25;
const ROUGH_TOLERANCE = 0.02;
/** The first steps are taken on a sample with this many terms for each landmark, or a tenth of all. */
const SAMPLE_TERMS = 20;

function countOf({ solver }: Task, rows: number): number {
  return Math.min(rows, solver.type === 'landmarks' ? solver.count : 0);
}

function* pack(job: Job, team: Team, arena: Arena): Steps<LandmarkData> {
  const [{ kernel, fits, seed }] = job.tasks;
  const count = countOf(job.tasks[0], job.y.length);
  if (count > MOST_LANDMARKS) {
    throw new MaxMarginError('too-large', `There can be at most ${MOST_LANDMARKS} landmarks, not ${count}. Use fewer.`);
  }
  const { exact, fast } = yield* createStore(team, arena, kernel, job.x);
  const data: LandmarkData = { exact, fast, custom: pairFunction(kernel, job.x, job.x) };
  if (fits[0].formulation.type === 'c-svc' && job.y.some((y) => y > 1)) {
    data.shared = landmarksByClass(job.y, job.weights, count, new Random(seed));
  }
  return data;
}

/** Float32 is used when its error, times the size that coefficients reach, is within the default tolerance. */
function kernelsFor(data: LandmarkData, { kernel }: Task, terms: Terms, { team, arena }: Workshop): Kernels {
  if (!(largestValue(kernel, data.exact.rows.largestNorm) < 1e100)) {
    throw new MaxMarginError('overflow', 'The kernel overflows. Scale the features, or lower gamma or the degree.');
  }
  const cost = terms.costs.reduce((most, next) => Math.max(most, Math.abs(next)), 1);
  const format = data.fast && valueError(kernel, data.fast) * cost < 1e-3 ? data.fast : data.exact;
  const [blocks, exact] = [format, data.exact].map(
    (one) => new Blocks(team, arena, kernel, one, one.rows, data.custom),
  );
  return { blocks, exact, error: valueError(kernel, format) };
}

/** Newton's steps until one gains less than the given share of the objective. Gives the share that it gained. */
function* minimise(problem: Problem<LandmarkDesign>, newton: Newton, terms: Terms, tolerance: number): Steps<number> {
  const { design, loss, weights, monitor, shop } = problem;
  yield* terms.locate(design, weights);
  yield* monitor.pause();
  if (monitor.stop) return 1;
  yield* newton.restart(terms, loss);
  for (;;) {
    yield* newton.aim(terms, loss);
    const { decrease, length } = yield* newton.slide(terms, loss);
    const objective = primalObjective(problem, auditTerms(terms, loss, shop));
    // A step that was cut short tells what it promised, not what it gained.
    const gap = decrease && decrease / Math.min(1, length) / objective;
    if (gap > tolerance) monitor.count();
    else monitor.iterations++;
    if (terms === problem.terms) monitor.record(objective);
    yield* monitor.pause(gap);
    if (monitor.stop || gap <= tolerance) return gap;
    yield* newton.follow(terms);
  }
}

function* solveOn(problem: Problem<LandmarkDesign>, tolerance: number, onAll: boolean): Steps<number> {
  const { design, terms, weights } = problem;
  return yield* inWorkshop(problem.shop.team, function* (shop) {
    yield* design.prepare();
    const newton = new Newton(design, new SampledHessian(design, shop), weights, shop);
    const count = Math.ceil(Math.max(SAMPLE_TERMS * design.width, terms.count / 10));
    if (4 * count > terms.count) return yield* minimise(problem, newton, terms, tolerance);
    yield* minimise(problem, newton, terms.sample(count, shop), ROUGH_TOLERANCE);
    if (onAll) return yield* minimise(problem, newton, terms, tolerance);
    yield* terms.locate(design, weights);
    return 1;
  });
}

function* solveFit(data: LandmarkData, task: Task, fit: Fit, terms: Terms, shop: Workshop): Steps<FitResult> {
  const kernels = kernelsFor(data, task, terms, shop);
  const monitor = new Monitor(task, MOST_ITERATIONS);
  const open = (landmarks: Int32Array): Problem<LandmarkDesign> =>
    openProblem(new LandmarkDesign(kernels, landmarks, shop), terms, SQUARED_HINGE, monitor, shop);
  const random = new Random(task.seed);
  const count = countOf(task, terms.count);
  const { shared } = data;
  let problem = shared
    ? open(Int32Array.from(new Set(terms.rows.filter((row) => shared.has(row)))))
    : open(addLandmarks(new Int32Array(), Math.ceil(PILOT_SHARE * count), terms, () => 1, random));
  if (!shared && !monitor.stop) yield* asPart(solveOn(problem, ROUGH_TOLERANCE, false), 0, 0.1);
  if (!shared && !monitor.stop) {
    const { design, weights, scale } = problem;
    // As with support vectors, the rows that matter are those with a loss.
    const appeal = (term: number): number => Math.min(terms.shares[term] / scale, 1) + 1e-3;
    terms.advance(SQUARED_HINGE, 0);
    problem = open(addLandmarks(design.landmarks, count, terms, appeal, random));
    problem.weights.set(weights.subarray(0, design.biasAt));
    problem.weights[problem.design.biasAt] = weights[design.biasAt];
    monitor.restartProgress();
  }
  const gap = monitor.stop
    ? +(monitor.stop !== 'converged')
    : yield* asPart(solveOn(problem, task.tolerance, true), 0.1, 1);
  const { design, weights } = problem;
  const order = [...design.landmarks.keys()].sort((a, b) => design.landmarks[a] - design.landmarks[b]);
  const rows = Int32Array.from(order, (k) => design.landmarks[k]);
  const coefficients = { rows, values: Float64Array.from(order, (k) => weights[k]) };
  const summary = yield* summarise(problem, fit, auditTerms(terms, SQUARED_HINGE, shop));
  return { ...summary, gap, coefficients, bias: weights[design.biasAt] };
}

/** Nyström's approximation: the squared hinge, minimised over the functions that a few chosen rows span. */
export const landmarkBackend: Backend<LandmarkData> = {
  programs: [kernels, linear],
  pack,
  nanoseconds(data, task) {
    const all = data.exact.rows.count;
    const rows = task.rows?.length ?? all;
    const count = countOf(task, all) * (data.shared ? rows / all : 1);
    const pass = rows * count * nanosecondsPerValue(task.kernel, data.fast ?? data.exact);
    return task.fits.length * (30 * pass + 10 * choleskyNanoseconds(count));
  },
  solve: (data, labels, task, { team }) =>
    eachFit(task, team, (fit, shop) => solveFit(data, task, fit, termsOf(labels, task, fit, shop), shop)),
  finish(_data, job, result) {
    const x = job.x as Matrix;
    if (job.tasks[0].kernel.type === 'linear') addWeights(x, new Float64Array(x.columns), result);
  },
};
