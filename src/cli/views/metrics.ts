import type { ClassificationMetrics, Evaluation } from '../../analysis/metrics/types.ts';
import { significant } from '../../core/wording.ts';
import { SCORE_NAMES, writtenMetrics, writtenScores } from '../../report/metrics.ts';
import { facts, heading, table } from '../layout.ts';

/** With more classes, the confusion matrix would not fit a terminal. */
const MOST_IN_MATRIX = 10;

/** Every metric that applies, then for a classifier a row for each class. */
export function metricsView(title: string, evaluation: Evaluation): string {
  const summary = heading(title, facts(Object.fromEntries(writtenMetrics(evaluation))));
  if (evaluation.task === 'multi-label')
    return `${summary}\n\n${table(['Label', ...SCORE_NAMES], evaluation.perLabel.map(writtenScores))}`;
  if (!('perClass' in evaluation)) return summary;
  return `${summary}\n\n${classesView(evaluation as ClassificationMetrics)}`;
}

function classesView({ classes, confusion, perClass }: ClassificationMetrics): string {
  const predicted = classes.length <= MOST_IN_MATRIX ? classes : [];
  const rows = perClass.map((own, actual) => [
    ...writtenScores(own),
    ...predicted.map((_, k) => significant(confusion[actual][k])),
  ]);
  return table(['Class', ...SCORE_NAMES, ...predicted.map((label) => `→ ${label}`)], rows);
}
