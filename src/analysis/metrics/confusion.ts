import { mean, share, sum } from '../../core/statistics.ts';
import type { ClassificationMetrics } from './types.ts';

/** The metrics that follow from `confusion[actual][predicted]`, defined as in scikit-learn. */
export function confusionMetrics<L>(classes: L[], confusion: number[][]): ClassificationMetrics<L> {
  const actual = confusion.map(sum);
  const predicted = classes.map((_, k) => sum(confusion.map((row) => row[k])));
  const total = sum(actual);
  const right = sum(confusion.map((row, k) => row[k]));
  const perClass = classes.map((label, k) => ({
    label,
    support: actual[k],
    precision: share(confusion[k][k], predicted[k]),
    recall: share(confusion[k][k], actual[k]),
    f1: share(2 * confusion[k][k], actual[k] + predicted[k]),
  }));
  const counted = classes.length === 2 ? [perClass[1]] : perClass.filter((_, k) => actual[k] + predicted[k] > 0);
  // Covariances of the classes' indicator vectors, times total².
  const apart = (a: number[], b: number[]) => sum(a.map((count, k) => count * (total - b[k])));
  const covariance = right * total - sum(actual.map((count, k) => count * predicted[k]));
  return {
    accuracy: share(right, total),
    balancedAccuracy: mean(perClass.filter(({ support }) => support > 0).map(({ recall }) => recall)),
    precision: mean(counted.map(({ precision }) => precision)),
    recall: mean(counted.map(({ recall }) => recall)),
    f1: mean(counted.map(({ f1 }) => f1)),
    mcc: share(covariance, Math.sqrt(apart(actual, actual) * apart(predicted, predicted))),
    classes,
    confusion,
    perClass,
  };
}
