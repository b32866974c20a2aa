import { checkValue, numberOption } from '../core/options.ts';
import type { FeatureInput } from '../data/dataset.ts';
import { onCurve } from '../preprocess/feature-maps.ts';
import { BaseModel, type PredictOptions, type Reader } from './model.ts';
import type { RegressorData, Residuals } from './model-data.ts';

export interface Interval {
  low: number;
  prediction: number;
  high: number;
}

/** A model that predicts numbers. `Calibrated` tells whether it was trained with `probability: true`. */
export class Regressor<Calibrated extends boolean = boolean> extends BaseModel<RegressorData, number> {
  get calibrated(): Calibrated {
    return (this.data.residuals !== undefined) as Calibrated;
  }

  /**
   * For each row, a range that holds the target in the share `coverage` of rows like those in training.
   * @example model.intervals(houses, 0.8); // [{ low: 181000, prediction: 214000, high: 266000 }]
   */
  intervals(this: Regressor<true>, x: FeatureInput, coverage = 0.95): Interval[] {
    return this.answer(x, this.#toIntervals(coverage));
  }

  /**
   * The same as `intervals`, on all cores and without blocking the event loop.
   * @example await model.intervalsAsync(houses, 0.8, { signal });
   */
  async intervalsAsync(
    this: Regressor<true>,
    x: FeatureInput,
    coverage = 0.95,
    options?: PredictOptions,
  ): Promise<Interval[]> {
    return this.answerAsync(x, this.#toIntervals(coverage), options);
  }

  #toIntervals(coverage: number): Reader<Interval> {
    const intervalOf = intervalsAt(this.calibration(this.data.residuals, 'prediction intervals'), coverage);
    return (values) => Array.from(values, intervalOf);
  }

  fromDecisions(values: Float64Array): number[] {
    return Array.from(values);
  }
}

/** Gives a prediction the central range of residuals that has the given coverage among predictions of its size. */
export function intervalsAt({ quantiles, bands }: Residuals, coverage: number): (prediction: number) => Interval {
  checkValue(
    'The coverage',
    coverage,
    numberOption('between 0 and 1, such as 0.95', (share) => share > 0 && share < 1),
  );
  const [below, above] = [(1 - coverage) / 2, (1 + coverage) / 2].map((share) => {
    if (!bands) return { knots: [0, 1], values: [0, 1].map(() => quantileOf(quantiles, share)) };
    return { knots: bands.map(({ center }) => center), values: bands.map((band) => quantileOf(band.quantiles, share)) };
  });
  const [first, last] = [below.knots[0], below.knots[below.knots.length - 1]];
  return (prediction) => {
    const size = Math.min(last, Math.max(first, prediction));
    return { low: prediction + onCurve(below, size), prediction, high: prediction + onCurve(above, size) };
  };
}

function quantileOf(quantiles: Float64Array, share: number): number {
  const position = share * (quantiles.length - 1);
  const [low, high] = [quantiles[Math.floor(position)], quantiles[Math.ceil(position)]];
  return low + (high - low) * (position % 1);
}
