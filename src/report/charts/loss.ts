import { dot, line, type PlotOptions, ruleY } from '@observablehq/plot';
import type { SolverRun } from '../../analysis/results.ts';
import { extent } from '../../core/statistics.ts';
import type { HistoryPoint } from '../../solvers/job.ts';
import type { Markup } from '../html.ts';
import type { Card } from '../page.ts';
import { type Axis, linearAxis, logAxis } from './axes.ts';
import { colourOf, FAINT, GUIDE, key, legend, MARGINS, shapeOf } from './look.ts';

export interface Run extends Pick<SolverRun, 'name' | 'solver' | 'history'> {
  /** Its place among the runs, which gives it its colour and shape. */
  position: number;
}

interface Measure {
  of: (point: HistoryPoint) => number;
  axis: (range: [number, number]) => Axis;
}

const ACROSS = {
  iteration: {
    // The start, iteration 0, stands just before 1 on a logarithmic axis.
    of: ({ iteration }) => Math.max(iteration, 0.6),
    axis: ([first, last]) => logAxis('Iteration', [Math.min(first, 1), Math.max(last, 2)]),
  },
  time: { of: ({ seconds }) => Math.max(1000 * seconds, 0.1), axis: (range) => axisFor('Milliseconds', range) },
} satisfies Record<string, Measure>;

/** Closer to the optimum than this, a distance is only the optimum's own error. */
const LEAST_DISTANCE = 1e-6;
/** A run that rises to this many times the starting loss is cut off, or it would flatten the others. */
const DIVERGED = 30;
/** The first colours and shapes are the two classes'. */
const FIRST_SERIES = 2;

export function keyOfRun({ name, position }: Pick<Run, 'name' | 'position'>): Markup {
  return key(name, colourOfRun(position), shapeOf(FIRST_SERIES + position).glyph);
}

export function colourOfRun(position: number): string {
  return colourOf(FIRST_SERIES + position);
}

/** The primal loss of each run, by iteration or by time. */
export function lossCard(runs: readonly Run[], by: keyof typeof ACROSS, optimum?: number): Card {
  const start = Math.max(...runs.map(({ history }) => history[0]?.primal ?? 0));
  const peakOf = ({ history }: Run): number => extent(history.map(({ primal }) => primal))[1];
  const ceiling = Math.max(2 * start, ...runs.map(peakOf).filter((peak) => peak < DIVERGED * start));
  const loss: Measure = {
    of: ({ primal }) => primal,
    axis: ([low, high]) => axisFor('Loss', [Math.min(low, optimum || low), Math.min(high, ceiling)]),
  };
  const above = runs.filter((run) => peakOf(run) > ceiling).map(({ name }) => name);
  const cut = above.length > 0 ? ` Rising beyond the top of the chart: ${above.join(', ')}.` : '';
  return {
    title: `Loss by ${by}`,
    hint: `The primal objective, ½‖w‖² + C Σ loss. A marker shows the model that each solver returned.${cut}`,
    chart: curves(runs, ACROSS[by], loss, optimum),
    body: legend([...runs.map(keyOfRun), optimum !== undefined && key('optimum', FAINT, '- -')]),
  };
}

/** Shows the end of each run, where the curves of the loss itself lie on top of each other. */
export function distanceCard(runs: readonly Run[], optimum: number): Card {
  const of = ({ primal }: HistoryPoint) => Math.max(LEAST_DISTANCE, (primal - optimum) / optimum);
  return {
    title: 'Distance from the optimum',
    hint: '(least loss so far − optimum) / optimum, down to a millionth.',
    chart: curves(runs.map(bestSoFar), ACROSS.time, { of, axis: (range) => axisFor('Distance', range) }),
    body: legend(runs.map(keyOfRun)),
  };
}

function bestSoFar(run: Run): Run {
  let least = Infinity;
  const history = run.history.map((point) => {
    if (point.primal < least) least = point.primal;
    return { ...point, primal: least };
  });
  return { ...run, history };
}

/** Gradient descent returns the best point that it met, and the other solvers their last. */
function returnedPoint({ solver, history }: Run): HistoryPoint[] {
  return (solver === 'gradient-descent' ? history.toSorted((a, b) => b.primal - a.primal) : history).slice(-1);
}

function curves(given: readonly Run[], x: Measure, y: Measure, floor?: number): PlotOptions {
  const isDrawable = (point: HistoryPoint) => y.of(point) > 0 && y.of(point) < Infinity;
  const runs = given.map((run) => ({ ...run, history: run.history.filter(isDrawable) }));
  const points = runs.flatMap(({ history }) => history);
  const [across, up] = [x, y].map(({ of, axis }) => axis(points.length > 0 ? extent(points.map(of)) : [1, 1]));
  const place = { x: x.of, y: y.of };
  // A long, oscillating curve would hide the short ones if it lay on top.
  const lines = runs
    .toSorted((a, b) => b.history.length - a.history.length)
    .map(({ history, position }) =>
      line(history, { ...place, stroke: colourOfRun(position), strokeWidth: 1.6, clip: true }),
    );
  const markers = runs.map((run) => {
    const look = { fill: colourOfRun(run.position), symbol: shapeOf(FIRST_SERIES + run.position).symbol };
    return dot(returnedPoint(run), { ...place, ...look, r: 6, stroke: 'currentColor', strokeWidth: 1 });
  });
  return {
    ...MARGINS,
    height: 300,
    x: { ...across, inset: 8 },
    y: { ...up, inset: 8, grid: true },
    marks: [floor ? ruleY([floor], GUIDE) : null, lines, markers],
  };
}

/** Logarithmic where the values span more than a power of ten. */
function axisFor(label: string, range: [number, number]): Axis {
  return range[1] > 10 * range[0] ? logAxis(label, range) : linearAxis(label, range);
}
