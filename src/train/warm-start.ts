import { invalidOption } from '../core/options.ts';
import { isTexts } from '../data/features.ts';
import type { Label, ModelData } from '../model/model-data.ts';
import { type Contest, contestsOf } from '../model/voting.ts';
import type { Coefficients, Fit } from '../solvers/job.ts';
import { targetsFor } from '../solvers/rows.ts';
import type { Plan } from './plan.ts';
import type { Prepared } from './prepare.ts';
import { targetScaleOf } from './prepare.ts';

/** Starts each fit at the earlier model's function for the same classes, where it has one. */
export function startFrom(earlier: ModelData, task: ModelData['task'], prepared: Prepared, plan: Plan): void {
  if (earlier.task !== task) {
    throw invalidOption(`warmStart must be a model for the same task (${task}), but its task is ${earlier.task}.`);
  }
  const fits = plan.tasks.flatMap((task) => task.fits);
  if (earlier.task === 'multi-label') {
    for (const [f, label] of (prepared.labelSets?.labels ?? []).entries()) {
      const targetOf = targetsFor(fits[f].positive);
      const isOnItsSide = (row: number, value: number): boolean => value * targetOf(prepared.y[row]) > 0;
      if (earlier.labels.includes(label))
        fits[f].start = startOf(earlier, earlier.labels.indexOf(label), prepared, isOnItsSide);
    }
    return;
  }
  if (earlier.task !== 'classify') {
    fits[0].start = startOf(earlier, 0, prepared, () => true);
    return;
  }
  const nameOf = (classes: readonly Label[], { negative, positive }: Contest): string =>
    JSON.stringify([negative === undefined ? null : classes[negative], classes[positive]]);
  const contests = contestsOf(earlier.classes.length, earlier.multiclass);
  const known = new Map(contests.map((contest, f) => [nameOf(earlier.classes, contest), f]));
  for (const [f, contest] of plan.contests.entries()) {
    const match = known.get(nameOf(prepared.classes, contest));
    const { negative, positive } = contest;
    const isOnItsSide = (row: number, value: number): boolean => {
      const y = prepared.y[row];
      return value > 0 ? y === positive : y !== positive && y === (negative ?? y);
    };
    if (match !== undefined) fits[f].start = startOf(earlier, match, prepared, isOnItsSide);
  }
}

function startOf(
  { functions, features }: ModelData,
  f: number,
  prepared: Prepared,
  suits: (row: number, value: number) => boolean,
): Fit['start'] {
  const { x, y } = prepared;
  const { mean, spread } = targetScaleOf(prepared);
  let coefficients: Coefficients | undefined;
  if (functions.support) {
    const { offsets, indices, values } = functions.support.coefficients;
    const kept: [row: number, value: number][] = [];
    for (let at = offsets[f]; at < offsets[f + 1]; at++) {
      const row = functions.support.rows[indices[at]];
      if (row < y.length && suits(row, values[at])) kept.push([row, values[at] / spread]);
    }
    kept.sort(([a], [b]) => a - b);
    coefficients = {
      rows: Int32Array.from(kept, ([row]) => row),
      values: Float64Array.from(kept, ([, value]) => value),
    };
  }
  const sameWidth = !isTexts(x) && x.columns === features;
  const weights = sameWidth ? functions.weights?.slice(f * features, (f + 1) * features) : undefined;
  return {
    coefficients,
    weights: weights?.map((weight) => weight / spread),
    bias: (functions.bias[f] - mean) / spread,
  };
}
