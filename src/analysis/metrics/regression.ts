import { Reservoir } from '../reservoir.ts';
import type { RegressionCurves, RegressionMetrics } from './types.ts';

const RESIDUALS_KEPT = 2000;

/** Regression metrics over a stream of rows, in constant memory. */
export class RegressionTally {
  private weight = 0;
  private squares = 0;
  private absolutes = 0;
  private mean = 0;
  /** Σ w (y − mean)², by West's update, which a large offset in y does not spoil. */
  private spread = 0;
  private readonly sample = new Reservoir(2, RESIDUALS_KEPT);

  add(actual: number, predicted: number, weight: number): void {
    const offset = actual - this.mean;
    this.weight += weight;
    this.mean += offset * (weight / this.weight);
    this.spread += weight * offset * (actual - this.mean);
    this.squares += weight * (actual - predicted) ** 2;
    this.absolutes += weight * Math.abs(actual - predicted);
    this.sample.add([actual, predicted]);
  }

  metrics(): RegressionMetrics {
    const mse = this.squares / this.weight;
    // A constant target is either predicted exactly, or no better than by its mean.
    const r2 = this.spread > 0 ? 1 - this.squares / this.spread : Number(mse === 0);
    const variance = this.spread / this.weight;
    const baseline = { mean: this.mean, mse: variance, rmse: Math.sqrt(variance), r2: 0 };
    return { mse, rmse: Math.sqrt(mse), mae: this.absolutes / this.weight, r2, baseline };
  }

  curves(): RegressionCurves {
    const predicted = this.sample.field(1);
    return { residuals: Array.from(this.sample.field(0), (actual, at) => ({ actual, predicted: predicted[at] })) };
  }
}
