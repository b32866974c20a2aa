import { cell, type PlotOptions, text } from '@observablehq/plot';
import { shortened, widthOf } from './look.ts';

export interface Axis {
  label: string | null;
  names: string[];
}

export interface Cell {
  row: number;
  column: number;
  /** From 0 to 1. */
  heat: number;
  text: string;
  /** Shown under the pointer. */
  detail: string;
  outlined?: boolean;
}

/** A table of tinted cells. Their texts are left out where they would not fit. */
export function matrixChart(rows: Axis, columns: Axis, cells: Cell[], width = 500): PlotOptions {
  const marginLeft = widthOf(rows.names) + (rows.label ? 34 : 10);
  const cellWidth = (width - marginLeft) / columns.names.length;
  const cellHeight = Math.max(16, Math.min(110, cellWidth, 270 / rows.names.length));
  const slanted = widthOf(columns.names) > cellWidth;
  const marginBottom = (slanted ? 0.7 * widthOf(columns.names) : 8) + (columns.label ? 38 : 16);
  const fontSize = Math.min(15, 0.35 * cellHeight + 4, (9.5 * cellWidth) / widthOf(cells.map(({ text }) => text)));
  const place = { x: 'column', y: 'row', rx: 3 };
  return {
    width,
    height: cellHeight * rows.names.length + marginBottom + 4,
    margin: 4,
    marginLeft,
    marginBottom,
    x: { ...scaleOf(columns), tickRotate: slanted ? -40 : 0 },
    y: scaleOf(rows),
    marks: [
      cell(cells, {
        ...place,
        fill: 'var(--heat)',
        fillOpacity: ({ heat }: Cell) => 0.09 + 0.91 * heat,
        title: 'detail',
      }),
      cell(cells, { ...place, filter: 'outlined', stroke: 'currentColor', strokeWidth: 2 }),
      fontSize >= 8
        ? text(cells, { ...place, text: 'text', fontSize: Math.floor(fontSize), pointerEvents: 'none' })
        : null,
    ],
  };
}

/** Positions stand for the names, so that two names which are cut alike stay apart. */
function scaleOf({ label, names }: Axis): PlotOptions['x'] {
  const tickFormat = (position: number) => shortened(names[position]);
  return { type: 'band', domain: names.keys(), label, tickFormat, tickSize: 0, padding: 0.05, round: false };
}
