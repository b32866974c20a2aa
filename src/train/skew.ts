import { sumOf } from '../core/statistics.ts';
import { significant } from '../core/wording.ts';
import { quote } from '../data/messages.ts';
import type { ModelTask } from '../model/model-data.ts';
import { deviationOf, statisticsOf } from '../preprocess/scaling.ts';
import { type Prepared, targetScaleOf } from './prepare.ts';

/** Of the third moment, in standard deviations. An exponential distribution has 2. */
const MOST_SKEWNESS = 3;

const LOGARITHM = ' If relative errors matter, fit its logarithm with --target-transform log.';

/** Says so if a few very large targets set the scale on which errors are measured. */
export function skewNotes(prepared: Prepared, task: ModelTask): string[] {
  if (task !== 'regress' || prepared.logShift !== undefined) return [];
  const { y, weights, target } = prepared;
  const all = statisticsOf(y, weights);
  const skewness = skewnessOf(prepared);
  if (!(Math.abs(skewness) > MOST_SKEWNESS)) return [];
  const { mean, spread } = targetScaleOf(prepared);
  const [median, extreme] = [y.toSorted()[y.length >> 1], skewness > 0 ? all.most : all.least].map((value) =>
    significant(Number((mean + spread * value).toFixed(9))),
  );
  const name = target === undefined ? 'The target' : `The target ${quote(target)}`;
  return [
    `${name} is skewed: its median is ${median}, but it reaches ${extreme}. The model heeds the large errors, and ` +
      `so is coarse for usual rows.${mean + spread * all.least > -1e-9 * spread ? LOGARITHM : ''}`,
  ];
}

export function skewnessOf({ y, weights }: Prepared): number {
  const all = statisticsOf(y, weights);
  const deviation = deviationOf(all);
  return sumOf(y, (value, row) => (weights?.[row] ?? 1) * ((value - all.mean) / deviation) ** 3) / all.weight;
}
