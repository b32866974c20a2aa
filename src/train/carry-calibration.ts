// An updated model keeps what was learnt on held-out rows. Folds of support vectors, the hardest rows, would mislead.
import type { ClassifierData, ModelData, MultiLabelData, Sigmoids } from '../model/model-data.ts';
import { contestsOf } from '../model/voting.ts';

/** The old model's settings and calibration, for the labels of the new one. */
export function carryCalibration(old: ModelData, fitted: ModelData): ModelData {
  if (old.task === 'classify' && fitted.task === 'classify') {
    const { classes, multiclass, classWeights } = fitted;
    const isSame = classes.length === old.classes.length;
    const spellings =
      old.spellings && classes.map((label) => old.spellings?.[old.classes.indexOf(label)] ?? String(label));
    const sigmoids = old.sigmoids && sigmoidsFor(old.sigmoids, placesOf(old, fitted));
    // With a third class, the positive one of two would make the scores mean something else unasked.
    const positive = isSame || old.classes.length > 2 ? old.positive : undefined;
    return {
      ...old,
      classes,
      multiclass,
      classWeights,
      spellings,
      sigmoids,
      positive,
      threshold: isSame ? old.threshold : undefined,
    };
  }
  if (old.task !== 'multi-label' || fitted.task !== 'multi-label') return old;
  const places = placesOf(old, fitted);
  const { sigmoids, threshold } = old;
  return {
    ...old,
    labels: fitted.labels,
    sigmoids: sigmoids && sigmoidsFor(sigmoids, places),
    threshold: threshold && { ...threshold, cutoffs: Float64Array.from(places, (f) => threshold.cutoffs[f] ?? 0) },
  };
}

/** For each of the new model's functions, the old one for the same labels, or −1. */
function placesOf(old: ClassifierData | MultiLabelData, fitted: ClassifierData | MultiLabelData): number[] {
  const [before, after] = [old, fitted].map((data) => {
    if (data.task === 'multi-label') return data.labels.map(String);
    const { classes, multiclass } = data;
    return contestsOf(classes.length, multiclass).map(({ negative = -1, positive }) =>
      JSON.stringify([classes[negative], classes[positive]]),
    );
  });
  const places = new Map(before.map((name, f) => [name, f]));
  return after.map((name) => places.get(name) ?? -1);
}

/** A new function gets the median slope, through its boundary. */
function sigmoidsFor({ slopes, offsets }: Sigmoids, places: number[]): Sigmoids {
  const usual = slopes.toSorted()[slopes.length >> 1];
  return {
    slopes: Float64Array.from(places, (f) => slopes[f] ?? usual),
    offsets: Float64Array.from(places, (f) => offsets[f] ?? 0),
  };
}
