import { checkValue, numberOption } from '../core/options.ts';
import type { FeatureInput } from '../data/dataset.ts';
import { BaseModel } from './model.ts';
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
    const [below, above] = residualRange(this.calibration(this.data.residuals, 'prediction intervals'), coverage);
    return this.predict(x).map((prediction) => ({ low: prediction + below, prediction, high: prediction + above }));
  }

  fromDecisions(values: Float64Array): number[] {
    return Array.from(values);
  }
}

/** The central range of residuals that has the given coverage. */
export function residualRange({ quantiles }: Residuals, coverage: number): [below: number, above: number] {
  checkValue(
    'The coverage',
    coverage,
    numberOption('between 0 and 1, such as 0.95', (share) => share > 0 && share < 1),
  );
  const quantile = (share: number): number => {
    const position = share * (quantiles.length - 1);
    const [low, high] = [quantiles[Math.floor(position)], quantiles[Math.ceil(position)]];
    return low + (high - low) * (position % 1);
  };
  return [quantile((1 - coverage) / 2), quantile((1 + coverage) / 2)];
}
