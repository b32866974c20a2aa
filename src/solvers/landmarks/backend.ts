import { MaxMarginError } from '../../core/errors.ts';
import { Random } from '../../core/random.ts';
import { asPart, type Steps } from '../../core/steps.ts';
import type { Matrix } from '../../data/features.ts';
import { choleskyNanoseconds } from '../../engine/costs.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program as kernels } from '../../generated/kernels.ts';
import { program as linear } from '../../generated/linear.ts';
import { program as matrix } from '../../generated/matrix.ts';
import { largestValue, valueError } from '../../kernels/accuracy.ts';
import { Blocks } from '../../kernels/evaluation/blocks.ts';
import { type PairFunction, pairFunction } from '../../kernels/evaluation/custom.ts';
import { nanosecondsPerValue } from '../../kernels/evaluation/evaluator.ts';
import { type Formats, packData } from '../../kernels/packing/data.ts';
import type { Backend } from '../backend.ts';
import type { Fit, FitResult, Job, Task } from '../job.ts';
import { auditTerms } from '../primal/audit.ts';
import type { Workspace } from '../primal/design.ts';
import { eachFit, openProblem, summarise, termsOf } from '../primal/fits.ts';
import { Monitor } from '../primal/monitor.ts';
import { SQUARED_HINGE, type Terms } from '../primal/terms.ts';
import { addWeights } from '../weights.ts';
import { chooseByPilot, chooseForClasses } from './choice.ts';
import { type Kernels, LandmarkDesign } from './design.ts';
import { type LandmarkProblem, solveLandmarks } from './solve.ts';

export interface LandmarkData extends Formats {
  /** With more than two classes, the model's landmarks for each kernel. Each function takes those among its own rows. */
  shared: Map<string, Set<number>>;
  custom?: PairFunction;
}

/** Three square matrices of this size take 1.5 GB. */
const MOST_LANDMARKS = 8000;
const MOST_ITERATIONS = 500;
const PILOT_TIME = 0.15;

function countOf({ solver }: Task, rows: number): number {
  return Math.min(rows, solver.type === 'landmarks' ? solver.count : 0);
}

function* pack(job: Job, pool: ThreadPool, arena: Arena): Steps<LandmarkData> {
  const [{ kernel, fits, seed }] = job.tasks;
  const count = countOf(job.tasks[0], job.y.length);
  if (count > MOST_LANDMARKS) {
    throw new MaxMarginError('too-large', `There can be at most ${MOST_LANDMARKS} landmarks, not ${count}. Use fewer.`);
  }
  const { exact, fast } = yield* packData(pool, arena, kernel, job.x);
  const data: LandmarkData = { exact, fast, shared: new Map(), custom: pairFunction(kernel, job.x, job.x) };
  const hasManyClasses = fits[0].formulation.type === 'c-svc' && job.y.some((y) => y > 1);
  for (const { kernel } of hasManyClasses ? job.tasks : []) {
    if (data.shared.has(JSON.stringify(kernel))) continue;
    const blocks = new Blocks(pool, arena, kernel, exact, exact.rows, data.custom);
    data.shared.set(JSON.stringify(kernel), yield* chooseForClasses(blocks, job, count, new Random(seed)));
  }
  return data;
}

/**
 * An error e in the decision values adds about e² to the objective, whose share `tolerance` is what a fit must reach. So
 * float32 is used when its error, times the size that coefficients reach, is well below the root of that.
 */
function kernelsFor(
  data: LandmarkData,
  { kernel, tolerance }: Task,
  terms: Terms,
  { pool, arena }: Workspace,
): Kernels {
  if (!(largestValue(kernel, data.exact.rows.largestNorm) < 1e100)) {
    throw new MaxMarginError('overflow', 'The kernel overflows. Scale the features, or lower gamma or the degree.');
  }
  const cost = terms.costs.reduce((most, next) => Math.max(most, Math.abs(next)), 1);
  const format = data.fast && valueError(kernel, data.fast) * cost < Math.sqrt(tolerance) / 8 ? data.fast : data.exact;
  const [blocks, exact] = [format, data.exact].map(
    (one) => new Blocks(pool, arena, kernel, one, one.rows, data.custom),
  );
  return { blocks, exact, error: valueError(kernel, format) };
}

function* solveFit(data: LandmarkData, task: Task, fit: Fit, terms: Terms, workspace: Workspace): Steps<FitResult> {
  const kernels = kernelsFor(data, task, terms, workspace);
  const monitor = new Monitor(task, MOST_ITERATIONS);
  const open = (landmarks: Int32Array): LandmarkProblem =>
    openProblem(new LandmarkDesign(kernels, landmarks, workspace), terms, SQUARED_HINGE, monitor, workspace);
  const shared = data.shared.get(JSON.stringify(task.kernel));
  const problem = shared
    ? open(terms.rows.filter((row) => shared.has(row)))
    : yield* asPart(chooseByPilot(open, terms, countOf(task, terms.count), new Random(task.seed)), 0, PILOT_TIME);
  monitor.restartProgress();
  yield* asPart(solveLandmarks(problem), PILOT_TIME, 1);

  const { design, weights } = problem;
  const order = [...design.landmarks.keys()].sort((a, b) => design.landmarks[a] - design.landmarks[b]);
  const rows = Int32Array.from(order, (k) => design.landmarks[k]);
  const coefficients = { rows, values: Float64Array.from(order, (k) => weights[k]) };
  const summary = yield* summarise(problem, fit, auditTerms(terms, SQUARED_HINGE, workspace));
  return { ...summary, gap: monitor.gap, coefficients, bias: weights[design.biasAt] };
}

/** Nyström's approximation: the squared hinge, minimised over the functions that a few chosen rows span. */
export const landmarkBackend: Backend<LandmarkData> = {
  programs: [kernels, matrix, linear],
  pack,
  nanoseconds(data, task) {
    const all = data.exact.rows.count;
    const rows = task.rows?.length ?? all;
    const count = countOf(task, all) * (data.shared.size > 0 ? rows / all : 1);
    const pass = rows * count * nanosecondsPerValue(task.kernel, data.fast ?? data.exact);
    return task.fits.length * (30 * pass + 10 * choleskyNanoseconds(count));
  },
  solve: (data, labels, task, { pool }) =>
    eachFit(task, pool, (fit, workspace) =>
      solveFit(data, task, fit, termsOf(labels, task, fit, workspace), workspace),
    ),
  finish(_data, job, result) {
    const x = job.x as Matrix;
    if (job.tasks[0].kernel.type === 'linear') addWeights(x, new Float64Array(x.columns), result);
  },
};
