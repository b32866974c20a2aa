import { lowerIsBetter } from '../../analysis/metrics/types.ts';
import { PARAMETERS, type Parameter, type Point, type Search, type Trial } from '../../analysis/results.ts';
import { count } from '../../core/wording.ts';
import { METRICS, metricName } from '../metrics.ts';
import type { Card } from '../page.ts';
import { table } from '../tables.ts';
import { compact } from './look.ts';
import { type Cell, matrixTable } from './matrix.ts';

const MOST_LISTED = 10;
const UNSCORED = { dropped: 'dropped early', unfinished: 'out of time', failed: 'failed' };

export function describePoint(point: Point): string {
  return Object.entries(point)
    .map(([name, value]) => `${name} ${typeof value === 'number' ? compact(value) : value}`)
    .join(', ');
}

/** The scores over the two parameters that took the most values. A cell shows its best trial. */
export function searchCard(search: Search): Card {
  const { trials, folds } = search;
  if (Object.keys(search.parameters).some((name) => !PARAMETERS.includes(name as Parameter))) return listCard(search);
  const [across, down, third] = PARAMETERS.map((name) => axisOf(trials, name)).sort(
    (a, b) => b.values.length - a.values.length,
  );
  down.values.reverse();
  const cells = new Map<string, Cell>();
  for (const [trial, look] of looksOf(search)) {
    const [row, column] = [down, across].map(({ name, values }) => values.indexOf(trial.parameters[name]));
    const outlined = trial.status === 'scored' && PARAMETERS.every((p) => trial.parameters[p] === search.parameters[p]);
    if (!cells.get(`${row} ${column}`)?.outlined) cells.set(`${row} ${column}`, { row, column, outlined, ...look });
  }
  const [rows, columns] = [down, across].map(({ name, values }) => ({
    label: values.some((value) => value !== undefined) ? name : undefined,
    names: values.map((value) => (value === undefined ? '' : compact(value))),
  }));
  const hints = [
    `${metricName(search)} at ${count(trials.length, 'point')}, over ${count(folds, 'fold')}. The best is outlined.`,
    trials.some(({ status }) => status !== 'scored') && 'A dash marks a point that was not scored on every fold.',
    third.values.length > 1 && 'Each cell is the best over the other parameters.',
  ];
  const wide = columns.names.length > 6;
  const body = matrixTable(rows, columns, [...cells.values()]);
  return { title: 'The search', hint: hints.filter(Boolean).join(' '), body, wide };
}

/** Where the search made choices beside the numbers, its points lie on no grid, so they are listed. */
function listCard(search: Search): Card {
  const { trials, metric, parameters } = search;
  const sign = lowerIsBetter(metric) ? 1 : -1;
  const bestFirst = trials.toSorted(
    (a, b) => b.foldScores.length - a.foldScores.length || sign * ((a.score ?? 0) - (b.score ?? 0)),
  );
  const names = [
    ...new Set([parameters, ...trials.map((trial) => trial.parameters)].flatMap(Object.keys)),
  ] as (keyof Point)[];
  const rows = bestFirst
    .slice(0, MOST_LISTED)
    .map(({ parameters: point, score, foldScores }) => [
      score === undefined ? '–' : METRICS[metric].format(score),
      foldScores.length,
      ...names.map((name) => point[name] ?? '').map((value) => (typeof value === 'number' ? compact(value) : value)),
    ]);
  const hint = `The best of ${count(trials.length, 'point')}. Scores can be compared only where the folds are as many.`;
  return { title: 'The search', hint, body: table([metricName(search), 'Folds', ...names], rows), wide: true };
}

function axisOf(trials: Trial[], name: Parameter): { name: Parameter; values: (number | undefined)[] } {
  const values = new Set(trials.map(({ parameters }) => parameters[name]));
  return { name, values: [...values].sort((a = 0, b = 0) => a - b) };
}

/** Each trial's tint and words, the best last. Tints go by rank, so that one awful point does not flatten the rest. */
function looksOf({ trials, metric }: Search): [Trial, Pick<Cell, 'heat' | 'text' | 'detail'>][] {
  const merit = ({ status, score = Number.NaN }: Trial) =>
    status !== 'scored' || Number.isNaN(score) ? -Number.MAX_VALUE : score * (lowerIsBetter(metric) ? -1 : 1);
  const worstFirst = trials.toSorted((a, b) => merit(a) - merit(b));
  const ranks = new Map([...new Set(worstFirst.map(merit))].map((value, rank) => [value, rank]));
  return worstFirst.map((trial) => {
    const { status, score = Number.NaN, parameters, error } = trial;
    const point = describePoint(parameters);
    if (status !== 'scored') return [trial, { heat: 0, text: '–', detail: `${point}: ${error ?? UNSCORED[status]}` }];
    const text = METRICS[metric].format(score);
    return [
      trial,
      { heat: (((ranks.get(merit(trial)) ?? 0) + 1) / ranks.size) ** 2, text, detail: `${point}: ${text}` },
    ];
  });
}
