// Recursive feature elimination (Guyon, Weston, Barnhill and Vapnik, 2002): a linear model is fitted, the features that
// move its decision values least are dropped, and so on. Each round drops half of those that are still too many.

import { invalidOption } from '../core/options.ts';
import { deviation } from '../core/statistics.ts';
import { isPast, runSteps } from '../core/steps.ts';
import { count } from '../core/wording.ts';
import { isTexts, type Matrix, selectRows, sequence } from '../data/features.ts';
import { pick } from '../data/table.ts';
import { fitScaling } from '../preprocess/scaling.ts';
import { selectFeatures } from '../preprocess/select-features.ts';
import type { MatrixEncoder, TableEncoder } from '../preprocess/types.ts';
import { plainEncoder } from '../preprocess/types.ts';
import type { RunOptions } from '../solvers/job.ts';
import { defaultRunner } from '../solvers/runner.ts';
import { planTasks } from './plan.ts';
import { type Prepared, rowsWithWeight } from './prepare.ts';
import { checkOptions, type Settings } from './settings.ts';

/** The prepared rows with `settings.select` features alone. Rows without weight have no say in the choice. */
export async function select(prepared: Prepared, settings: Settings, run: RunOptions): Promise<Prepared> {
  const { select: wanted, kernel } = settings;
  const { x } = prepared;
  if (wanted === undefined) return prepared;
  if (isTexts(x) || kernel.type === 'precomputed')
    throw invalidOption(`select needs features, and the ${kernel.type} kernel reads none. Choose another kernel.`);
  if (wanted >= x.columns) {
    const note = `The data has only ${count(x.columns, 'feature')}, so all were selected.`;
    return { ...prepared, notes: [...prepared.notes, note] };
  }
  if (prepared.classes.length === 1) return prepared;
  const selected = await eliminate(prepared, wanted, settings, run);
  const before = (prepared.encoder as TableEncoder | MatrixEncoder | undefined) ?? plainEncoder(x.columns);
  const encoder = { ...before, selected: selected.map((at) => before.selected?.[at] ?? at), compacted: undefined };
  const kept = await runSteps(selectFeatures(x, selected), { signal: run.signal });
  return { ...prepared, x: kept, encoder, variance: undefined };
}

/** The features that are left, rising. Once time is up, the ranking at hand decides the rest. */
async function eliminate(prepared: Prepared, wanted: number, settings: Settings, run: RunOptions): Promise<number[]> {
  const control = { signal: run.signal };
  let rows = rowsToRankOn(prepared);
  const { spread } = await runSteps(fitScaling(rows.x as Matrix, 'standard', rows.weights), control);
  let left = sequence(spread.length);
  while (left.length > wanted) {
    const scores = await effectsOf(rows, pick(spread, left), settings, run);
    const surplus = isPast(run.deadline) ? 0 : Math.floor((left.length - wanted) / 2);
    const ranking = sequence(left.length).sort((a, b) => scores[b] - scores[a] || a - b);
    const kept = ranking.slice(0, wanted + surplus).sort();
    rows = { ...rows, x: await runSteps(selectFeatures(rows.x as Matrix, Array.from(kept)), control) };
    left = pick(left, kept);
  }
  return Array.from(left);
}

/** The rows that have weight. A regression's target gets the deviation 1. */
function rowsToRankOn(prepared: Prepared): Prepared {
  const { x, y, weights, classes, labelSets } = prepared;
  const rows = rowsWithWeight(weights, y.length);
  const own = rows.length < y.length ? { x: selectRows(x, rows), weights: weights && pick(weights, rows) } : {};
  const targets = pick(y, rows);
  const unit = (classes.length === 0 && !labelSets && deviation(targets)) || 1;
  return { ...prepared, ...own, y: targets.map((target) => target / unit) };
}

/** For each feature, (weight × its standard deviation)², summed over a linear model's functions. */
async function effectsOf(
  rows: Prepared,
  spreads: Float64Array,
  { task, classWeights, seed, runner = defaultRunner }: Settings,
  { onProgress: _, ...run }: RunOptions,
): Promise<Float64Array> {
  const ofTask = task === 'regress' ? { epsilon: 0 } : { classWeights };
  const linear = checkOptions(task, { kernel: 'linear', loss: 'squared-hinge', seed, ...ofTask });
  const { x, y, weights } = rows;
  const effects = new Float64Array(spreads.length);
  for (const fit of (await runner({ x, y, weights, tasks: planTasks(rows, linear).tasks }, run)).flat()) {
    for (const [feature, weight] of (fit.weights as Float64Array).entries())
      effects[feature] += (weight * spreads[feature]) ** 2;
  }
  return effects;
}
