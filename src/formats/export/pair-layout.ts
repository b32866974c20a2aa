// The way LIBSVM stores decision functions.
import type { SparseMatrix } from '../../data/features.ts';
import type { ModelData } from '../../model/model-data.ts';
import { contestsOf } from '../../model/voting.ts';

/** Decision = Σ coefficient × kernel − rho. For a pair of classes it is positive for the earlier one. */
export interface PairLayout {
  /**
   * For each class, its vectors by rising number, each with a coefficient for every other class.
   * Regression and one class have a single group, with one coefficient a vector.
   */
  groups: [vector: number, coefficients: Float64Array][][];
  rho: number[];
}

function termsOf({ offsets, indices, values }: SparseMatrix, f: number): [vector: number, value: number][] {
  return Array.from(indices.subarray(offsets[f], offsets[f + 1]), (vector, k) => [vector, values[offsets[f] + k]]);
}

export function pairLayout(data: ModelData, coefficients: SparseMatrix): PairLayout {
  const { bias } = data.functions;
  if (data.task !== 'classify') {
    return { groups: [termsOf(coefficients, 0).map(([v, value]) => [v, Float64Array.of(value)])], rho: [-bias[0]] };
  }
  const others = data.classes.length - 1;
  const groups = data.classes.map(() => new Map<number, Float64Array>());
  const put = (owner: number, rival: number, vector: number, value: number): void => {
    const row = groups[owner].get(vector) ?? new Float64Array(others);
    row[rival > owner ? rival - 1 : rival] = value;
    groups[owner].set(vector, row);
  };
  const rho = contestsOf(data.classes.length, 'ovo').map(({ negative: i = 0, positive: j }, pair) => {
    if (data.multiclass === 'ovr') {
      // The class with the largest function wins all its pairs, when each pair takes the difference of two.
      for (const [vector, value] of termsOf(coefficients, i)) put(i, j, vector, value);
      for (const [vector, value] of termsOf(coefficients, j)) put(j, i, vector, -value);
      return bias[j] - bias[i];
    }
    for (const [vector, value] of termsOf(coefficients, pair)) {
      if (value < 0) put(i, j, vector, -value);
      else put(j, i, vector, -value);
    }
    return bias[pair];
  });
  return { groups: groups.map((group) => [...group].sort(([a], [b]) => a - b)), rho };
}
