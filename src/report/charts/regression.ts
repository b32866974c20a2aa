import { dot, line, type PlotOptions } from '@observablehq/plot';
import type { RegressionCurves } from '../../analysis/metrics/types.ts';
import { extent } from '../../core/statistics.ts';
import type { Card } from '../page.ts';
import { linearAxis } from './axes.ts';
import { colourOf, GUIDE, MARGINS, sampleHint } from './look.ts';

type Residual = RegressionCurves['residuals'][number];

export function regressionCards({ residuals }: RegressionCurves, rows: number): Card[] {
  const sample = sampleHint(residuals.length, rows);
  return [
    {
      title: 'Actual against predicted',
      hint: `Perfect predictions lie on the dashed line.${sample}`,
      chart: scatter(
        residuals,
        'Actual',
        ({ actual }) => actual,
        (predicted) => predicted,
      ),
    },
    {
      title: 'Residuals',
      hint: `A curve or a funnel here is something that the model has missed.${sample}`,
      chart: scatter(
        residuals,
        'Actual − predicted',
        (row) => row.actual - row.predicted,
        () => 0,
      ),
    },
  ];
}

/** `ideal` gives the height of a perfect prediction. */
function scatter(
  rows: Residual[],
  label: string,
  y: (row: Residual) => number,
  ideal: (predicted: number) => number,
): PlotOptions {
  const ends = extent(rows.map(({ predicted }) => predicted));
  const look = { grid: true, inset: 6 };
  const fillOpacity = rows.length > 400 ? 0.35 : 0.7;
  return {
    ...MARGINS,
    x: { ...look, ...linearAxis('Predicted', ends) },
    y: { ...look, ...linearAxis(label, extent([...rows.map(y), ...ends.map(ideal)])) },
    marks: [
      dot(rows, { x: 'predicted', y, r: 2.5, fill: colourOf(0), fillOpacity }),
      line(ends, { x: (predicted) => predicted, y: ideal, ...GUIDE }),
    ],
  };
}
