import type { Matrix } from '../data/features.ts';
import { checkLimit } from '../data/limits.ts';
import type { Multiclass } from '../model/model-data.ts';
import { type Contest, contestsOf } from '../model/voting.ts';
import type { Fit, Task } from '../solvers/job.ts';
import { classWeightsOf } from './class-weights.ts';
import { chooseMulticlass } from './classes.ts';
import { checkNu } from './feasible-nu.ts';
import { labelFits } from './label-sets.ts';
import { kernelFor, type Prepared } from './prepare.ts';
import type { Settings } from './settings.ts';

/** The problems to solve. The tasks' fits, in order, are the model's decision functions. */
export interface Plan {
  tasks: Task[];
  /** The rest concerns classifiers. */
  multiclass: Multiclass;
  /** One for each decision function. */
  contests: Contest[];
  classWeights?: number[];
  /** Each class's summed weights, its class weight included. */
  totals: number[];
}

export function planTasks(prepared: Prepared, settings: Settings): Plan {
  const { formulation, solver, tolerance, maxIterations, seed, history } = settings;
  const shared = { kernel: kernelFor(prepared, settings.kernel), solver, tolerance, maxIterations, seed, history };
  if (prepared.labelSets) {
    return {
      tasks: tasksOf(shared, labelFits(prepared.labelSets, settings)),
      multiclass: 'ovr',
      contests: [],
      totals: [],
    };
  }
  if (settings.task !== 'classify') {
    return { tasks: [{ ...shared, fits: [{ formulation }] }], multiclass: 'ovo', contests: [], totals: [] };
  }
  const { classes } = prepared;
  const multiclass = chooseMulticlass(classes, settings);
  const contests = contestsOf(classes.length, multiclass);
  const classWeights = classWeightsOf(prepared, settings);
  const totals = prepared.totals.map((total, number) => total * (classWeights?.[number] ?? 1));
  if (formulation.type === 'nu-svc') checkNu(formulation.nu, contests, classes, totals);
  if (shared.kernel.type === 'linear') {
    const weights = contests.length * (prepared.x as Matrix).columns;
    checkLimit(
      'values',
      weights,
      'The matrix of weights',
      'Number the columns in use consecutively, or use fewer classes.',
    );
  }

  const fits = contests.map(({ positive }): Fit => ({ formulation, positive, classWeights }));
  let tasks: Task[];
  if (multiclass === 'ovo' && classes.length > 2) {
    const members = rowsByClass(prepared.y, classes.length);
    tasks = contests.map(({ negative, positive }, f) => {
      return { ...shared, rows: mergeRows(members[negative as number], members[positive]), fits: [fits[f]] };
    });
  } else tasks = tasksOf(shared, fits);
  return { tasks, multiclass, contests, classWeights, totals };
}

/** Fits on the same rows share their kernel values. With none to share, each is better off on a thread of its own. */
function tasksOf(shared: Omit<Task, 'fits'>, fits: Fit[]): Task[] {
  const isPrimal = shared.solver.type === 'linear' || shared.solver.type === 'gradient-descent';
  return isPrimal ? fits.map((fit) => ({ ...shared, fits: [fit] })) : [{ ...shared, fits }];
}

export function rowsByClass(y: Float64Array, classes: number): number[][] {
  const members = Array.from({ length: classes }, (): number[] => []);
  for (let row = 0; row < y.length; row++) members[y[row]].push(row);
  return members;
}

function mergeRows(a: number[], b: number[]): Int32Array {
  const rows = new Int32Array(a.length + b.length);
  for (let i = 0, j = 0; i + j < rows.length; ) {
    rows[i + j] = j === b.length || (i < a.length && a[i] < b[j]) ? a[i++] : b[j++];
  }
  return rows;
}
