import { extent, mean, share, sum } from '../../core/statistics.ts';
import type { Label } from '../../model/model-data.ts';
import type { ClassificationMetrics } from './types.ts';

/** What a classifier's scores depend on, beside its predictions. */
export interface Classes<L = Label> {
  classes: readonly L[];
  /** By default the later of two classes. */
  positive?: L;
  classWeights?: readonly number[];
}

/** The metrics that follow from `confusion[actual][predicted]`, defined as in scikit-learn. */
export function confusionMetrics<L>(
  { classes, positive, classWeights }: Classes<L>,
  confusion: number[][],
): ClassificationMetrics<L> {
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
  const counted = perClass.filter(({ label }, k) =>
    positive === undefined ? actual[k] + predicted[k] > 0 : label === positive,
  );
  const weighted = (counts: number[]): number[] => counts.map((count, k) => count * (classWeights?.[k] ?? 1));
  const costs = weighted(actual);
  const usual = costs.indexOf(extent(costs)[1]);
  const present = perClass.filter(({ support }) => support > 0);
  // Covariances of the classes' indicator vectors, times total².
  const apart = (a: number[], b: number[]) => sum(a.map((count, k) => count * (total - b[k])));
  const covariance = right * total - sum(actual.map((count, k) => count * predicted[k]));
  return {
    accuracy: share(right, total),
    balancedAccuracy: mean(present.map(({ recall }) => recall)),
    ...(classWeights && { weightedAccuracy: share(sum(weighted(confusion.map((row, k) => row[k]))), sum(costs)) }),
    ...(positive !== undefined && { positive }),
    precision: mean(counted.map(({ precision }) => precision)),
    recall: mean(counted.map(({ recall }) => recall)),
    f1: mean(counted.map(({ f1 }) => f1)),
    mcc: share(covariance, Math.sqrt(apart(actual, actual) * apart(predicted, predicted))),
    classes: [...classes],
    confusion,
    perClass,
    baseline: {
      label: classes[usual],
      accuracy: share(actual[usual], total),
      balancedAccuracy: 1 / present.length,
      ...(classWeights && { weightedAccuracy: share(costs[usual], sum(costs)) }),
    },
  };
}
