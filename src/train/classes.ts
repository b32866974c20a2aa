import { MaxMarginError } from '../core/errors.ts';
import { sumOf } from '../core/statistics.ts';
import { compareLabels } from '../data/labels.ts';
import { quote } from '../data/messages.ts';
import type { Label, Multiclass } from '../model/model-data.ts';
import type { Contest } from '../model/voting.ts';
import type { Settings } from './settings.ts';
import { checkThreshold } from './threshold-option.ts';

export const MAX_CLASSES = { ovo: 500, ovr: 5000 };

export interface Classes {
  /** Sorted. A label whose rows all have weight 0 is no class. */
  classes: Label[];
  /** Each row's class number. */
  y: Float64Array;
  /** The summed row weights of each class. */
  totals: number[];
}

export function numberClasses(labels: ArrayLike<Label>, weights: Float64Array | undefined): Classes {
  const y = new Float64Array(labels.length);
  const seen = new Map<Label, number>();
  const totals: number[] = [];
  for (let row = 0; row < y.length; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    let number = seen.get(labels[row]);
    if (number === undefined) {
      number = totals.push(0) - 1;
      seen.set(labels[row], number);
      if (number === MAX_CLASSES.ovr) throw tooManyClasses('ovr');
    }
    y[row] = number;
    totals[number] += weight;
  }
  const sorted = [...seen].sort(([a], [b]) => compareLabels(a, b));
  const ranks = new Array<number>(sorted.length);
  for (const [rank, [, number]] of sorted.entries()) ranks[number] = rank;
  for (let row = 0; row < y.length; row++) y[row] = ranks[y[row]];
  return { classes: sorted.map(([label]) => label), y, totals: sorted.map(([, number]) => totals[number]) };
}

export function chooseMulticlass(classes: readonly Label[], { multiclass, kernel, threshold }: Settings): Multiclass {
  if (threshold !== undefined) checkThreshold(classes);
  if (classes.length < 2) {
    const found = classes.length === 1 ? `Only one class (${quote(classes[0])}) is present` : 'No row has weight';
    const cure = 'To detect novelties, train a one-class model: trainOneClass, --task one-class, or -s 2 in svm-train.';
    throw new MaxMarginError('one-class', `${found}, and a classifier needs two classes. ${cure}`);
  }
  const chosen = classes.length === 2 ? 'ovo' : (multiclass ?? (kernel.type === 'linear' ? 'ovr' : 'ovo'));
  if (classes.length > MAX_CLASSES[chosen]) throw tooManyClasses(chosen);
  return chosen;
}

function tooManyClasses(multiclass: Multiclass): MaxMarginError {
  const other = multiclass === 'ovo' ? `, or else set multiclass to ovr, which takes ${MAX_CLASSES.ovr}` : '';
  const cure = `If the target is a quantity, train a regressor${other}.`;
  return new MaxMarginError('too-large', `The target has more than ${MAX_CLASSES[multiclass]} classes. ${cure}`);
}

/** The summed weights of a decision function's negative and positive sides. */
export function sidesOf({ negative, positive }: Contest, totals: readonly number[]): [number, number] {
  if (negative !== undefined) return [totals[negative], totals[positive]];
  return [sumOf(totals, (total, number) => (number === positive ? 0 : total)), totals[positive]];
}
