import { type Matrix, type SparseMatrix, sequence } from '../data/features.ts';
import type { DecisionFunctions } from './model-data.ts';

/** Decision functions as sums over numeric vectors. */
export interface Sums {
  vectors: Matrix;
  coefficients: SparseMatrix;
}

/** Where there are no support vectors, each row of weights stands as one, with the coefficient 1. */
export function sumsOf({ support, weights = new Float64Array(), bias: { length } }: DecisionFunctions): Sums {
  if (support) return support as Sums;
  const [indices, offsets] = [sequence(length), sequence(length + 1)];
  return {
    vectors: { values: weights, rows: length, columns: weights.length / length },
    coefficients: { values: new Float64Array(length).fill(1), indices, offsets, rows: length, columns: length },
  };
}
