// Checks of kernels and features that come from outside: from a file, or from another machine.
import * as v from 'valibot';
import { allFinite, finite, positive, share, whole } from '../core/schemas.ts';
import { type Features, isSparse, type Matrix, type NumberArray } from '../data/features.ts';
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

const ofType = <const Type extends string, Entries extends v.ObjectEntries>(types: Type[], entries: Entries) =>
  v.object({ type: v.picklist(types), ...entries });

export const integers = v.custom<Int32Array>((array) => array instanceof Int32Array);
export const width = whole(0, LIMITS.features);

const values = v.custom<NumberArray>((array) => ArrayBuffer.isView(array) && allFinite(array as NumberArray));
const dense = v.object({ values, rows: whole(0, 2 ** 31 - 1), columns: width, offsets: v.optional(v.never()) });

export const sparseSchema = v.pipe(
  v.object({ ...dense.entries, indices: integers, offsets: integers }),
  v.check((x) => isWellFormed(x)),
);

export const featuresSchema: v.GenericSchema<Features> = v.union([
  v.array(v.string()),
  sparseSchema,
  v.pipe(
    dense,
    v.check((x) => isWellFormed(x)),
  ),
]);

/** A custom kernel passes without its function. */
export const kernelSchema = v.variant('type', [
  ofType(['linear', 'cosine', 'precomputed'], {}),
  ofType(['rbf', 'laplacian'], { gamma: positive }),
  ofType(['polynomial'], { gamma: positive, coef0: finite, degree: whole(0, MAX_DEGREE) }),
  ofType(['sigmoid'], { gamma: positive, coef0: finite }),
  ofType(['matern'], { gamma: positive, smoothness: v.picklist([0.5, 1.5, 2.5]) }),
  ofType(['spectrum'], { length: whole(1, MAX_LENGTH) }),
  ofType(['subsequence'], { length: whole(1, MAX_LENGTH), decay: share }),
  ofType(['custom'], { name: v.string() }),
]);
