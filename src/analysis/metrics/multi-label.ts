import { mean, share, sum, sumOf } from '../../core/statistics.ts';
import { labelsIn } from '../../data/label-lists.ts';
import { classFinder } from '../../data/labels.ts';
import type { Label } from '../../model/model-data.ts';
import type { MultiLabelEvaluation } from './types.ts';

interface Counts {
  label: Label;
  actual: number;
  predicted: number;
  both: number;
}

/** The metrics of lists of labels over a stream of rows, as scikit-learn defines them. */
export class MultiLabelTally {
  private readonly counts: Counts[];
  private readonly findKnown: (label: Label) => number;
  private readonly byLabel = new Map<Label, Counts>();
  private weight = 0;
  private exact = 0;

  constructor(labels: readonly Label[]) {
    this.counts = labels.map((label) => ({ label, actual: 0, predicted: 0, both: 0 }));
    this.findKnown = classFinder(labels);
  }

  /** `truth` is a list as a dataset holds it. */
  add(truth: string, labels: Label[], weight: number): void {
    const [actual, predicted] = [labelsIn(truth), labels].map(
      (list) => new Set(list.map((label) => this.countsOf(label))),
    );
    let both = 0;
    for (const counts of actual) counts.actual += weight;
    for (const counts of predicted) {
      counts.predicted += weight;
      if (!actual.has(counts)) continue;
      counts.both += weight;
      both++;
    }
    this.weight += weight;
    if (both === actual.size && both === predicted.size) this.exact += weight;
  }

  metrics(): Omit<MultiLabelEvaluation, 'task' | 'rows'> {
    const { counts } = this;
    const [actual, predicted, both] = (['actual', 'predicted', 'both'] as const).map((key) =>
      sumOf(counts, (own) => own[key]),
    );
    const perLabel = counts.map((own) => ({ label: own.label, support: own.actual, ...scoresOf(own) }));
    return {
      ...scoresOf({ actual, predicted, both }),
      macroF1: mean(perLabel.filter((_, k) => counts[k].actual + counts[k].predicted > 0).map(({ f1 }) => f1)) || 0,
      accuracy: share(this.exact, this.weight),
      perLabel,
      baseline: this.baseline(actual),
    };
  }

  /** A label is worth giving to every row if that raises the F1 of the commoner ones. */
  private baseline(actual: number): MultiLabelEvaluation['baseline'] {
    const commonest = this.counts.toSorted((a, b) => b.actual - a.actual);
    const f1Of = (count: number): number =>
      share(2 * sum(commonest.slice(0, count).map((own) => own.actual)), actual + count * this.weight);
    let count = 1;
    while (count < commonest.length && f1Of(count + 1) > f1Of(count)) count++;
    return { labels: commonest.slice(0, count).map(({ label }) => label), f1: f1Of(count) };
  }

  private countsOf(label: Label): Counts {
    let counts = this.byLabel.get(label) ?? this.counts[this.findKnown(label)];
    if (!counts) {
      counts = { label, actual: 0, predicted: 0, both: 0 };
      this.counts.push(counts);
    }
    this.byLabel.set(label, counts);
    return counts;
  }
}

function scoresOf({ actual, predicted, both }: Omit<Counts, 'label'>): Record<'precision' | 'recall' | 'f1', number> {
  return { precision: share(both, predicted), recall: share(both, actual), f1: share(2 * both, actual + predicted) };
}
