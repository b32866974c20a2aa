import { mean } from '../core/statistics.ts';
import { classFinder } from '../data/labels.ts';
import type { Label } from '../model/model-data.ts';
import type { Classes } from './classes.ts';
import type { Settings } from './settings.ts';

export interface GivenWeight {
  key: Label;
  weight: number;
  /** The class that the key names, or −1. An object's keys are texts, so "+1" and "1.0" name the label 1. */
  at: number;
}

/** The class weights that were given by label. */
export function givenClassWeights({ classWeights }: Settings, classes: readonly Label[]): GivenWeight[] {
  if (classWeights === undefined || classWeights === 'balanced') return [];
  const entries = classWeights instanceof Map ? [...classWeights] : Object.entries(classWeights);
  const find = classFinder(classes);
  return entries.map(([key, weight]) => ({ key, weight, at: find(key) }));
}

/** What each class's row weights are multiplied by. */
export function classWeightsOf({ classes, totals }: Omit<Classes, 'y'>, settings: Settings): number[] | undefined {
  if (settings.classWeights === undefined) return undefined;
  if (settings.classWeights === 'balanced') {
    const usual = mean(totals);
    return totals.map((total) => (total > 0 ? usual / total : 1));
  }
  const given = givenClassWeights(settings, classes).filter(({ weight }) => weight > 0);
  return classes.map((_, number) => given.find(({ at }) => at === number)?.weight ?? 1);
}
