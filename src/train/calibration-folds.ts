import { Random } from '../core/random.ts';
import { sum } from '../core/statistics.ts';
import { type Duplicates, findDuplicates } from '../data/duplicates.ts';
import type { Inputs } from '../data/inputs.ts';
import type { FitResult, Task } from '../solvers/job.ts';
import { targetsFor } from '../solvers/rows.ts';
import { rowsByClass } from './plan.ts';
import type { Prepared } from './prepare.ts';
import type { Settings } from './settings.ts';
import type { HeldOut } from './sigmoid.ts';

export const FOLDS = 5;
/** Two parameters or a few quantiles are settled by this many held-out rows, so large data needs only some folds. */
const ENOUGH = { rows: 2500, ofEachClass: 100 };

/** Whether training needs values of rows that were held out. */
export function holdsOut({ probability, threshold }: Pick<Settings, 'probability' | 'threshold'>): boolean {
  return probability === true || threshold !== undefined;
}

/** The identical rows that folds must keep together. */
export function duplicatesIn(x: Inputs, { groupDuplicates = true }: Settings): Duplicates | undefined {
  return groupDuplicates ? findDuplicates(x) : undefined;
}

/** Each task, with the folds of its fits after them. A fold starts from its fit's solution and shares its kernel values. */
export function addFolds(prepared: Prepared, tasks: Task[], settings: Settings, foldOf: Int8Array): Task[] {
  // A threshold hangs on the few rows near it, and a rare label has few rows at all.
  const wanted =
    settings.threshold !== undefined || settings.task === 'multi-label' ? FOLDS : foldsWanted(groupsOf(prepared));
  return tasks.map((task) => {
    const members = Array.from({ length: FOLDS }, (): number[] => []);
    for (const row of task.rows ?? foldOf.keys()) members[foldOf[row]]?.push(row);
    const folds = members.filter((rows) => rows.length > 0).map((rows) => new Int32Array(rows));
    // A lone fold would leave nothing to learn from.
    const used = folds.length < 2 ? [] : folds.slice(0, wanted);
    const more = task.fits.flatMap((fit, start) => used.map((heldOut) => ({ ...fit, heldOut, start, discard: true })));
    return { ...task, fits: [...task.fits, ...more] };
  });
}

/** The rows that have weight, by class if there are classes. */
function groupsOf({ y, weights, classes }: Prepared): number[][] {
  const groups = classes.length > 0 ? rowsByClass(y, classes.length) : [Array.from(y.keys())];
  return weights ? groups.map((rows) => rows.filter((row) => weights[row] > 0)) : groups;
}

function foldsWanted(groups: number[][]): number {
  const sizes = groups.map((rows) => rows.length);
  const share = Math.max(ENOUGH.rows / sum(sizes), ENOUGH.ofEachClass / Math.min(...sizes));
  return Math.ceil(FOLDS * share);
}

/** Every class is dealt from the first fold on, so that each fold leaves the classes in the same proportion. */
export function dealFolds(prepared: Prepared, seed: number, duplicates?: Duplicates): Int8Array {
  const random = new Random(seed);
  const foldOf = new Int8Array(prepared.y.length).fill(-1);
  // Identical rows follow the first of them that is dealt.
  const ofFirst = foldOf.slice();
  for (const rows of groupsOf(prepared)) {
    let dealt = 0;
    for (const row of random.shuffle(rows)) {
      const first = duplicates ? duplicates.firstOf[row] : row;
      if (ofFirst[first] < 0) ofFirst[first] = dealt++ % FOLDS;
      foldOf[row] = ofFirst[first];
    }
  }
  return foldOf;
}

/** For each decision function, what its folds said of the rows that they did not see. Class weights are left out. */
export function collectHeldOut({ y, weights }: Prepared, tasks: Task[], results: FitResult[][]): HeldOut[] {
  return tasks.flatMap((task, t) => {
    const all = task.fits
      .filter((fit) => !fit.heldOut)
      .map((): HeldOut => ({ values: [], targets: [], weights: [], share: 0 }));
    for (const [f, { heldOut: rows, start, positive }] of task.fits.entries()) {
      if (!rows) continue;
      const into = all[start as number];
      into.share += 1 / FOLDS;
      const targetOf = targetsFor(positive);
      const values = results[t][f].heldOut as Float64Array;
      for (let k = 0; k < rows.length; k++) {
        into.values.push(values[k]);
        into.targets.push(targetOf(y[rows[k]]));
        into.weights.push(weights?.[rows[k]] ?? 1);
      }
    }
    return all;
  });
}
