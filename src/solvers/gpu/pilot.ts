import { MaxMarginError } from '../../core/errors.ts';
import { asPart, type Steps } from '../../core/steps.ts';
import type { Job, Task } from '../job.ts';

const SAMPLES = [512, 2048];
/** Steps for each row, after which the support vectors are known well enough. */
const PATIENCE = 10;

export type Solve = (task: Task) => Steps<{ support?: { count: number } }[]>;

/**
 * About what share of a task's rows will become support vectors. Their number grows as the rows do where classes overlap,
 * and as their root where they do not, so two small samples are fitted, and their growth is continued.
 */
export function* supportShare({ y }: Job, task: Task, solve: Solve): Steps<number> {
  const total = (task.rows ?? y).length;
  const { formulation, positive, classWeights } = task.fits[task.fits.length >> 1];
  const counts: number[] = [];
  for (const most of SAMPLES) {
    const size = Math.min(most, total);
    // The golden ratio avoids any period in the order of the rows.
    const places = Int32Array.from({ length: size }, (_, k) => ((k + ((k * 0.618034) % 1)) * total) / size);
    const rows = [...new Set(places)].map((place) => task.rows?.[place] ?? place);
    const fits = [{ formulation, positive, classWeights }];
    const small = { ...task, rows: Int32Array.from(rows), fits, maxIterations: PATIENCE * size, history: false };
    try {
      const [{ support }] = yield* asPart(solve(small), 0, 0);
      counts.push(Math.max(1, support?.count ?? 0));
    } catch (error) {
      // A sample may be unsolvable where the whole is not, as when it lacks a rare class.
      if (!(error instanceof MaxMarginError)) throw error;
      return 0;
    }
  }
  const growth = Math.log(counts[1] / counts[0]) / Math.log(SAMPLES[1] / SAMPLES[0]);
  return (counts[1] * Math.max(1, total / SAMPLES[1]) ** Math.min(1, Math.max(0.5, growth))) / total;
}
