import type { Contributions, Importances } from '../../analysis/results.ts';
import { count, significant } from '../../core/wording.ts';
import { METRICS, metricName } from '../../report/metrics.ts';
import { bar, heading, table } from '../layout.ts';

const MOST_SHOWN = 20;
const QUANTITIES = { target: 'prediction', probability: 'probability', decision: 'decision value' } as const;

export function importancesView({ metric, positive, baseline, rows, importances }: Importances): string {
  const [name, { format }] = [metricName({ metric, positive }), METRICS[metric]];
  const columns = importances.map(({ column, importance, deviation }) => ({
    column,
    size: importance,
    text: `${format(importance)} ± ${format(deviation)}`,
  }));
  const title = `${name}: ${format(baseline)} on ${count(rows, 'row')}. Shuffling a column makes that worse by:`;
  return heading(title, bars('Importance', columns));
}

/** `row` counts from 1 here, as the flag does. */
export function contributionsView({ row, prediction, quantity, value, base, columns }: Contributions): string {
  const shares = columns.map(({ column, contribution }) => ({
    column,
    size: Math.abs(contribution),
    text: `${contribution > 0 ? '+' : ''}${significant(contribution, 3)}`,
  }));
  const predicted = quantity === 'target' ? significant(value, 6) : prediction;
  const title = `Row ${row} is predicted as ${predicted}.`;
  const sum = `The columns move the ${QUANTITIES[quantity]} from its mean, ${significant(base)}, to ${significant(value)}.`;
  return heading(title, `${sum}\n\n${bars('Contribution', shares)}`);
}

function bars(quantity: string, columns: { column: string; size: number; text: string }[]): string {
  const shown = columns.slice(0, MOST_SHOWN);
  const largest = Math.max(...shown.map(({ size }) => size), Number.MIN_VALUE);
  const rows = shown.map(({ column, size, text }) => [column, text, bar(size / largest)]);
  const rest = columns.length - shown.length;
  return (
    table(['Column', quantity, ''], rows) + (rest > 0 ? `\nand ${count(rest, 'more column')}; --json lists all` : '')
  );
}
