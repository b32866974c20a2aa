import { mean } from '../core/statistics.ts';
import type { Label } from '../model/model-data.ts';
import type { Classes } from './classes.ts';
import type { Settings } from './settings.ts';

export interface GivenWeight {
  key: Label;
  weight: number;
  matches: (label: Label) => boolean;
}

/** The class weights that were given by label. An object's keys are texts, so "+1" and "1.0" name the label 1. */
export function givenClassWeights({ classWeights }: Settings): GivenWeight[] {
  if (classWeights === undefined || classWeights === 'balanced') return [];
  const entries = classWeights instanceof Map ? [...classWeights] : Object.entries(classWeights);
  return entries.map(([key, weight]) => ({
    key,
    weight,
    matches: (label) =>
      String(label) === String(key) || (typeof label === 'number' && key !== '' && label === Number(key)),
  }));
}

/** What each class's row weights are multiplied by. */
export function classWeightsOf({ classes, totals }: Omit<Classes, 'y'>, settings: Settings): number[] | undefined {
  if (settings.classWeights === undefined) return undefined;
  if (settings.classWeights === 'balanced') {
    const usual = mean(totals);
    return totals.map((total) => (total > 0 ? usual / total : 1));
  }
  const given = givenClassWeights(settings);
  return classes.map((label) => given.find(({ matches }) => matches(label))?.weight ?? 1);
}
