// The GPU has no float64, so it adds up a product in pairs of integers. Such sums lose nothing, and do not depend on the
// order of their terms.

/** The second integer counts in this fraction of the first. */
export const FRACTION = 2 ** 12;

/** Each sum is `unit` × (whole + rest / FRACTION). */
export interface FixedSums {
  pairs: Int32Array;
  unit: number;
}

/** A power of two in which no sum of amount × value can overflow, where no |value| is above `largest`. */
export function unitFor(amounts: Float64Array, largest: number): number {
  let total = 0;
  for (let k = 0; k < amounts.length; k++) total += Math.abs(amounts[k]);
  return 2 ** (Math.ceil(Math.log2(total * largest || 1)) - 30);
}

/** Adds the k-th sum to sums[places[k]], or else to sums[k]. */
export function addFixedSums({ pairs, unit }: FixedSums, sums: Float64Array, places?: Uint32Array): void {
  for (let k = 0; 2 * k < pairs.length; k++) {
    sums[places ? places[k] : k] += unit * (pairs[2 * k] + pairs[2 * k + 1] / FRACTION);
  }
}
