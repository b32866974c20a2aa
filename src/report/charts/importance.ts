import { barX, ruleX, ruleY } from '@observablehq/plot';
import type { Importance, Importances } from '../../analysis/results.ts';
import { count, significant, whole } from '../../core/wording.ts';
import { metricName } from '../metrics.ts';
import type { Card } from '../page.ts';
import { colourOf, FAINT, shortened, widthOf } from './look.ts';

const MOST_COLUMNS = 15;

export function importanceCard({ importances, rows, ...measure }: Importances): Card {
  const shown = importances.slice(0, MOST_COLUMNS);
  const y = (_: Importance, position: number) => position;
  const spread = (sign: number) => (column: Importance) => column.importance + sign * column.deviation;
  const title = ({ column, importance }: Importance) => `${column}: ${significant(importance, 3)}`;
  const cut = shown.length < importances.length ? ` The first ${MOST_COLUMNS} of ${whole(importances.length)}.` : '';
  return {
    title: 'What the model relies on',
    hint: `The harm of shuffling a column among ${count(rows, 'row')}, ± one standard deviation.${cut}`,
    chart: {
      height: Math.min(36, 300 / shown.length) * shown.length + 46,
      marginTop: 4,
      marginBottom: 42,
      marginLeft: widthOf(shown.map(({ column }) => column)) + 12,
      x: { label: `${metricName(measure)}, worse by`, grid: true, ticks: 5 },
      y: {
        type: 'band',
        label: null,
        tickSize: 0,
        padding: 0.3,
        tickFormat: (at: number) => shortened(shown[at].column),
      },
      marks: [
        barX(shown, { x: 'importance', y, fill: colourOf(0), rx: 2, title }),
        ruleY(shown, { x1: spread(-1), x2: spread(1), y, strokeWidth: 1.5 }),
        ruleX([0], { stroke: FAINT }),
      ],
    },
  };
}
