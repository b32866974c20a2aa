import { Random } from '../core/random.ts';
import { sequence } from '../data/features.ts';
import type { Fit, FitResult, Task } from '../solvers/job.ts';
import { trainingRows } from '../solvers/rows.ts';
import { largestNu } from './classes.ts';
import { rowsByClass } from './plan.ts';
import type { Prepared } from './prepare.ts';
import type { HeldOut } from './sigmoid.ts';

export const FOLDS = 5;

/** Each task, with the folds of its fits after them. A fold starts from its fit's solution and shares its kernel values. */
export function addFolds(prepared: Prepared, tasks: Task[]): Task[] {
  const foldOf = dealFolds(prepared, tasks[0].seed);
  return tasks.map((task) => {
    const rows = task.rows ?? sequence(foldOf.length);
    const folds = Array.from({ length: FOLDS }, (_, fold) => rows.filter((row) => foldOf[row] === fold));
    const more = task.fits.flatMap((fit, start) =>
      folds.flatMap((heldOut) => foldFit(prepared, rows, { ...fit, heldOut, start, discard: true })),
    );
    return { ...task, fits: [...task.fits, ...more] };
  });
}

/** Every class is dealt from the first fold on, so that each fold leaves the classes in the same proportion. */
function dealFolds({ y, weights, classes }: Prepared, seed: number): Int8Array {
  const random = new Random(seed);
  const foldOf = new Int8Array(y.length).fill(-1);
  for (const members of classes.length > 0 ? rowsByClass(y, classes.length) : [Array.from(y.keys())]) {
    const rows = random.shuffle(weights ? members.filter((row) => weights[row] > 0) : members);
    for (let k = 0; k < rows.length; k++) foldOf[rows[k]] = k % FOLDS;
  }
  return foldOf;
}

/** None if there is nothing to hold out or to learn from. What is left of the classes may not allow the whole nu. */
function foldFit(prepared: Prepared, taskRows: Int32Array, fit: Fit): Fit[] {
  if (fit.heldOut?.length === 0) return [];
  const { targets, weights } = trainingRows(prepared, taskRows, fit);
  if (fit.positive === undefined) return targets.length > 0 ? [fit] : [];
  const sides: [number, number] = [0, 0];
  for (let k = 0; k < targets.length; k++) sides[targets[k] > 0 ? 1 : 0] += weights[k];
  if (sides.includes(0)) return [];
  if (fit.formulation.type !== 'nu-svc') return [fit];
  return [{ ...fit, formulation: { type: 'nu-svc', nu: Math.min(fit.formulation.nu, largestNu(sides)) } }];
}

/** For each decision function, what its folds said of the rows that they did not see. */
export function collectHeldOut({ y, weights }: Prepared, tasks: Task[], results: FitResult[][]): HeldOut[] {
  return tasks.flatMap((task, t) => {
    const all = task.fits.filter((fit) => !fit.heldOut).map((): HeldOut => ({ values: [], targets: [], weights: [] }));
    for (const [f, { heldOut: rows, start, positive, classWeights }] of task.fits.entries()) {
      if (!rows) continue;
      const into = all[start as number];
      const values = results[t][f].heldOut as Float64Array;
      for (let k = 0; k < rows.length; k++) {
        const target = y[rows[k]];
        into.values.push(values[k]);
        into.targets.push(positive === undefined ? target : target === positive ? 1 : -1);
        into.weights.push((weights?.[rows[k]] ?? 1) * (classWeights?.[target] ?? 1));
      }
    }
    return all;
  });
}
