// Each column's transform and weight, applied to its features.
import type { Steps } from '../core/steps.ts';
import { eachRow } from '../data/each-row.ts';
import { isSparse, type Matrix } from '../data/features.ts';
import type { Curve, FeatureMap } from './types.ts';

/** The line that holds for a value: the one from this knot to the next. */
export function segmentOf({ knots }: Curve, value: number): number {
  let at = 0;
  for (let k = 1; k < knots.length - 1; k++) at += Number(value > knots[k]);
  return at;
}

export function onCurve(curve: Curve, value: number): number {
  const { knots, values } = curve;
  const at = segmentOf(curve, value);
  return values[at] + ((values[at + 1] - values[at]) * (value - knots[at])) / (knots[at + 1] - knots[at]);
}

const mapsOfFeatures = new WeakMap<FeatureMap[], FeatureMap[]>();

/** Maps the values in place. Every curve keeps 0, so sparse rows stay sparse. */
export function* mapFeatures(x: Matrix, maps: FeatureMap[]): Steps<Matrix> {
  const ofFeatures = mapsOfFeatures.get(maps) ?? maps.flatMap((map) => new Array(map.end - map.start).fill(map));
  mapsOfFeatures.set(maps, ofFeatures);
  const { values } = x;
  const sparse = isSparse(x) ? x : undefined;
  yield* eachRow(x.rows, values.length / x.rows, (row) => {
    const start = sparse ? sparse.offsets[row] : row * x.columns;
    const end = sparse ? sparse.offsets[row + 1] : start + x.columns;
    for (let at = start; at < end; at++) {
      if (values[at] === 0) continue;
      const { weight, curve } = ofFeatures[sparse ? sparse.indices[at] : at - start];
      values[at] = weight * (curve ? onCurve(curve, values[at]) : values[at]);
    }
  });
  return x;
}
