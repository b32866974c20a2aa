import type { Importance, Importances } from '../../analysis/results.ts';
import { share } from '../../core/statistics.ts';
import { count, whole } from '../../core/wording.ts';
import { html } from '../html.ts';
import { METRICS, metricName } from '../metrics.ts';
import type { Card } from '../page.ts';
import { table } from '../tables.ts';

const MOST_COLUMNS = 15;

/** `scoredRows` is how many rows there were to sample from. */
export function importanceCard({ importances, rows, baseline, ...measure }: Importances, scoredRows = rows): Card {
  const { format } = METRICS[measure.metric];
  const largest = Math.max(0, ...importances.map(({ importance }) => importance));
  const line = ({ column, importance, deviation }: Importance) => {
    const length = Math.round(100 * share(Math.max(0, importance), largest));
    return [
      column,
      html`<div class="bar" style="--share: ${length}%">${format(importance)} ± ${format(deviation)}</div>`,
    ];
  };
  const sample = `${rows < scoredRows ? 'a sample of ' : ''}${count(rows, 'row')}`;
  const cut = importances.length > MOST_COLUMNS ? ` The first ${MOST_COLUMNS} of ${whole(importances.length)}.` : '';
  return {
    title: 'What the model relies on',
    hint: `${metricName(measure)} is ${format(baseline)} on ${sample}. Shuffling a column makes that worse by this much, ± one standard deviation.${cut}`,
    body: table(['Column', 'Importance'], importances.slice(0, MOST_COLUMNS).map(line), 'prose'),
  };
}
