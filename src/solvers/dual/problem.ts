/**
 * Every formulation is this problem:
 *
 *     minimise ½ βᵀKβ − linearᵀβ   with   lower ≤ β ≤ upper   and   Σ β = total, within each group.
 *
 * β is y·α in the usual notation, so one of a variable's bounds is 0. With two groups, the variables that are never
 * negative form the first. Several variables may belong to one point, and so share its row of K.
 *
 * The gradient g = linear − Kβ is that of the same problem written as a maximum, so it points the way to go. β is optimal
 * when, in each group, no variable that can rise has a greater g than one that can fall. The most by which that fails is
 * the gap, which LIBSVM compares with its tolerance. The free variables of a group then share one g: its bias.
 */
export interface DualProblem {
  /** Never falling from one variable to the next. */
  point: Uint32Array;
  /** Whether variable v is the only one of point v, for every point. */
  hasOwnPoints: boolean;
  linear: Float64Array;
  lower: Float64Array;
  upper: Float64Array;
  /** Within the bounds. The solver makes up the totals. */
  start: Float64Array;
  /** One for each group. */
  totals: number[];
  /** What to multiply the tolerance by, given each group's bias, the gap and the steps so far. */
  toleranceScale(biases: number[], gap: number, steps: number): number;
}
