// What stands below the boards: how far the two sides agree, and their loss curves.
import { sumOf } from '../../src/core/statistics.ts';
import { count, percent, whole } from '../../src/core/wording.ts';
import { lossCard, type Run } from '../../src/report/charts/loss.ts';
import { describeDistance } from '../../src/report/describe.ts';
import { html, type Markup } from '../../src/report/html.ts';
import { renderCard } from '../../src/report/page.ts';
import type { Solution } from './solve.ts';

export type Side = Run & Solution;

export function comparisonOf(sides: Side[]): Markup {
  const cards = sides.length > 0 ? [lossCard(sides, 'iteration'), lossCard(sides, 'time')] : [];
  const curves = cards.map((card) => renderCard({ ...card, chart: { ...card.chart, height: 250 } }, document));
  return html`${sides.length === 2 && html`<p id="agreement" class="card wide">${agreementOf(sides)}</p>`}${curves}`;
}

function agreementOf([one, other]: Side[]): Markup {
  const points = one.predictions.length;
  const samePoints = sumOf(one.predictions, (label, at) => Number(label === other.predictions[at]));
  const nodes = one.boundary.values;
  const sameNodes = sumOf(nodes, (value, at) => Number(value > 0 === other.boundary.values[at] > 0));
  const difference =
    Math.abs(one.objective - other.objective) / Math.min(...[one, other].map(({ objective }) => Math.abs(objective)));
  return html`<strong>The two agree on ${whole(samePoints)} of ${count(points, 'point')}</strong> and on ${percent(sameNodes / nodes.length)} of the board. Their losses differ by ${describeDistance(difference)}.`;
}
