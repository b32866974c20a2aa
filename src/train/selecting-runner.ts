import { partOf } from '../core/progress.ts';
import type { Fit, FitResult, Runner, RunOptions } from '../solvers/job.ts';
import { defaultRunner } from '../solvers/runner.ts';
import type { Prepared } from './prepare.ts';
import { select } from './select.ts';
import type { Settings } from './settings.ts';

/**
 * Runs a job in which each fold selects its own features from those of `unselected`. Features that were chosen with
 * the held-out rows in view would predict those rows too well, and calibration would trust the model too far.
 */
export function selectingRunner(unselected: Prepared, settings: Settings, foldOfRow: Int8Array): Runner {
  const { runner = defaultRunner } = settings;
  const foldOf = ({ heldOut }: Fit): number | undefined => heldOut && foldOfRow[heldOut[0]];
  const featuresWithout = async (fold: number, run: RunOptions): Promise<Prepared['x']> => {
    const weights = unselected.y.map((_, row) => (foldOfRow[row] === fold ? 0 : (unselected.weights?.[row] ?? 1)));
    return (await select({ ...unselected, weights }, settings, run)).x;
  };
  return async (job, run) => {
    const results = job.tasks.map((): FitResult[] => []);
    const folds = [...new Set(job.tasks.flatMap(({ fits }) => fits.map(foldOf)))];
    for (const [turn, fold] of folds.entries()) {
      const places = job.tasks
        .map(({ fits }, task) => ({ task, own: [...fits.keys()].filter((at) => foldOf(fits[at]) === fold) }))
        .filter(({ own }) => own.length > 0);
      const tasks = places.map(({ task, own }) => {
        const fits = own.map((at) => job.tasks[task].fits[at]);
        return {
          ...job.tasks[task],
          fits: fold === undefined ? fits : fits.map((fit) => ({ ...fit, start: undefined })),
        };
      });
      const x = fold === undefined ? job.x : await featuresWithout(fold, run);
      const onProgress = partOf(run.onProgress, turn / folds.length, (turn + 1) / folds.length);
      const solved = await runner({ ...job, x, tasks }, { ...run, onProgress });
      for (const [k, { task, own }] of places.entries())
        for (const [f, at] of own.entries()) results[task][at] = solved[k][f];
    }
    return results;
  };
}
