import type { FeatureInput } from '../data/dataset.ts';
import { BaseModel, type PredictOptions, type Reader } from './model.ts';
import type { OneClassData } from './model-data.ts';

/** A model that predicts 1 for a row inside the training data's region or on its boundary, and −1 outside. */
export class OneClassModel<Calibrated extends boolean = boolean> extends BaseModel<OneClassData, 1 | -1> {
  get calibrated(): Calibrated {
    return (this.data.marks !== undefined) as Calibrated;
  }

  /**
   * How normal each row is, from 0 to 1. The boundary is at 0.5, and on each side the score is the row's rank
   * among the held-out training rows of that side.
   * @example model.scores([[0.1, 0.2], [9, 9]]); // [0.81, 0.002]
   */
  scores(this: OneClassModel<true>, x: FeatureInput): number[] {
    return this.answer(x, this.#toScores());
  }

  /**
   * The same as `scores`, on all cores and without blocking the event loop.
   * @example await model.scoresAsync(rows, { signal });
   */
  async scoresAsync(this: OneClassModel<true>, x: FeatureInput, options?: PredictOptions): Promise<number[]> {
    return this.answerAsync(x, this.#toScores(), options);
  }

  #toScores(): Reader<number> {
    const marks = this.calibration(this.data.marks, 'scores');
    return (values) => Array.from(values, (value) => inlierScore(marks, value));
  }

  fromDecisions(values: Float64Array): (1 | -1)[] {
    return Array.from(values, (value) => (value >= 0 ? 1 : -1));
  }
}

/** Straight lines from the boundary through the five marks of the value's side, then a tail that nears 0 or 1. */
export function inlierScore(marks: Float64Array, value: number): number {
  if (value === 0) return 0.5;
  const side = Math.sign(value);
  const distance = Math.abs(value);
  let [inner, innerScore] = [0, 0];
  for (let k = 0; k < 5; k++) {
    const [outer, outerScore] = [Math.abs(marks[side > 0 ? 5 + k : 4 - k]), 0.05 + 0.1 * k];
    if (distance <= outer) {
      return 0.5 + side * (innerScore + ((outerScore - innerScore) * (distance - inner)) / (outer - inner));
    }
    [inner, innerScore] = [outer, outerScore];
  }
  return 0.5 + side * (0.5 - (0.05 * inner) / distance);
}
