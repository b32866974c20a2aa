import { general } from './printf.ts';

/** The scores that LIBSVM prints, over predictions that may come in batches. */
export class Scores {
  private count = 0;
  private right = 0;
  private squaredErrors = 0;
  // Running means and sums of products about them, which keep their digits under a large offset.
  private readonly mean = { predicted: 0, target: 0 };
  private readonly spread = { predicted: 0, target: 0, joint: 0 };

  add(predictions: ArrayLike<number>, targets: ArrayLike<number>): this {
    const { mean, spread } = this;
    for (let row = 0; row < targets.length; row++) {
      const [predicted, target] = [predictions[row], targets[row]];
      const [dp, dt] = [predicted - mean.predicted, target - mean.target];
      this.count++;
      this.right += Number(predicted === target);
      this.squaredErrors += (predicted - target) ** 2;
      mean.predicted += dp / this.count;
      mean.target += dt / this.count;
      spread.predicted += dp * (predicted - mean.predicted);
      spread.target += dt * (target - mean.target);
      spread.joint += dp * (target - mean.target);
    }
    return this;
  }

  get accuracy(): string {
    return `Accuracy = ${general((100 * this.right) / this.count)}%`;
  }

  get tally(): string {
    return `(${this.right}/${this.count})`;
  }

  get regression(): string[] {
    const { predicted, target, joint } = this.spread;
    return [
      `Mean squared error = ${general(this.squaredErrors / this.count)}`,
      `Squared correlation coefficient = ${general((joint / predicted) * (joint / target))}`,
    ];
  }
}

export function describeLaplace(scale: number): string {
  const model = 'Prob. model for test data: target value = predicted value + z,';
  return `${model}\nz: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=${general(scale)}`;
}
