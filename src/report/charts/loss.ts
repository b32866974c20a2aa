import { dot, line, type Markish, type PlotOptions, ruleY } from '@observablehq/plot';
import type { SolverRun } from '../../analysis/results.ts';
import type { HistoryPoint } from '../../solvers/job.ts';
import type { Card } from '../page.ts';
import { colourOf, FAINT, GUIDE, key, legend, MARGINS } from './look.ts';

export type Run = Pick<SolverRun, 'name' | 'history'>;

const AXES = {
  iteration: { label: 'Iteration', of: ({ iteration }: HistoryPoint) => iteration },
  time: { label: 'Milliseconds', of: ({ seconds }: HistoryPoint) => 1000 * seconds },
};

/** Closer to the optimum than this, a distance is only the optimum's own error. */
const LEAST_DISTANCE = 1e-6;

/** The first two colours are the classes', so solvers take the others first. */
export function colourOfRun(run: number): string {
  return colourOf(run + 2);
}

/** The primal loss of each run, by iteration or by time. */
export function lossCard(runs: readonly Run[], by: keyof typeof AXES, optimum?: number): Card {
  const floor = optimum === undefined ? null : ruleY([optimum], GUIDE);
  return {
    title: `Loss by ${by}`,
    hint: 'The primal objective, ½‖w‖² + C Σ loss, on logarithmic axes.',
    chart: curves(runs, by, { label: 'Loss' }, ({ primal }) => primal, floor),
    body: legend([...keysOf(runs), floor !== null && key('optimum', FAINT, '- -')]),
  };
}

/** Shows the end of each run, where the curves of the loss itself lie on top of each other. */
export function distanceCard(runs: readonly Run[], optimum: number): Card {
  const distance = ({ primal }: HistoryPoint) => Math.max(LEAST_DISTANCE, (primal - optimum) / optimum);
  return {
    title: 'Distance from the optimum',
    hint: '(loss − optimum) / optimum, down to a millionth.',
    chart: curves(runs, 'time', { label: 'Distance', tickFormat: '.0e' }, distance),
    body: legend(keysOf(runs)),
  };
}

function keysOf(runs: readonly Run[]) {
  return runs.map(({ name }, run) => key(name, colourOfRun(run)));
}

function curves(
  runs: readonly Run[],
  by: keyof typeof AXES,
  axis: PlotOptions['y'],
  y: (point: HistoryPoint) => number,
  guide?: Markish,
): PlotOptions {
  const { label, of: x } = AXES[by];
  const marks = runs.map(({ history }, run) => {
    const points = history.filter((point) => x(point) > 0 && y(point) > 0 && Number.isFinite(y(point)));
    return [
      line(points, { x, y, stroke: colourOfRun(run), strokeWidth: 2 }),
      dot(points.slice(-1), { x, y, r: 4.5, fill: colourOfRun(run), stroke: 'var(--card)' }),
    ];
  });
  return {
    ...MARGINS,
    height: 290,
    x: { type: 'log', label, ticks: 5, tickFormat: ',', inset: 6 },
    y: { type: 'log', grid: true, ticks: 5, inset: 8, ...axis },
    marks: [guide, marks],
  };
}
