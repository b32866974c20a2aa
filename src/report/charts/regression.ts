import { dot, line, type Markish, type PlotOptions, ruleY } from '@observablehq/plot';
import type { RegressionCurves } from '../../analysis/metrics/types.ts';
import { extent } from '../../core/statistics.ts';
import type { Card } from '../page.ts';
import { colourOf, GUIDE, MARGINS } from './look.ts';

type Residual = RegressionCurves['residuals'][number];

export function regressionCards({ residuals }: RegressionCurves): Card[] {
  const ends = extent(residuals.map(({ predicted }) => predicted));
  const diagonal = line(ends, { x: (value) => value, y: (value) => value, ...GUIDE });
  return [
    {
      title: 'Actual against predicted',
      hint: 'Perfect predictions lie on the dashed line.',
      chart: scatter(residuals, 'Actual', ({ actual }) => actual, diagonal),
    },
    {
      title: 'Residuals',
      hint: 'A curve or a funnel here is something that the model has missed.',
      chart: scatter(residuals, 'Actual − predicted', (row) => row.actual - row.predicted, ruleY([0], GUIDE)),
    },
  ];
}

function scatter(rows: Residual[], label: string, y: (row: Residual) => number, guide: Markish): PlotOptions {
  const axis = { ticks: 6, grid: true, inset: 6 };
  const fillOpacity = rows.length > 400 ? 0.35 : 0.7;
  return {
    ...MARGINS,
    marginLeft: 66,
    x: { ...axis, label: 'Predicted' },
    y: { ...axis, label },
    marks: [dot(rows, { x: 'predicted', y, r: 2.5, fill: colourOf(0), fillOpacity }), guide],
  };
}
