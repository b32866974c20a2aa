import {
  type AxisOptions,
  axisX,
  axisY,
  dot,
  gridY,
  line,
  type PlotOptions,
  ruleY,
  type ScaleType,
} from '@observablehq/plot';
import type { SolverRun } from '../../analysis/results.ts';
import type { HistoryPoint } from '../../solvers/job.ts';
import type { Markup } from '../html.ts';
import type { Card } from '../page.ts';
import { colourOf, compact, FAINT, GUIDE, key, legend, MARGINS, shapeOf } from './look.ts';

export type Run = Pick<SolverRun, 'name' | 'history'>;

interface Measure {
  label: string;
  of: (point: HistoryPoint) => number;
}

const LOSS: Measure = { label: 'Loss', of: ({ primal }) => primal };
const ACROSS = {
  // The start, iteration 0, stands just before 1 on a logarithmic axis.
  iteration: { label: 'Iteration', of: ({ iteration }) => Math.max(iteration, 0.6) },
  time: { label: 'Milliseconds', of: ({ seconds }) => Math.max(1000 * seconds, 0.1) },
} satisfies Record<string, Measure>;

/** Closer to the optimum than this, a distance is only the optimum's own error. */
const LEAST_DISTANCE = 1e-6;
/** The first colours and shapes are the two classes'. */
const FIRST_SERIES = 2;

export function keyOfRun({ name }: Run, position: number): Markup {
  return key(name, colourOf(FIRST_SERIES + position), shapeOf(FIRST_SERIES + position).glyph);
}

/** The primal loss of each run, by iteration or by time. */
export function lossCard(runs: readonly Run[], by: keyof typeof ACROSS, optimum?: number): Card {
  return {
    title: `Loss by ${by}`,
    hint: 'The primal objective, ½‖w‖² + C Σ loss, from start to stop.',
    chart: curves(runs, ACROSS[by], LOSS, optimum),
    body: legend([...runs.map(keyOfRun), optimum !== undefined && key('optimum', FAINT, '- -')]),
  };
}

/** Shows the end of each run, where the curves of the loss itself lie on top of each other. */
export function distanceCard(runs: readonly Run[], optimum: number): Card {
  const of = ({ primal }: HistoryPoint) => Math.max(LEAST_DISTANCE, (primal - optimum) / optimum);
  return {
    title: 'Distance from the optimum',
    hint: '(least loss so far − optimum) / optimum, down to a millionth.',
    chart: curves(runs.map(bestSoFar), ACROSS.time, { label: 'Distance', of }),
    body: legend(runs.map(keyOfRun)),
  };
}

function bestSoFar({ name, history }: Run): Run {
  let least = Infinity;
  const improved = history.map((point) => {
    if (point.primal < least) least = point.primal;
    return { ...point, primal: least };
  });
  return { name, history: improved };
}

function curves(runs: readonly Run[], x: Measure, y: Measure, floor?: number): PlotOptions {
  const histories = runs.map(({ history }) => history.filter((point) => y.of(point) > 0 && y.of(point) < Infinity));
  const place = { x: x.of, y: y.of };
  const lines = histories.map((points, k) =>
    line(points, { ...place, stroke: colourOf(FIRST_SERIES + k), strokeWidth: 1.6 }),
  );
  // A long, oscillating curve would hide the short ones if it lay on top.
  const longestFirst = [...lines.keys()].sort((a, b) => histories[b].length - histories[a].length);
  const ends = histories.map((points, k) => {
    const look = { fill: colourOf(FIRST_SERIES + k), symbol: shapeOf(FIRST_SERIES + k).symbol };
    return dot(points.slice(-1), { ...place, ...look, r: 5.5, stroke: 'var(--card)', strokeWidth: 1 });
  });
  const [across, up] = [x, y].map((measure) => axisOf(measure, histories.flat()));
  const axes = [axisX(across), axisY(up), gridY({ ticks: up.ticks })];
  return {
    ...MARGINS,
    height: 290,
    x: { type: across.type, inset: 8 },
    y: { type: up.type, inset: 8 },
    marks: [axes, floor ? ruleY([floor], GUIDE) : null, longestFirst.map((k) => lines[k]), ends],
  };
}

/** Logarithmic, with a few round ticks, where the values span more than a power of ten. */
function axisOf({ label, of }: Measure, points: HistoryPoint[]): AxisOptions & { type: ScaleType } {
  const values = points.map(of).sort((a, b) => a - b);
  const [low, high] = [values[0], values[values.length - 1]];
  const decades = Math.log10(high / low);
  if (!(decades > 1)) return { label, type: 'linear', ticks: 5 };
  const stride = Math.ceil(decades / 6);
  const first = stride * Math.floor(Math.log10(low) / stride);
  const powers = Array.from({ length: 8 }, (_, k) => Number(`1e${first + k * stride}`));
  const round = powers.flatMap((power) => (decades > 2.5 ? power : [power, 2 * power, 5 * power]));
  const ticks = round.filter((tick) => tick >= low && tick <= high);
  return { label, type: 'log', ticks, text: compact };
}
