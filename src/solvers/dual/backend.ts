import { asPart, type Steps } from '../../core/steps.ts';
import { type Matrix, sequence } from '../../data/features.ts';
import type { Arena } from '../../engine/memory/arena.ts';
import type { ThreadPool } from '../../engine/threads/thread-pool.ts';
import { program as dual } from '../../generated/dual.ts';
import { program as kernels } from '../../generated/kernels.ts';
import { program as matrix } from '../../generated/matrix.ts';
import { SMALL_GRAM } from '../../kernels/cpu/cpu-matrix.ts';
import { withIndexOrder } from '../../kernels/cpu/inverted-index.ts';
import { type Atlas, buildAtlas, isNarrow, orderByPlace, reorder } from '../../kernels/cpu/kd-tree.ts';
import { type PairFunction, pairFunction } from '../../kernels/evaluation/custom.ts';
import { nanosecondsPerValue } from '../../kernels/evaluation/evaluator.ts';
import { packData } from '../../kernels/packing/data.ts';
import { findDuplicates, orderByLength } from '../../kernels/packing/duplicates.ts';
import { roundRows } from '../../kernels/packing/rounding.ts';
import type { Backend } from '../backend.ts';
import type { FitResult, Job, Task } from '../job.ts';
import { trainingRows } from '../rows.ts';
import { addWeights } from '../weights.ts';
import { pointsOf } from './points.ts';
import { gainsByRounding, Matrices, type Precisions } from './precisions.ts';
import { Session } from './session.ts';

export interface DualData extends Precisions {
  /** For each row, the first row equal to it. Present when a task is large. */
  duplicates?: Int32Array;
  /** Present when a task's kernel is narrow, with the gammas that are. */
  atlas?: Atlas;
  narrowGammas: number[];
  /** Where the packed rows are not in the job's order, the row that each is. */
  order?: Uint32Array;
  /** With the linear kernel, what was subtracted from each column. */
  centre?: Float64Array;
  custom?: PairFunction;
}

/** Coefficients that sum to 0 give the same weights wherever the origin is. */
function isBalanced({ tasks }: Job): boolean {
  return tasks.every(({ fits }) => fits.every(({ formulation: { type } }) => type !== 'one-class' && type !== 'svdd'));
}

function sizeOf({ rows }: Task, { exact }: DualData): number {
  return rows?.length ?? exact.rows.count;
}

function* pack(job: Job, pool: ThreadPool, arena: Arena): Steps<DualData> {
  const { kernel } = job.tasks[0];
  // Workers start while the rows are packed.
  if (kernel.type !== 'custom')
    pool.expect(job.tasks.reduce((sum, task) => sum + 0.2 * (task.rows ?? job.y).length ** 2, 0));
  const { exact, fast, basis } = yield* packData(pool, arena, kernel, job.x, { centreLinear: isBalanced(job) });
  const data: DualData = { exact, fast, narrowGammas: [] };
  if (job.tasks.some((task) => sizeOf(task, data) > SMALL_GRAM))
    data.duplicates = yield* findDuplicates(pool, arena, exact.rows);
  if (kernel.type === 'custom') data.custom = pairFunction(kernel, job.x, job.x);
  if (kernel.type === 'linear' && basis.layout) {
    const { packedColumn, centre } = basis.layout;
    data.centre = arena.copy(
      Float64Array,
      Array.from(packedColumn, (packed) => centre[packed] ?? 0),
    );
  }
  for (const gamma of new Set(job.tasks.flatMap((task) => (task.kernel.type === 'rbf' ? [task.kernel.gamma] : [])))) {
    if (yield* isNarrow(pool, { type: 'rbf', gamma }, data)) data.narrowGammas.push(gamma);
  }
  if (data.narrowGammas.length > 0) return yield* withAtlas(pool, arena, data);
  if (job.tasks.some((task) => gainsByRounding(task, exact.rows, sizeOf(task, data))))
    data.rounded = roundRows(pool, arena, exact.rows);
  if (fast) data.fast = withIndexOrder(pool, arena, kernel, fast);
  return data;
}

/** The data with its rows sorted by place. */
function* withAtlas(pool: ThreadPool, arena: Arena, data: DualData): Steps<DualData> {
  const { exact, fast = exact } = data;
  const order = yield* orderByPlace(pool, arena, fast.rows);
  const exactRows = reorder(pool, arena, exact.rows, order);
  const fastRows = fast.rows === exact.rows ? exactRows : reorder(pool, arena, fast.rows, order);
  return {
    ...data,
    exact: { ...exact, rows: exactRows },
    fast: { ...fast, rows: fastRows },

    order,
    atlas: buildAtlas(pool, arena, fastRows),
  };
}

function nanoseconds(data: DualData, task: Task): number {
  const rows = sizeOf(task, data);
  const { exact, fast = exact } = data;
  const fits = task.fits.length;
  // About a tenth of the rows become support vectors, and a warm start does a third of the work.
  return (0.1 * rows ** 2 * nanosecondsPerValue(task.kernel, fast) * (2 + fits)) / 3 + fits * (1e5 + 500 * rows);
}

/** The working-set solver, for every formulation and kernel. */
export const dualBackend: Backend<DualData> = {
  programs: [kernels, matrix, dual],
  pack,
  nanoseconds,

  *solve(data, labels, task, resources) {
    const arena = resources.pool.engine.arena();
    const { weights } = labels;
    const listed = task.rows ?? sequence(data.exact.rows.count);
    const rows = weights ? listed.filter((row) => weights[row] > 0) : listed;
    const atlas = task.kernel.type === 'rbf' && data.narrowGammas.includes(task.kernel.gamma) ? data.atlas : undefined;
    let matrices: Matrices | undefined;
    try {
      // A small task is quickest with a point for each row.
      const duplicates = rows.length <= SMALL_GRAM ? undefined : data.duplicates;
      const points = pointsOf(
        task,
        rows,
        data.exact.rows.count,
        duplicates,
        data.order ?? orderByLength(arena, data.exact.rows),
      );
      matrices = new Matrices(
        arena,
        resources,
        task,
        data,
        data.order ? points.places : points.rows,
        atlas,
        data.custom,
      );
      const session = new Session(arena, task, points, matrices);
      const results: FitResult[] = [];
      for (const [index, fit] of task.fits.entries()) {
        const [from, to] = [index / task.fits.length, (index + 1) / task.fits.length];
        results.push(
          session.repeat(index) ?? (yield* asPart(session.solve(index, trainingRows(labels, rows, fit)), from, to)),
        );
      }
      return results;
    } finally {
      matrices?.release();
      arena.release();
    }
  },

  finish({ centre }, job, result) {
    if (centre) addWeights(job.x as Matrix, centre, result);
  },
};
