// Chooses where a decision function's values are cut, on the rows that its folds held out.
import { MaxMarginError } from '../core/errors.ts';
import { sumOf } from '../core/statistics.ts';
import { count, percent, some } from '../core/wording.ts';
import { quote } from '../data/messages.ts';
import type { ClassifierData, Label, MultiLabelData, Sigmoids, Threshold, ThresholdRule } from '../model/model-data.ts';
import { FOLDS } from './calibration-folds.ts';
import { hasEnoughRows } from './class-calibration.ts';
import type { HeldOut } from './sigmoid.ts';

/** What the held-out rows give when those from `cutoff` up are called positive. */
interface Cut {
  cutoff: number;
  recall: number;
  precision: number;
}

function describeRule(rule: ThresholdRule): string {
  if (typeof rule === 'object') return Object.entries(rule)[0].join(' ');
  return rule === 'f1' ? 'best F1' : `probability ${rule}`;
}

/** The threshold of a classifier of two classes, and what it gave on the held-out rows. */
export function classThreshold(
  data: ClassifierData,
  rule: ThresholdRule,
  held: HeldOut,
  onNote: (note: string) => void,
): Threshold {
  // Decision values are positive for the later class.
  const side = data.positive === data.classes[0] ? -1 : 1;
  const threshold = (cutoff: number): Threshold => ({ rule: describeRule(rule), cutoffs: Float64Array.of(cutoff) });
  if (typeof rule === 'number') return threshold(cutoffAt(side > 0 ? rule : 1 - rule, data.sigmoids as Sigmoids, 0));
  const name = quote(data.positive);
  if (!hasEnoughRows(held)) {
    throw new MaxMarginError(
      'infeasible',
      `A threshold needs ${FOLDS} rows or more of each class. Add rows, or leave it out.`,
    );
  }
  const cuts = cutsOf(held, side);
  const cut = bestCut(cuts, rule);
  if (!cut) {
    const reached = `The most is ${percent(mostPrecise(cuts).precision)}`;
    const cure = 'Ask for less, or tune the model.';
    throw new MaxMarginError(
      'infeasible',
      `No threshold gives ${name} a ${describeRule(rule)} on held-out rows. ${reached}. ${cure}`,
    );
  }
  onNote(
    `On held-out rows, the threshold gives ${name} a recall of ${percent(cut.recall)} and a precision of ${percent(cut.precision)}.`,
  );
  return threshold(side * cut.cutoff);
}

/** A cutoff for each label. One label that cannot meet the rule should not cost the model, so that is a warning. */
export function labelThreshold(
  data: MultiLabelData,
  rule: ThresholdRule,
  heldOut: HeldOut[],
  warn: (warning: string) => void,
): Threshold {
  const [rare, short]: Label[][] = [[], []];
  const cutoffs = Float64Array.from(heldOut, (held, f) => {
    if (typeof rule === 'number') return cutoffAt(rule, data.sigmoids as Sigmoids, f);
    if (!hasEnoughRows(held)) {
      rare.push(data.labels[f]);
      return 0;
    }
    const cuts = cutsOf(held, 1);
    const cut = bestCut(cuts, rule);
    if (!cut) short.push(data.labels[f]);
    return (cut ?? mostPrecise(cuts)).cutoff;
  });
  const named = (labels: Label[]): string => `${count(labels.length, 'label')} (${some(labels.map(quote), 4)})`;
  if (rare.length > 0)
    warn(`The threshold was not applied to ${named(rare)}, with under ${FOLDS} rows on one side. Add rows.`);
  if (short.length > 0)
    warn(
      `No threshold gives ${named(short)} a ${describeRule(rule)}, so the most precise one was taken. Ask for less.`,
    );
  return { rule: describeRule(rule), cutoffs };
}

function cutoffAt(probability: number, { slopes, offsets }: Sigmoids, f: number): number {
  return (Math.log(probability / (1 - probability)) - offsets[f]) / slopes[f];
}

/** Every way to cut the values times `side`, from the highest cutoff down. Each lies midway between two values. */
function cutsOf({ values, targets, weights }: HeldOut, side: number): Cut[] {
  const order = [...values.keys()].sort((a, b) => side * (values[b] - values[a]));
  const positives = sumOf(order, (row) => (targets[row] === side ? weights[row] : 0));
  const cuts: Cut[] = [];
  let [hits, called] = [0, 0];
  for (const [at, row] of order.entries()) {
    called += weights[row];
    if (targets[row] === side) hits += weights[row];
    const [value, next] = [
      side * values[row],
      at + 1 < order.length ? side * values[order[at + 1]] : side * values[row] - 1,
    ];
    if (next < value) cuts.push({ cutoff: (value + next) / 2, recall: hits / positives, precision: hits / called });
  }
  return cuts;
}

function highest(cuts: Cut[], merit: (cut: Cut) => number): Cut | undefined {
  return cuts.reduce<Cut | undefined>((best, cut) => (best && merit(best) >= merit(cut) ? best : cut), undefined);
}

function mostPrecise(cuts: Cut[]): Cut {
  return highest(cuts.toReversed(), ({ precision }) => precision) as Cut;
}

/** Of the cuts that meet the rule, the best in the other measure. */
function bestCut(cuts: Cut[], rule: Exclude<ThresholdRule, number>): Cut | undefined {
  if (rule === 'f1') return highest(cuts, ({ recall, precision }) => (recall * precision) / (recall + precision) || 0);
  if ('recall' in rule)
    return highest(
      cuts.filter(({ recall }) => recall >= rule.recall),
      ({ precision }) => precision,
    );
  return highest(
    cuts.filter(({ precision }) => precision >= rule.precision),
    ({ recall }) => recall,
  );
}
