// What labels mean: which are spellings of one class, and which class is the positive one.
import { invalidOption, option } from '../core/options.ts';
import { count, some } from '../core/wording.ts';
import { foldCase, truthOfCell } from './cells.ts';
import { type Dataset, type Label, toDataset } from './dataset.ts';
import { quote } from './messages.ts';

/** The earlier class is the positive one if it has less than this share of the rows. */
const RARE = 0.4;

export const LABEL_OPTION = option('a label', (value) => /string|number|boolean/.test(typeof value));

export function compareLabels(a: Label, b: Label): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Finds the class that a label stands for, or −1. Files and flags spell one class as 1, "1.0", "+1" or "TRUE". */
export function classFinder(classes: readonly Label[]): (label: Label) => number {
  const truths = classes.map(truthOfCell);
  const areTruths = classes.length === 2 && truths.includes(true) && truths.includes(false);
  const keyOf = (label: Label): unknown => {
    const text = String(label);
    const number = text.trim() === '' || text.length > 15 ? NaN : Number(text);
    return (areTruths ? truthOfCell(label) : undefined) ?? (Number.isNaN(number) ? foldCase(text) : number);
  };
  const exact = new Map(classes.map((label, at) => [String(label), at]));
  const loose = new Map(classes.map((label, at) => [keyOf(label), at]));
  return (label) => exact.get(String(label)) ?? loose.get(keyOf(label)) ?? -1;
}

/** The weight of each label, or undefined if there are more than `most` labels. */
function labelTotals({ y, weights }: Dataset, most: number): Map<Label, number> | undefined {
  const totals = new Map<Label, number>();
  for (let row = 0; row < y.length && totals.size <= most; row++) {
    totals.set(y[row], (totals.get(y[row]) ?? 0) + (weights ? weights[row] : 1));
  }
  return totals.size <= most ? totals : undefined;
}

/** Gives labels that differ only in letter case their commonest spelling, with a note. */
export function mergeSpellings(dataset: Dataset): Dataset {
  const totals = typeof dataset.y[0] === 'string' && (labelTotals(dataset, 100_000) as Map<string, number>);
  if (!totals) return dataset;
  const commonest = new Map<string, string>();
  const merged = new Map<Label, string>();
  for (const [label] of [...totals].sort((a, b) => b[1] - a[1] || compareLabels(a[0], b[0]))) {
    const usual = commonest.get(foldCase(label));
    if (usual === undefined) commonest.set(foldCase(label), label);
    else merged.set(label, usual);
  }
  if (merged.size === 0) return dataset;
  const changes = Array.from(merged, ([label, usual]) => `${quote(label)} as ${quote(usual)}`);
  const note = `Read ${count(merged.size, 'label')} as another spelling of a class: ${some(changes, 4)}.`;
  const y = Array.from(dataset.y, (label) => merged.get(label) ?? label);
  return toDataset({ ...dataset, y, notes: [...(dataset.notes ?? []), note] });
}

/** The class that the user means by a label given as `positive`. */
export function namedPositive(classes: readonly Label[], label: Label): Label {
  const found = classes[classFinder(classes)(label)];
  if (found !== undefined) return found;
  throw invalidOption(`positive must be one of the classes (${some(classes.map(quote))}), not ${quote(label)}.`);
}

/** Of two sorted classes with these weights: 1, true or yes; or else the later one, unless the earlier is rare. */
export function defaultPositive(classes: readonly Label[], totals: readonly number[]): Label | undefined {
  if (classes.length !== 2) return undefined;
  const truths = classes.map((label) => (Number(label) === -1 ? false : truthOfCell(label)));
  if (truths.includes(true) && truths.includes(false)) return classes[truths.indexOf(true)];
  return classes[totals[0] < RARE * (totals[0] + totals[1]) ? 0 : 1];
}

/** The default positive class of data that has two classes. */
export function positiveOf(dataset: Dataset): Label | undefined {
  const totals = [...(labelTotals(mergeSpellings(dataset), 100) ?? [])].filter(([, total]) => total > 0);
  totals.sort(([a], [b]) => compareLabels(a, b));
  return defaultPositive(
    totals.map(([label]) => label),
    totals.map(([, total]) => total),
  );
}
