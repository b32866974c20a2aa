import { type ClassMetrics, dependsOnPositive, type Evaluation, type Metric } from '../analysis/metrics/types.ts';
import { percent, significant } from '../core/wording.ts';
import type { Label } from '../model/model-data.ts';

const decimals = (value: number) => value.toFixed(4);

/** How each metric is named and written, in the order of a page. */
export const METRICS: Record<Metric | 'inliers', { name: string; format: (value: number) => string }> = {
  inliers: { name: 'Inliers', format: percent },
  accuracy: { name: 'Accuracy', format: percent },
  balancedAccuracy: { name: 'Balanced accuracy', format: percent },
  weightedAccuracy: { name: 'Weighted accuracy', format: percent },
  f1: { name: 'F1', format: percent },
  macroF1: { name: 'Macro F1', format: percent },
  rocAuc: { name: 'ROC AUC', format: decimals },
  logLoss: { name: 'Log loss', format: decimals },
  mcc: { name: 'MCC', format: decimals },
  precision: { name: 'Precision', format: percent },
  recall: { name: 'Recall', format: percent },
  averagePrecision: { name: 'Average precision', format: decimals },
  r2: { name: 'R²', format: decimals },
  rmse: { name: 'RMSE', format: significant },
  mae: { name: 'MAE', format: significant },
  mse: { name: 'MSE', format: significant },
};

/** A metric's name, with the class that it is about: "Recall (fraud)". */
export function metricName({ metric, positive }: { metric: Metric | 'inliers'; positive?: Label }): string {
  const { name } = METRICS[metric];
  return dependsOnPositive(metric) && positive !== undefined ? `${name} (${positive})` : name;
}

/** What the positive class is called. A one-class model's classes are only signs. */
export function positiveName(evaluation: Evaluation): Label | undefined {
  if (evaluation.task !== 'one-class') return evaluation.task === 'classify' ? evaluation.positive : undefined;
  return evaluation.positive === -1 ? 'anomalies' : 'inliers';
}

/** The name and the written value of each metric that the evaluation has. The baseline follows the first score. */
export function writtenMetrics(evaluation: Evaluation): [string, string][] {
  const positive = positiveName(evaluation);
  const written = (Object.keys(METRICS) as (keyof typeof METRICS)[]).flatMap((metric): [string, string][] => {
    const value = (evaluation as Partial<Record<keyof typeof METRICS, number>>)[metric];
    return value === undefined ? [] : [[metricName({ metric, positive }), METRICS[metric].format(value)]];
  });
  if (evaluation.task === 'classify') {
    const { label, accuracy } = evaluation.baseline;
    written.splice(1, 0, [`Baseline (always ${label})`, percent(accuracy)]);
  }
  if (evaluation.task === 'multi-label')
    written.splice(2, 0, ['Baseline F1 (commonest labels)', percent(evaluation.baseline.f1)]);
  if (evaluation.task === 'regress')
    written.splice(2, 0, ['Baseline RMSE (the mean)', significant(evaluation.baseline.rmse)]);
  return written;
}

export const SCORE_NAMES = ['Rows', 'Precision', 'Recall', 'F1'];

/** A class's or a label's name, then its scores under `SCORE_NAMES`. */
export function writtenScores({ label, support, precision, recall, f1 }: ClassMetrics): string[] {
  return [String(label), significant(support), ...[precision, recall, f1].map(percent)];
}
