// Checks of kernels and features that come from outside: from a file, or from another machine.
import {
  allFinite,
  finite,
  object,
  oneOf,
  positive,
  type Schema,
  share,
  text,
  texts,
  variant,
  where,
  whole,
} from '../core/schemas.ts';
import { isSparse, type Matrix, type NumberArray } from '../data/features.ts';
import { LIMITS } from '../data/limits.ts';

/** The most that a string kernel's `length` and a polynomial's `degree` may be. */
export const MAX_LENGTH = 64;
export const MAX_DEGREE = 1000;

export function isRising(array: NumberArray): boolean {
  return array.every((value, at) => at === 0 || value >= array[at - 1]);
}

function isWellFormed(x: Matrix): boolean {
  if (!isSparse(x)) return x.values.length === x.rows * x.columns;
  const { values, indices, offsets, rows } = x;
  if (offsets.length !== rows + 1 || offsets[0] !== 0 || !isRising(offsets)) return false;
  if (offsets[rows] !== values.length || indices.length !== values.length) return false;
  for (let row = 0; row < rows; row++) {
    for (let at = offsets[row], last = -1; at < offsets[row + 1]; last = indices[at++]) {
      if (indices[at] <= last || indices[at] >= x.columns) return false;
    }
  }
  return true;
}

export const integers = where((value) => value instanceof Int32Array);
export const width = whole(0, LIMITS.features);

const values = where((value) => ArrayBuffer.isView(value) && allFinite(value as NumberArray));
const dense = { values, rows: whole(0, 2 ** 31 - 1), columns: width };
const denseSchema = where(isWellFormed, object(dense));
export const sparseSchema = where(isWellFormed, object({ ...dense, indices: integers, offsets: integers }));

export const featuresSchema: Schema = (x, path) =>
  (Array.isArray(x) ? texts : 'offsets' in Object(x) ? sparseSchema : denseSchema)(x, path);

/** A custom kernel passes without its function. */
export const kernelSchema = variant('type', {
  linear: {},
  cosine: {},
  precomputed: {},
  rbf: { gamma: positive },
  laplacian: { gamma: positive },
  polynomial: { gamma: positive, coef0: finite, degree: whole(0, MAX_DEGREE) },
  sigmoid: { gamma: positive, coef0: finite },
  matern: { gamma: positive, smoothness: oneOf(0.5, 1.5, 2.5) },
  spectrum: { length: whole(1, MAX_LENGTH) },
  subsequence: { length: whole(1, MAX_LENGTH), decay: share },
  custom: { name: text },
});
