// What a model's support vectors were labelled, read from its coefficients. The file that had them may be gone.
import { mean } from '../core/statistics.ts';
import type { ClassifierData, DecisionFunctions, Label, ModelData, MultiLabelData } from '../model/model-data.ts';
import { contestsOf } from '../model/voting.ts';

type Support = NonNullable<DecisionFunctions['support']>;

function eachCoefficient({ coefficients }: Support, visit: (f: number, vector: number, value: number) => void): void {
  const { offsets, indices, values } = coefficients;
  for (let f = 0; f < coefficients.rows; f++) {
    for (let at = offsets[f]; at < offsets[f + 1]; at++) visit(f, indices[at], values[at]);
  }
}

/**
 * A coefficient's sign tells the side. A vector that is only ever on the side of "the rest" is clear of its own class's
 * margin, so its class is the one with the largest of `values`, the vectors' decision values.
 */
export function supportClasses(
  { classes, multiclass }: ClassifierData,
  support: Support,
  values?: Float64Array,
): Label[] {
  const contests = contestsOf(classes.length, multiclass);
  const found = new Int32Array(support.rows.length).fill(-1);
  eachCoefficient(support, (f, vector, value) => {
    found[vector] = (value > 0 ? contests[f].positive : contests[f].negative) ?? found[vector];
  });
  return Array.from(found, (number, vector) => {
    if (number >= 0 || !values) return classes[Math.max(0, number)];
    const own = values.subarray(vector * classes.length, (vector + 1) * classes.length);
    return classes[own.indexOf(Math.max(...own))];
  });
}

/** A vector has a label if its coefficient is positive, or if it has none and its decision value is. */
export function supportLists({ labels }: MultiLabelData, support: Support, values: Float64Array): Label[][] {
  const sides = values.slice();
  eachCoefficient(support, (f, vector, value) => {
    sides[vector * labels.length + f] = value;
  });
  return Array.from(support.rows, (_, vector) => labels.filter((_, f) => sides[vector * labels.length + f] > 0));
}

/**
 * A free vector's target lies on the edge of the tube. One at its bound lies beyond, by an amount that the model does
 * not keep: the mean of how far the new rows' `errors` pass the tube stands in for it.
 */
export function supportTargets(
  support: Support,
  values: Float64Array,
  errors: number[],
  cost: number,
  epsilon: number,
): number[] {
  const beyond = mean(errors.map((error) => Math.abs(error) - epsilon).filter((excess) => excess > 0)) || epsilon;
  const targets = Array.from(values);
  eachCoefficient(support, (_, vector, value) => {
    targets[vector] += Math.sign(value) * (epsilon + (Math.abs(value) < 0.999 * cost ? 0 : beyond));
  });
  return targets;
}

/** The least weight that each vector's coefficients allow: at most cost × weight × its class's weight. */
export function supportWeights(
  data: ModelData,
  support: Support,
  cost: number,
  classWeightOf: (vector: number) => number,
): Float64Array {
  const weights = new Float64Array(support.rows.length).fill(1);
  if (data.formulation.type === 'nu-svc' || data.task === 'multi-label') return weights;
  eachCoefficient(support, (_, vector, value) => {
    const needed = Math.abs(value) / (cost * classWeightOf(vector));
    if (needed > 1.001 * weights[vector]) weights[vector] = needed;
  });
  return weights;
}
