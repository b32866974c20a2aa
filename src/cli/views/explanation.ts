import type { Contributions, Importances } from '../../analysis/results.ts';
import { count } from '../../core/wording.ts';
import { describeContributions, signed } from '../../report/contributions.ts';
import { METRICS, metricName } from '../../report/metrics.ts';
import { bar, heading, table } from '../layout.ts';

const MOST_SHOWN = 20;

interface Bar {
  name: string;
  size: number;
  text: string;
}

export function importancesView({ metric, positive, baseline, rows, importances }: Importances): string {
  const [name, { format }] = [metricName({ metric, positive }), METRICS[metric]];
  const columns = importances.map(({ column, importance, deviation }) => ({
    name: column,
    size: importance,
    text: `${format(importance)} ± ${format(deviation)}`,
  }));
  const title = `${name}: ${format(baseline)} on ${count(rows, 'row')}. Shuffling a column makes that worse by:`;
  return heading(title, bars('Column', 'Importance', columns));
}

/** `row` counts from 1 here, as the flag does. */
export function contributionsView(result: Contributions): string {
  const { columns } = result;
  const share = (name: string, size: number): Bar => ({ name, size: Math.abs(size), text: signed(size) });
  const shares = columns.map(({ column, contribution }) => share(column, contribution));
  const texts = columns.slice(0, MOST_SHOWN).flatMap(({ column, words }) => {
    const ofWords = words?.map(({ word, contribution }) => share(word, contribution));
    return ofWords ? heading(`The words in ${column}:`, bars('Word', 'Contribution', ofWords)) : [];
  });
  const { title, sum } = describeContributions(result);
  return heading(title, [sum, bars('Column', 'Contribution', shares), ...texts].join('\n\n'));
}

function bars(kind: 'Column' | 'Word', quantity: string, columns: Bar[]): string {
  const shown = columns.slice(0, MOST_SHOWN);
  const largest = Math.max(...shown.map(({ size }) => size), Number.MIN_VALUE);
  const rows = shown.map(({ name, size, text }) => [name, text, bar(size / largest)]);
  const rest = columns.length - shown.length;
  return (
    table([kind, quantity, ''], rows) +
    (rest > 0 ? `\nand ${count(rest, `more ${kind.toLowerCase()}`)}; --json lists all` : '')
  );
}
