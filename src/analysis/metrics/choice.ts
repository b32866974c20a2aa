import { checkValue, choiceOption } from '../../core/options.ts';
import type { ModelTask } from '../../model/model-data.ts';
import { CLASSIFICATION_METRICS, lowerIsBetter, type Metric, REGRESSION_METRICS } from './types.ts';

/** The metric asked for, if the task has it. By default, accuracy or R². */
export function chooseMetric(task: ModelTask, metric: Metric | undefined): Metric {
  const all: readonly Metric[] = task === 'regress' ? REGRESSION_METRICS : CLASSIFICATION_METRICS;
  const choices = all.filter((name) => task !== 'one-class' || name !== 'logLoss');
  if (metric !== undefined) checkValue('metric', metric, choiceOption(choices));
  return metric ?? choices[0];
}

/** How much better the first score is than the second. */
export function lead(metric: Metric | 'inliers', first: number, second: number): number {
  return lowerIsBetter(metric) ? second - first : first - second;
}

export function ranksRows(metric: Metric | 'inliers'): boolean {
  return metric === 'rocAuc' || metric === 'averagePrecision';
}

/** Whether predicted labels are not enough. */
export function needsScores(metric: Metric | 'inliers'): boolean {
  return ranksRows(metric) || metric === 'logLoss';
}
