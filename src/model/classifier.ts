import type { FeatureInput } from '../data/dataset.ts';
import { BaseModel, type PredictOptions, type Reader, toRows } from './model.ts';
import type { ClassifierData, Label } from './model-data.ts';
import { chooseClasses, classProbabilities } from './voting.ts';

/** A model that predicts labels of type `L`. `Calibrated` tells whether it was trained with `probability: true`. */
export class Classifier<L extends Label = Label, Calibrated extends boolean = boolean> extends BaseModel<
  ClassifierData<L>,
  L
> {
  /** The labels, sorted. With two, a decision value ≥ 0 means the later one. */
  get classes(): readonly L[] {
    return this.data.classes;
  }

  /** The class that precision, recall, F1 and the curves are about. With more than two, only if one was named. */
  get positive(): L | undefined {
    return this.data.positive ?? (this.classes.length === 2 ? this.classes[1] : undefined);
  }

  get calibrated(): Calibrated {
    return (this.data.sigmoids !== undefined) as Calibrated;
  }

  /**
   * For each row, the probability of each class, in the order of `classes`. `predict` gives the most
   * probable, or with class weights the class with the largest weight × probability.
   * @example model.probabilities([[0.2, 1.5]]); // [[0.08, 0.92]]
   */
  probabilities(this: Classifier<L, true>, x: FeatureInput): number[][] {
    return this.answer(x, this.#toProbabilities());
  }

  /**
   * The same as `probabilities`, on all cores and without blocking the event loop.
   * @example await model.probabilitiesAsync(rows, { signal });
   */
  async probabilitiesAsync(this: Classifier<L, true>, x: FeatureInput, options?: PredictOptions): Promise<number[][]> {
    return this.answerAsync(x, this.#toProbabilities(), options);
  }

  #toProbabilities(): Reader<number[]> {
    this.calibration(this.data.sigmoids, 'probabilities');
    return (values) => toRows(classProbabilities(this.data, values), this.classes.length);
  }

  fromDecisions(values: Float64Array): L[] {
    const { classes } = this.data;
    const chosen = chooseClasses(this.data, values);
    const labels = new Array<L>(chosen.length);
    for (let row = 0; row < chosen.length; row++) labels[row] = classes[chosen[row]];
    return labels;
  }
}
