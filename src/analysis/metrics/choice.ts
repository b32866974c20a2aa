import { checkValue, choiceOption, invalidOption } from '../../core/options.ts';
import type { Label, ModelTask } from '../../model/model-data.ts';
import {
  CLASSIFICATION_METRICS,
  dependsOnPositive,
  lowerIsBetter,
  type Metric,
  MULTI_LABEL_METRICS,
  REGRESSION_METRICS,
} from './types.ts';

/** The metric asked for, if the task has it. By default R², or the accuracy, weighted if the classes are. */
export function chooseMetric(task: ModelTask, metric: Metric | undefined, classWeights?: unknown): Metric {
  const all: readonly Metric[] =
    task === 'regress' ? REGRESSION_METRICS : task === 'multi-label' ? MULTI_LABEL_METRICS : CLASSIFICATION_METRICS;
  const choices = all.filter((name) => task !== 'one-class' || name !== 'logLoss');
  if (metric === undefined)
    return classWeights === 'balanced' ? 'balancedAccuracy' : classWeights ? 'weightedAccuracy' : choices[0];
  checkValue('metric', metric, choiceOption(choices));
  if (metric === 'weightedAccuracy' && !classWeights)
    throw invalidOption('The weighted accuracy needs a model with classWeights.');
  return metric;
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

/** The positive class, to stand beside a metric that depends on it. */
export function positiveFor(metric: Metric | 'inliers', scored: object | undefined): { positive?: Label } {
  const { positive } = (scored ?? {}) as { positive?: Label };
  return dependsOnPositive(metric) && positive !== undefined ? { positive } : {};
}
