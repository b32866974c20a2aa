import { lowerIsBetter } from '../../analysis/metrics/types.ts';
import type { Point, Search } from '../../analysis/results.ts';
import { count, duration, significant } from '../../core/wording.ts';
import { METRICS, metricName } from '../../report/metrics.ts';
import { flagOf } from '../flags/wording.ts';
import { heading, table } from '../layout.ts';

const BEST_SHOWN = 5;

function written(value: string | number = '', digits?: number): string {
  return typeof value === 'number' ? significant(value, digits) : value;
}

/** How the search went, its best points, and the flags that train the best one again. */
export function searchView({ metric, positive, parameters, trials, folds, seconds }: Search): string {
  const [name, { format }] = [metricName({ metric, positive }), METRICS[metric]];
  const varied = Object.keys(parameters) as (keyof Point)[];
  const outcomes = (['dropped', 'unfinished', 'failed'] as const)
    .map((status) => [trials.filter((trial) => trial.status === status).length, status])
    .filter(([number]) => number !== 0)
    .map((outcome) => outcome.join(' '));
  const title = `Searched ${count(trials.length, 'point')} on ${count(folds, 'fold')} in ${duration(seconds)}`;

  const isChosen = (point: Search['parameters']) => Number(varied.every((key) => point[key] === parameters[key]));
  const sign = lowerIsBetter(metric) ? 1 : -1;
  const best = trials
    .flatMap(({ status, score, parameters: point }) =>
      status === 'scored' && score !== undefined ? { point, score } : [],
    )
    .sort((a, b) => isChosen(b.point) - isChosen(a.point) || sign * (a.score - b.score))
    .slice(0, BEST_SHOWN)
    .map(({ point, score }) => [...varied.map((key) => written(point[key])), format(score)]);
  const flags = varied.map((key) => `${flagOf(key)} ${written(parameters[key], 6).replaceAll(',', '')}`).join(' ');
  const body =
    best.length === 0
      ? `No point was scored on every fold.\n\nChosen: ${flags}`
      : `${table([...varied, name], best, 0)}\n\nBest: ${flags}`;
  return heading(outcomes.length > 0 ? `${title} (${outcomes.join(', ')})` : title, body);
}
