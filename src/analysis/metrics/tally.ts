import { invalidData, quote } from '../../data/messages.ts';
import type { Label, ModelTask } from '../../model/model-data.ts';
import { ANOMALY_LABELS, type AnomalyLabels, sidesBy, UNKNOWN_LABELS } from './anomaly-labels.ts';
import { ClassificationTally } from './classification.ts';
import type { Classes } from './confusion.ts';
import { MultiLabelTally } from './multi-label.ts';
import type { Outputs } from './outputs.ts';
import { RegressionTally } from './regression.ts';
import type { Evaluation, Metric } from './types.ts';

/** What some rows should give. One class needs no labels. */
export interface Truth {
  y?: ArrayLike<Label>;
  weights?: ArrayLike<number>;
}

export function truthOf({ y, weights }: Truth, rows: Int32Array): Truth {
  return { y: y && Array.from(rows, (row) => y[row]), weights: weights && Array.from(rows, (row) => weights[row]) };
}

/** What the scores are of. A model's data is one. */
export type Scored =
  | ({ task: 'classify' } & Classes)
  | { task: 'multi-label'; labels: readonly Label[] }
  | { task: 'regress' | 'one-class' };

/** The metrics of any task, over a stream of batches. */
export class Tally {
  private readonly task: ModelTask;
  private readonly regression = new RegressionTally();
  private readonly classification?: ClassificationTally;
  private readonly lists?: MultiLabelTally;
  /** One class has a tally for each way to label its rows, until a row rules that way out. */
  private readonly anomalies = new Map<AnomalyLabels, ClassificationTally>();
  private isLabelled = false;
  private rows = 0;
  private weight = 0;
  private inside = 0;

  constructor(scored: Scored) {
    this.task = scored.task;
    if (scored.task === 'classify') this.classification = new ClassificationTally(scored);
    if (scored.task === 'multi-label') this.lists = new MultiLabelTally(scored.labels);
    for (const labels of scored.task === 'one-class' ? ANOMALY_LABELS : []) {
      this.anomalies.set(labels, new ClassificationTally({ classes: [-1, 1], positive: labels.positive }));
    }
  }

  /** How a one-class model's labels were read, where that is not plain. */
  get notes(): string[] {
    if (this.task !== 'one-class' || !this.isLabelled) return [];
    const [{ note } = { note: UNKNOWN_LABELS }] = this.anomalies.keys();
    return note ? [note] : [];
  }

  add(outputs: Outputs, { y, weights }: Truth): this {
    const { predicted } = outputs;
    if (predicted.length === 0) return this;
    this.isLabelled ||= y !== undefined;
    this.classification?.add(outputs, y ?? [], weights);
    for (const [labels, tally] of this.anomalies) {
      const sides = sidesBy(labels, y);
      if (sides) tally.add(outputs, sides, weights);
      else this.anomalies.delete(labels);
    }
    for (let row = 0; row < predicted.length; row++, this.rows++) {
      const weight = weights ? weights[row] : 1;
      this.weight += weight;
      this.lists?.add(String(y?.[row]), outputs.lists?.[row] ?? [], weight);
      if (this.task === 'one-class') this.inside += weight * predicted[row];
      if (this.task === 'regress' && weight > 0) this.regression.add(this.target(y?.[row]), predicted[row], weight);
    }
    return this;
  }

  get isEmpty(): boolean {
    return this.weight === 0;
  }

  result(withCurves = false): Evaluation {
    const { task, rows, classification, regression } = this;
    if (this.isEmpty) throw invalidData('There are no rows to score, or none has any weight.');
    const tally = task === 'regress' ? regression : (classification ?? [...this.anomalies.values()].at(0));
    const inliers = task === 'one-class' && { inliers: this.inside / this.weight };
    return {
      task,
      rows,
      ...inliers,
      ...(tally ?? this.lists)?.metrics(),
      ...(withCurves && tally && { curves: tally.curves() }),
    } as Evaluation;
  }

  private target(label: Label | undefined): number {
    const value = Number(label);
    if (Number.isFinite(value)) return value;
    throw invalidData(`Row ${this.rows + 1} has the target ${quote(label)}, but a regression's must be a number.`);
  }
}

/** NaN when the rows leave the metric undefined. */
export function scoreOf(evaluation: Evaluation, metric: Metric | 'inliers'): number {
  return (evaluation as Partial<Record<typeof metric, number>>)[metric] ?? Number.NaN;
}
