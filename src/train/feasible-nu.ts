import { MaxMarginError } from '../core/errors.ts';
import { extent } from '../core/statistics.ts';
import { quote } from '../data/messages.ts';
import type { Label } from '../model/model-data.ts';
import type { Contest } from '../model/voting.ts';
import { sidesOf } from './classes.ts';

/** In nu-SVC each side's coefficients sum to nu × (a + b) / 2, which the lighter side must be able to hold. */
function largestNu([a, b]: [number, number]): number {
  return (2 * Math.min(a, b)) / (a + b);
}

export function checkNu(nu: number, contests: Contest[], classes: readonly Label[], totals: readonly number[]): void {
  const limits = contests.map((contest) => largestNu(sidesOf(contest, totals)));
  const [limit] = extent(limits);
  if (nu <= limit * (1 + 1e-12)) return;
  const { negative, positive } = contests[limits.indexOf(limit)];
  const label = quote(classes[positive]);
  const sides =
    negative === undefined ? `class ${label} and the rest` : `classes ${quote(classes[negative])} and ${label}`;
  const unit = 10 ** (Math.floor(Math.log10(limit)) - 3);
  const usable = Number((Math.floor(limit / unit + 1e-9) * unit).toPrecision(4));
  const cure = `Lower nu to at most ${usable}, or balance the class weights.`;
  throw new MaxMarginError('infeasible', `nu = ${nu} is infeasible, because ${sides} differ too much in size. ${cure}`);
}
