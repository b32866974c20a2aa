import { contour, frame, type Markish } from '@observablehq/plot';
import type { Plane, SolverRun } from '../../analysis/results.ts';
import type { Label } from '../../model/model-data.ts';
import type { Card } from '../page.ts';
import { linearAxis } from './axes.ts';
import { colourOf, key, legend, MARGINS, sampleHint, shapeOf } from './look.ts';
import { OUTLINES, pointsMark } from './points.ts';

const SIDES = [0, 1];
/** A longer name does not fit along an axis on a phone. */
const LONGEST_LABEL = 24;
const RING = { class: 'support', fill: 'none', stroke: 'currentColor', opacity: 0.7 };

/** The rows of two classes, with a fit's boundary, margins and support vectors when there is one. */
export function boundaryCard(
  title: string,
  plane: Plane,
  classes: readonly Label[],
  fit: SolverRun['boundary'],
  rows = plane.points.length,
): Card {
  const namesFit = plane.names.every(({ length }) => length <= LONGEST_LABEL);
  const [across, up] = namesFit ? plane.names : ['x', 'y'];
  const names = namesFit ? '' : `x is ${plane.names[0]}, and y is ${plane.names[1]}.`;
  const radius = plane.points.length > 600 ? 2 : 3;
  const support = fit?.support.map((point) => plane.points[point]) ?? [];
  const rowsOf = (side: number) => plane.points.filter(({ label }) => label === classes[side]);
  return {
    title,
    hint: `${names}${sampleHint(plane.points.length, rows)}`.trim(),
    chart: {
      ...MARGINS,
      height: 390,
      x: linearAxis(across, plane.x),
      y: linearAxis(up, plane.y),
      clip: true,
      marks: [
        fit && SIDES.map((side) => regions(plane, fit.values, side)),
        pointsMark(rowsOf(0), OUTLINES.circle(radius), { fill: colourOf(0), opacity: 0.9 }),
        pointsMark(rowsOf(1), OUTLINES.triangle(radius), { fill: colourOf(1), opacity: 0.9 }),
        pointsMark(support, OUTLINES.circle(2 * radius), { ...RING, 'stroke-width': radius / 3 }),
        frame({ stroke: 'var(--line)', clip: false, className: 'plane' }),
      ],
    },
    body: legend([
      ...SIDES.map((side) => key(String(classes[side]), colourOf(side), shapeOf(side).glyph)),
      key('boundary'),
      key('margin', 'inherit', '- -'),
      support.length > 0 && key('on or inside the margin', 'inherit', '○'),
    ]),
  };
}

/** Tints one class's side of the boundary, and again what lies beyond its margin. */
function regions({ x, y, size }: Plane, decisions: number[], side: number): Markish {
  const [dx, dy] = [x, y].map(([low, high]) => (high - low) / (size - 1));
  // Given a function and not data, Plot takes the grid as it is and does not triangulate it.
  const value = (a: number, b: number) =>
    (side ? 1 : -1) * decisions[Math.round((b - y[0]) / dy) * size + Math.round((a - x[0]) / dx)];
  // A node is the centre of a cell, so a region's outline along the grid's edge falls outside the frame.
  const bounds = { x1: x[0] - dx / 2, x2: x[1] + dx / 2, y1: y[0] - dy / 2, y2: y[1] + dy / 2 };
  const tint = { value, ...bounds, width: size, height: size, fill: colourOf(side), fillOpacity: 0.08 };
  return [
    contour({ ...tint, thresholds: [1], stroke: colourOf(side), strokeWidth: 1.2, strokeDasharray: '5 4' }),
    contour({ ...tint, thresholds: [0], stroke: side ? 'currentColor' : 'none', strokeWidth: 2 }),
  ];
}
