import type { Contributions } from '../../analysis/results.ts';
import { share } from '../../core/statistics.ts';
import { whole } from '../../core/wording.ts';
import { describeContributions, signed } from '../contributions.ts';
import { html } from '../html.ts';
import type { Card } from '../page.ts';
import { table } from '../tables.ts';

const MOST_SHOWN = 15;

/** One card for the columns, and one for the words of each text among them. */
export function contributionCards(result: Contributions): Card[] {
  const { title, sum } = describeContributions(result);
  const columns = result.columns.map(({ column, contribution }): [string, number] => [column, contribution]);
  const texts = result.columns.slice(0, MOST_SHOWN).flatMap(({ column, words }) => {
    const shares = words?.map(({ word, contribution }): [string, number] => [word, contribution]);
    return shares ? card(`The words in ${column}`, 'What each word of the row adds.', 'Word', shares) : [];
  });
  return [card('Why this prediction', `${title} ${sum}`, 'Column', columns), ...texts];
}

/** The shares come largest first. */
function card(title: string, hint: string, kind: string, shares: [name: string, contribution: number][]): Card {
  const rows = shares.slice(0, MOST_SHOWN).map(([name, contribution]) => {
    const length = Math.round(100 * share(Math.abs(contribution), Math.abs(shares[0][1])));
    return [name, html`<div class="bar" style="--share: ${length}%">${signed(contribution)}</div>`];
  });
  const cut = shares.length > MOST_SHOWN ? ` The first ${MOST_SHOWN} of ${whole(shares.length)}.` : '';
  return { title, hint: hint + cut, body: table([kind, 'Contribution'], rows, 'prose') };
}
