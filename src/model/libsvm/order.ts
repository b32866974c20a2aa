import { type SparseMatrix, selectRows } from '../../data/features.ts';
import type { ClassifierData, Label } from '../model-data.ts';
import { contestsOf } from '../voting.ts';

/**
 * The same one-against-one model with its classes in another order, which decides the signs and the tied votes.
 * It keeps the support vectors, and no weights.
 */
export function reorderClasses(data: ClassifierData, classes: readonly Label[]): ClassifierData {
  const { functions, sigmoids, classWeights, training } = data;
  const count = classes.length;
  const before = classes.map((label) => data.classes.indexOf(label));
  const pairs = contestsOf(count, 'ovo').map(({ negative = 0, positive }) => {
    const [i, j] = [before[negative], before[positive]].sort((a, b) => a - b);
    return { from: i * count - (i * (i + 1)) / 2 + j - i - 1, sign: j === before[positive] ? 1 : -1 };
  });
  const moved = <T>(items: ArrayLike<T>): T[] => pairs.map(({ from }) => items[from]);
  const signed = (values: Float64Array) => Float64Array.from(pairs, ({ from, sign }) => sign * values[from]);
  const support = functions.support as NonNullable<typeof functions.support>;
  const coefficients: SparseMatrix = selectRows(
    support.coefficients,
    pairs.map(({ from }) => from),
  );
  for (const [f, { sign }] of pairs.entries()) {
    for (let at = coefficients.offsets[f]; at < coefficients.offsets[f + 1]; at++) coefficients.values[at] *= sign;
  }
  return {
    ...data,
    classes,
    classWeights: classWeights && before.map((at) => classWeights[at]),
    functions: { kernel: functions.kernel, bias: signed(functions.bias), support: { ...support, coefficients } },
    sigmoids: sigmoids && { slopes: new Float64Array(moved(sigmoids.slopes)), offsets: signed(sigmoids.offsets) },
    training: { ...training, fits: training.fits && moved(training.fits) },
  };
}
