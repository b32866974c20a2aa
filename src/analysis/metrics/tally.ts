import { invalidData, quote } from '../../data/messages.ts';
import type { Label, ModelTask } from '../../model/model-data.ts';
import { ClassificationTally } from './classification.ts';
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

/** Whether these are a one-class model's own labels: 1 inside and −1 outside. */
export function labelsInliers(y: Truth['y']): y is ArrayLike<Label> {
  return y !== undefined && y.length > 0 && Array.from(y).every((label) => Math.abs(Number(label)) === 1);
}

/** The metrics of any task, over a stream of batches. */
export class Tally {
  private readonly task: ModelTask;
  private readonly regression = new RegressionTally();
  /** One class loses it at the first row without a label of 1 or −1. */
  private classification?: ClassificationTally;
  private rows = 0;
  private weight = 0;
  private inside = 0;

  constructor(task: ModelTask, classes: readonly Label[] = [-1, 1]) {
    this.task = task;
    if (task !== 'regress') this.classification = new ClassificationTally(classes);
  }

  add(outputs: Outputs, { y, weights }: Truth): this {
    const { predicted } = outputs;
    if (predicted.length === 0) return this;
    if (this.task === 'one-class' && !labelsInliers(y)) this.classification = undefined;
    this.classification?.add(outputs, y ?? [], weights);
    for (let row = 0; row < predicted.length; row++, this.rows++) {
      const weight = weights ? weights[row] : 1;
      this.weight += weight;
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
    const tally = task === 'regress' ? regression : classification;
    const inliers = task === 'one-class' && { inliers: this.inside / this.weight };
    return {
      task,
      rows,
      ...inliers,
      ...tally?.metrics(),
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
