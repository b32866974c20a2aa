import { Random } from '../../core/random.ts';
import { extent } from '../../core/statistics.ts';
import type { Dataset } from '../../data/dataset.ts';
import { denseRow, isTexts } from '../../data/features.ts';
import { sampleRows } from '../../data/sampling.ts';
import { isTable, numbersOf } from '../../data/table.ts';
import { findColumn } from '../../data/target.ts';
import type { Classifier } from '../../model/classifier.ts';
import type { Plane, SolverRun } from '../results.ts';

const NODES_A_SIDE = 80;
const POINTS_SHOWN = 2000;
/** Of the points' range, on each side. */
const PADDING = 0.08;
/** A solver leaves a row that belongs on the margin within about its tolerance of it. */
const ON_MARGIN = 0.002;

/** The given rows' two features in the data's own units, if they have just two. */
function axesOf(
  { data: { encoder, features } }: Classifier,
  { x }: Dataset,
  rows: number[],
): [string, number[]][] | undefined {
  if (features !== 2 || encoder?.selected) return undefined;
  if (!isTable(x)) {
    return isTexts(x) ? undefined : [0, 1].map((k) => [`feature ${k + 1}`, rows.map((row) => denseRow(x, row)[k])]);
  }
  const numeric = encoder?.kind === 'table' ? encoder.columns.filter((column) => column.type === 'number') : [];
  if (numeric.length !== 2) return undefined;
  return numeric.map(({ name, fill }) => {
    const values = numbersOf(findColumn(x, name, 'plot'));
    return [name, rows.map((row) => (Number.isNaN(values[row]) ? fill : values[row]))];
  });
}

function padded(values: number[]): [number, number] {
  const [least, most] = extent(values);
  const padding = PADDING * (most - least) || 1;
  return [least - padding, most + padding];
}

/** For two classes in two features: the plane of the model's training rows, and which of them it shows. */
export function planeOf(model: Classifier, training: Dataset): { plane: Plane; rows: number[] } | undefined {
  const rows = Array.from(sampleRows(training.y.length, POINTS_SHOWN, new Random(0)));
  const axes = model.classes.length === 2 && axesOf(model, training, rows);
  if (!axes) return undefined;
  const [[xName, xs], [yName, ys]] = axes;
  const points = rows.map((row, at) => ({ x: xs[at], y: ys[at], label: training.y[row] }));
  return { plane: { names: [xName, yName], x: padded(xs), y: padded(ys), size: NODES_A_SIDE, points }, rows };
}

/** A two-class model's decision values over a plane. `rows` are the points' training rows, if they are not all of them. */
export function boundaryOf(
  model: Classifier,
  { names, x, y, size, points }: Plane,
  rows?: number[],
): NonNullable<SolverRun['boundary']> {
  const along = ([from, to]: [number, number], step: number): number => from + (step * (to - from)) / (size - 1);
  const nodes = Array.from({ length: size * size }, (_, node) => [
    along(x, node % size),
    along(y, Math.floor(node / size)),
  ]);
  const isNamed = model.data.encoder?.kind === 'table';
  const decide = (places: number[][]): number[] =>
    model.decide(isNamed ? places.map(([a, b]) => ({ [names[0]]: a, [names[1]]: b })) : places) as number[];
  const values = decide(nodes);
  if (model.supportVectors) {
    const support = new Set(model.supportRows);
    return { values, support: [...points.keys()].filter((at) => support.has(rows?.[at] ?? at)) };
  }
  // A model of weights alone keeps no rows, but those that would support it are the ones with y f(x) ≤ 1.
  const decisions = decide(points.map(({ x, y }) => [x, y]));
  const marginOf = (at: number): number => (points[at].label === model.classes[1] ? 1 : -1) * decisions[at];
  return { values, support: [...points.keys()].filter((at) => marginOf(at) <= 1 + ON_MARGIN) };
}
