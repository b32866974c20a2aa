import type { Evaluation, Metric } from '../analysis/metrics/types.ts';
import { percent, significant } from '../core/wording.ts';

const decimals = (value: number) => value.toFixed(4);

/** How each metric is named and written, in the order of a page. */
export const METRICS: Record<Metric | 'inliers', { name: string; format: (value: number) => string }> = {
  inliers: { name: 'Inliers', format: percent },
  accuracy: { name: 'Accuracy', format: percent },
  balancedAccuracy: { name: 'Balanced accuracy', format: percent },
  f1: { name: 'F1', format: percent },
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

/** The name and the written value of each metric that the evaluation has. */
export function writtenMetrics(evaluation: Evaluation): [string, string][] {
  return Object.entries(METRICS).flatMap(([metric, { name, format }]) => {
    const value = (evaluation as Partial<Record<keyof typeof METRICS, number>>)[metric as Metric];
    return value === undefined ? [] : [[name, format(value)]];
  });
}
