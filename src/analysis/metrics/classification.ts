import { mean, sum } from '../../core/statistics.ts';
import { classFinder } from '../../data/labels.ts';
import { invalidData, quote } from '../../data/messages.ts';
import type { Label } from '../../model/model-data.ts';
import { Reservoir } from '../reservoir.ts';
import { type Classes, confusionMetrics } from './confusion.ts';
import type { Outputs } from './outputs.ts';
import { type Ranking, rank } from './ranking.ts';
import type { CalibrationBin, ClassificationCurves, ClassificationMetrics } from './types.ts';

/** Ranking needs every row's scores at once. Past this many numbers it uses a uniform sample of the rows. */
const SCORES_KEPT = 2 ** 23;
const MAX_UNKNOWN_LABELS = 1000;
const BINS = 10;

/** Classification metrics over a stream of batches, in bounded memory. */
export class ClassificationTally {
  private readonly classes: Label[];
  /** How many of the classes the model knows. They come first. */
  private readonly known: number;
  /** The position of the positive class, or −1. */
  private readonly positive: number;
  private readonly classWeights: Classes['classWeights'];
  private readonly findKnown: (label: Label) => number;
  private readonly positions = new Map<Label, number>();
  private readonly confusion: number[][];
  /** A record is a row's class, its weight, and its score for each known class. */
  private readonly sample: Reservoir;
  private readonly bins = Array.from({ length: BINS }, () => ({ predicted: 0, observed: 0, weight: 0 }));
  private logLoss?: number;
  private rankings?: (Ranking & { label: Label })[];

  constructor({ classes, positive = classes.length === 2 ? classes[1] : undefined, classWeights }: Classes) {
    this.positive = positive === undefined ? -1 : classes.indexOf(positive);
    this.classWeights = classWeights;
    this.findKnown = classFinder(classes);
    this.classes = [...classes];
    this.known = classes.length;
    this.confusion = classes.map(() => classes.map(() => 0));
    this.sample = new Reservoir(this.known + 2, Math.floor(SCORES_KEPT / (this.known + 2)));
  }

  /** The outputs may come from a model that lacks some of the classes, as a fold's can. */
  add({ classes, predicted, scores, calibrated }: Outputs, y: ArrayLike<Label>, weights?: ArrayLike<number>): void {
    const positions = classes.map((label) => this.positionOf(label));
    const record = new Float64Array(this.known + 2).fill(calibrated ? 0 : -Number.MAX_VALUE);
    const ownScores = record.subarray(2);
    this.rankings = undefined;
    for (let row = 0; row < predicted.length; row++) {
      const weight = weights ? weights[row] : 1;
      if (weight === 0) continue;
      const actual = this.positionOf(y[row]);
      this.confusion[actual][positions[predicted[row]]] += weight;
      if (!scores) continue;
      record[0] = actual;
      record[1] = weight;
      for (let k = 0; k < classes.length; k++) ownScores[positions[k]] = scores[row * classes.length + k];
      this.sample.add(record);
      if (calibrated) this.addProbabilities(ownScores, actual, positions[predicted[row]], weight);
    }
  }

  metrics(): ClassificationMetrics {
    const metrics = confusionMetrics(
      { classes: this.classes, positive: this.classes[this.positive], classWeights: this.classWeights },
      this.confusion.map((row) => [...row]),
    );
    const rankings = this.rank();
    return {
      ...metrics,
      ...(rankings.length > 0 && {
        rocAuc: mean(rankings.map(({ area }) => area)),
        averagePrecision: mean(rankings.map(({ averagePrecision }) => averagePrecision)),
      }),
      ...(this.logLoss !== undefined && { logLoss: this.logLoss / sum(this.confusion.map(sum)) }),
    };
  }

  curves(): ClassificationCurves {
    const roc = this.rank().map(({ label, area, points }) => ({ label, area, points }));
    if (this.logLoss === undefined) return { roc };
    const calibration: CalibrationBin[] = this.bins
      .filter(({ weight }) => weight > 0)
      .map(({ predicted, observed, weight }) => ({
        predicted: predicted / weight,
        observed: observed / weight,
        weight,
      }));
    return { roc, calibration };
  }

  private addProbabilities(probabilities: Float64Array, actual: number, predicted: number, weight: number): void {
    this.logLoss = (this.logLoss ?? 0) - weight * Math.log(Math.max(probabilities[actual] ?? 0, Number.EPSILON));
    const watched = this.positive < 0 ? predicted : this.positive;
    const bin = this.bins[Math.min(BINS - 1, Math.floor(probabilities[watched] * BINS))];
    bin.predicted += weight * probabilities[watched];
    bin.observed += actual === watched ? weight : 0;
    bin.weight += weight;
  }

  private rank(): (Ranking & { label: Label })[] {
    if (this.sample.isEmpty) return [];
    const [actual, weights] = [this.sample.field(0), this.sample.field(1)];
    this.rankings ??= this.classes.slice(0, this.known).flatMap((label, k) => {
      const ranking = (this.positive < 0 || k === this.positive) && rank(this.sample.field(2 + k), actual, weights, k);
      return ranking ? [{ label, ...ranking }] : [];
    });
    return this.rankings;
  }

  private positionOf(label: Label): number {
    let position = this.positions.get(label);
    if (position === undefined) {
      position = this.findKnown(label);
      if (position < 0) position = this.addClass(label);
      this.positions.set(label, position);
    }
    return position;
  }

  private addClass(label: Label): number {
    if (this.classes.length >= this.known + MAX_UNKNOWN_LABELS) {
      throw invalidData(
        `The rows have over ${MAX_UNKNOWN_LABELS} labels that the model does not know, such as ${quote(label)}. ` +
          'Check that the target is the column that it was trained on.',
      );
    }
    for (const row of this.confusion) row.push(0);
    this.classes.push(label);
    this.confusion.push(this.classes.map(() => 0));
    return this.classes.length - 1;
  }
}
