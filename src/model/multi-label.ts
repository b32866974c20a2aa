import type { FeatureInput } from '../data/dataset.ts';
import { BaseModel, type PredictOptions, type Reader, toRows } from './model.ts';
import type { Label, MultiLabelData, Sigmoids } from './model-data.ts';
import { logistic } from './voting.ts';

/** A model that predicts a list of labels for each row, which may be empty. */
export class MultiLabelModel<L extends Label = Label, Calibrated extends boolean = boolean> extends BaseModel<
  MultiLabelData<L>,
  L[]
> {
  /** All the labels, sorted. */
  get labels(): readonly L[] {
    return this.data.labels;
  }

  get calibrated(): Calibrated {
    return (this.data.sigmoids !== undefined) as Calibrated;
  }

  /**
   * For each row, the probability that it has each label, in the order of `labels`. They need not add up to 1.
   * @example model.probabilities(['late and rude']); // [[0.91, 0.02, 0.77]]
   */
  probabilities(this: MultiLabelModel<L, true>, x: FeatureInput): number[][] {
    return this.answer(x, this.#toProbabilities());
  }

  /**
   * The same as `probabilities`, on all cores and without blocking the event loop.
   * @example await model.probabilitiesAsync(texts, { signal });
   */
  async probabilitiesAsync(
    this: MultiLabelModel<L, true>,
    x: FeatureInput,
    options?: PredictOptions,
  ): Promise<number[][]> {
    return this.answerAsync(x, this.#toProbabilities(), options);
  }

  #toProbabilities(): Reader<number[]> {
    const sigmoids = this.calibration(this.data.sigmoids, 'probabilities');
    return (values) => toRows(labelProbabilities(sigmoids, values), this.labels.length);
  }

  fromDecisions(values: Float64Array): L[][] {
    return chooseLabels(this.data, values);
  }
}

export function labelProbabilities({ slopes, offsets }: Sigmoids, values: Float64Array): Float64Array {
  return values.map((value, at) => logistic(slopes[at % slopes.length] * value + offsets[at % slopes.length]));
}

export function chooseLabels<L extends Label>(
  { labels, threshold }: Pick<MultiLabelData<L>, 'labels' | 'threshold'>,
  values: Float64Array,
): L[][] {
  return toRows(values, labels.length).map((row) => labels.filter((_, f) => row[f] >= (threshold?.cutoffs[f] ?? 0)));
}
