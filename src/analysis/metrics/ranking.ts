import { sequence } from '../../data/features.ts';
import type { RocCurve } from './types.ts';

export interface Ranking extends Omit<RocCurve, 'label'> {
  averagePrecision: number;
}

/** A curve gets a new point once it has moved this far. */
const CURVE_STEP = 0.005;

/** How well the scores put one class's rows first. Undefined unless there are rows both in it and out of it. */
export function rank(
  scores: Float64Array,
  actual: Float64Array,
  weights: Float64Array,
  positive: number,
): Ranking | undefined {
  let positives = 0;
  let negatives = 0;
  for (let row = 0; row < scores.length; row++) {
    if (actual[row] === positive) positives += weights[row];
    else negatives += weights[row];
  }
  if (positives === 0 || negatives === 0) return undefined;

  const order = sequence(scores.length).sort((a, b) => scores[b] - scores[a]);
  const points = [{ falsePositiveRate: 0, truePositiveRate: 0, precision: 1, threshold: Infinity }];
  let [area, averagePrecision, hits, alarms, drawn] = [0, 0, 0, 0, 0];
  for (let at = 0; at < order.length; ) {
    const [hitsBefore, alarmsBefore, threshold] = [hits, alarms, scores[order[at]]];
    // Equal scores cross the threshold together.
    do {
      if (actual[order[at]] === positive) hits += weights[order[at]];
      else alarms += weights[order[at]];
    } while (++at < order.length && scores[order[at]] === threshold);
    area += ((alarms - alarmsBefore) / negatives) * ((hits + hitsBefore) / 2 / positives);
    averagePrecision += ((hits - hitsBefore) / positives) * (hits / (hits + alarms));
    const travelled = hits / positives + alarms / negatives;
    if (travelled - drawn < CURVE_STEP && at < order.length) continue;
    points.push({
      falsePositiveRate: alarms / negatives,
      truePositiveRate: hits / positives,
      precision: hits / (hits + alarms),
      threshold,
    });
    drawn = travelled;
  }
  return { area, averagePrecision, points };
}
