import { dataOf } from '../model/given.ts';
import type { ModelData } from '../model/model-data.ts';
import { featureNames, firstIndexOf } from '../preprocess/summary.ts';
import type { MatrixEncoder } from '../preprocess/types.ts';

/**
 * The names of the features that a model depends on: those that `select` kept, less any whose weights are all 0.
 * A matrix's are its column numbers, from 1.
 *
 * @example selectedFeatures(await trainClassifier({ rows: samples, target: 'tumour' }, { select: 20 }));
 */
export function selectedFeatures(model: { readonly data: ModelData }): string[] {
  const { encoder, features, functions } = dataOf(model);
  const names = featureNames(encoder);
  const used = new Uint8Array(features).fill(functions.weights ? 0 : 1);
  functions.weights?.forEach((weight, at) => {
    if (weight !== 0) used[at % features] = 1;
  });
  const found: string[] = [];
  for (let feature = 0; feature < features; feature++) {
    if (used[feature]) found.push(names[feature] ?? String(feature + firstIndexOf(encoder)));
  }
  return found;
}

/** The same, for a model that was trained to leave features out. */
export function selectionOf(data: ModelData): string[] | undefined {
  const { encoder, training } = data;
  const isSparse = training.solver?.type === 'linear' && training.solver.penalty === 'l1';
  return isSparse || (encoder?.selected && !(encoder as MatrixEncoder).compacted)
    ? selectedFeatures({ data })
    : undefined;
}
