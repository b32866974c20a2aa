import { MaxMarginError } from '../core/errors.ts';
import { sum, sumOf } from '../core/statistics.ts';
import { foldCase } from '../data/cells.ts';
import { labelsIn } from '../data/label-lists.ts';
import { compareLabels } from '../data/labels.ts';
import { invalidData } from '../data/messages.ts';
import type { Label } from '../model/model-data.ts';
import type { Fit } from '../solvers/job.ts';
import { MAX_CLASSES } from './classes.ts';
import type { Settings } from './settings.ts';

/** To the solvers, each distinct list of labels is a class, and a label's function is positive for the lists that have it. */
export interface LabelSets {
  /** Sorted. A label that only rows of weight 0 have is none. */
  labels: Label[];
  /** For each label, the numbers of the lists that have it. */
  lists: number[][];
  /** For each list, the summed weights of its rows. */
  totals: number[];
}

/** Numbers the rows' lists. Labels that differ only in letter case are one, under the commonest spelling. */
export function numberLists(
  texts: ArrayLike<Label>,
  weights: Float64Array | undefined,
): LabelSets & { y: Float64Array } {
  const numbers = new Map<string, number>();
  const totals: number[] = [];
  const y = Float64Array.from(texts, (text, row) => {
    const number = numbers.get(text as string) ?? totals.push(0) - 1;
    numbers.set(text as string, number);
    totals[number] += weights ? weights[row] : 1;
    return number;
  });
  const found = new Map<string, { spellings: Map<Label, number>; lists: Set<number> }>();
  for (const [text, number] of numbers) {
    for (const label of labelsIn(text)) {
      const key = foldCase(String(label));
      const entry = found.get(key) ?? { spellings: new Map(), lists: new Set() };
      entry.spellings.set(label, (entry.spellings.get(label) ?? 0) + totals[number]);
      found.set(key, entry);
      entry.lists.add(number);
    }
  }
  const sorted = [...found.values()]
    .filter(({ spellings }) => sum(spellings.values()) > 0)
    .map(({ spellings, lists }) => ({ label: [...spellings].sort((a, b) => b[1] - a[1])[0][0], lists: [...lists] }))
    .sort((a, b) => compareLabels(a.label, b.label));
  if (sorted.length === 0) throw invalidData('No row has a label. Write each list as a|b or as a JSON array.');
  if (sorted.length > MAX_CLASSES.ovr) {
    throw new MaxMarginError(
      'too-large',
      `The target has more than ${MAX_CLASSES.ovr} labels. Leave out the rare ones.`,
    );
  }
  return { y, totals, labels: sorted.map(({ label }) => label), lists: sorted.map(({ lists }) => lists) };
}

/** A fit for each label. */
export function labelFits({ lists, totals }: LabelSets, { formulation, classWeights }: Settings): Fit[] {
  const all = sum(totals);
  return lists.map((positive) => {
    const own = sumOf(positive, (list) => totals[list]);
    if (!classWeights || own >= all) return { formulation, positive };
    const balanced = totals.map(() => all / (2 * (all - own)));
    for (const list of positive) balanced[list] = all / (2 * own);
    return { formulation, positive, classWeights: balanced };
  });
}
