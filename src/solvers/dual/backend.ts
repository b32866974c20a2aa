import { asPart } from '../../core/steps.ts';
import { type Matrix, rowCount, sequence } from '../../data/features.ts';
import { dualNanoseconds, SMALL_PROBLEM } from '../../engine/costs.ts';
import { program } from '../../generated/dual.ts';
import type { Device, PackedPoints, Use } from '../../kernels/matrix.ts';
import type { Backend } from '../backend.ts';
import type { FitResult, Job, Task } from '../job.ts';
import { trainingRows } from '../rows.ts';
import { addWeights } from '../weights.ts';
import { pointsOf } from './points.ts';
import { Precisions } from './precisions.ts';
import { type Method, Session } from './session.ts';

export interface DualData<Packed> {
  packed: Packed;
  /** The job's rows. */
  count: number;
}

/** Coefficients that sum to 0 give the same weights wherever the origin is. */
function isBalanced({ tasks }: Job): boolean {
  return tasks.every(({ fits }) => fits.every(({ formulation: { type } }) => type !== 'one-class' && type !== 'svdd'));
}

function useOf({ kernel, tolerance, fits }: Task, rows: number): Use {
  return { kernel, tolerance, rows, fits: fits.length };
}

/**
 * Solves every formulation in its dual form, with kernel values from the device. `method` takes the place of
 * decomposition.
 */
export function dualBackend<Packed extends PackedPoints>(
  device: Device<Packed>,
  method?: Method,
): Backend<DualData<Packed>> {
  return {
    programs: [...device.programs, program],

    *pack(job, pool, arena) {
      const count = rowCount(job.x);
      const uses = job.tasks.map((task) => useOf(task, task.rows?.length ?? count));
      return { packed: yield* device.pack(pool, arena, job.x, uses, isBalanced(job)), count };
    },

    nanoseconds: ({ packed, count }, { rows, fits, kernel }) =>
      dualNanoseconds(rows?.length ?? count, fits.length, device.nanoseconds(packed, kernel)),

    *solve({ packed, count }, labels, task, { pool, memory }) {
      const { weights } = labels;
      const listed = task.rows ?? sequence(count);
      const rows = weights ? listed.filter((row) => weights[row] > 0) : listed;
      // A small task is quickest with a point for each row.
      const points = pointsOf(
        task,
        rows,
        count,
        rows.length > SMALL_PROBLEM ? packed.duplicates : undefined,
        packed.order,
      );
      if (points.rows.length < rows.length) pool.trace?.count('duplicates merged', rows.length - points.rows.length);
      const precisions = new Precisions(
        device.open(pool, packed, useOf(task, points.rows.length), points.rows, memory),
      );
      const arena = pool.engine.arena();
      try {
        const session = new Session(pool, arena, task, points, precisions);
        const results: FitResult[] = [];
        for (const [index, fit] of task.fits.entries()) {
          const [from, to] = [index / task.fits.length, (index + 1) / task.fits.length];
          const result = session.repeat(index);
          results.push(
            result ?? (yield* asPart(session.solve(index, trainingRows(labels, rows, fit), method), from, to)),
          );
        }
        return results;
      } finally {
        precisions.release();
        arena.release();
      }
    },

    finish({ packed: { centre } }, job, result) {
      if (centre) addWeights(job.x as Matrix, centre, result);
    },
  };
}
