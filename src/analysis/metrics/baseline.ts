// Whether a model does better than one that ignores the columns.
import { sumOf } from '../../core/statistics.ts';
import { percent, significant } from '../../core/wording.ts';
import { quote } from '../../data/messages.ts';
import type { ModelData } from '../../model/model-data.ts';
import type { ClassifierEvaluation, Evaluation, Metric } from './types.ts';

/** A weaker correlation between predictions and targets must be this many standard errors from 0 to be more than luck. */
const WEAK_CORRELATION = 0.3;
const CLEAR = 2;
/** A model with this ROC AUC has learnt something, whatever labels it gives. */
const RANKS_WELL = 0.7;
/** A class with more of the rows than this can crowd out the others. */
const DOMINANT = 0.7;

const LITTLE_SIGNAL = 'The columns may say little about the target: check how each was read, or add others.';

/** A threshold trades accuracy for recall or precision on purpose. */
export function metricServed(data: ModelData): Metric | undefined {
  return 'threshold' in data && data.threshold ? 'f1' : undefined;
}

/** A warning with the likely cause, if the scores are no better than the baseline's. `metric` is what a search served. */
export function baselineWarnings(evaluation: Evaluation, metric?: Metric): string[] {
  if (evaluation.task === 'one-class') return [];
  if (evaluation.task === 'multi-label') {
    const { f1, baseline, recall, precision } = evaluation;
    const cause =
      recall < precision / 2 || recall === 0
        ? 'It seldom gives a label. Use a threshold of f1, or balanced class weights.'
        : LITTLE_SIGNAL;
    const scores = `its F1 is ${percent(f1)}, against ${percent(baseline.f1)}`;
    return f1 > baseline.f1
      ? []
      : [`The model is no better than the baseline of giving every row the commonest labels: ${scores}. ${cause}`];
  }
  const isLuck = (correlation: number, freedom = 1): boolean =>
    !(correlation >= Math.min(WEAK_CORRELATION, CLEAR / Math.sqrt(freedom * evaluation.rows)));
  if (evaluation.task === 'regress') {
    const { r2, baseline } = evaluation;
    if (baseline.mse === 0 || !isLuck(Math.sqrt(r2))) return [];
    const cause =
      r2 < -0.5 ? 'These rows may differ from the training rows, in their range or their units.' : LITTLE_SIGNAL;
    return [
      `The model is no better than the baseline of always predicting the mean: R² is ${significant(r2, 2)}. ${cause}`,
    ];
  }
  const { baseline, mcc, classes } = evaluation;
  const [score, least] = [evaluation, baseline].map(({ accuracy, weightedAccuracy }) => weightedAccuracy ?? accuracy);
  // A search for the F1 of a rare class rightly gives up some accuracy.
  const mayLose = metric !== undefined && metric !== 'accuracy' && metric !== 'weightedAccuracy';
  if (baseline.accuracy === 1 || ((mayLose || score > least) && !isLuck(mcc, classes.length - 1))) return [];
  const name = evaluation.weightedAccuracy === undefined ? 'accuracy' : 'weighted accuracy';
  const scores = `its ${name} is ${percent(score)}, against ${percent(least)}`;
  return [
    `The model is no better than the baseline of always predicting ${quote(baseline.label)}: ${scores}. ${causeOf(evaluation)}`,
  ];
}

function causeOf({ confusion, perClass, rocAuc = 0, baseline, weightedAccuracy }: ClassifierEvaluation): string {
  const usual = perClass.findIndex(({ label }) => label === baseline.label);
  const saysUsual = sumOf(confusion, (row) => row[usual]) >= perClass[usual].support;
  if (saysUsual && baseline.accuracy > DOMINANT && weightedAccuracy === undefined) {
    return 'It seldom predicts a rare class. If those matter, use balanced class weights.';
  }
  return rocAuc < RANKS_WELL
    ? LITTLE_SIGNAL
    : 'It ranks the rows well, so its boundary is in the wrong place. Tune it.';
}
