// Checks of the numbers in a model or a job. They use few of valibot's functions, since `maxmargin/predict` ships each one.
import * as v from 'valibot';

export function allFinite(array: ArrayLike<number>): boolean {
  for (let at = 0; at < array.length; at++) if (!Number.isFinite(array[at])) return false;
  return true;
}

export function numberWhere(holds: (value: number) => boolean): v.GenericSchema<number> {
  return v.custom<number>((value) => typeof value === 'number' && holds(value));
}

export function whole(least: number, most: number): v.GenericSchema<number> {
  return numberWhere((value) => Number.isInteger(value) && value >= least && value <= most);
}

export const finite = numberWhere(Number.isFinite);
export const positive = numberWhere((value) => value > 0 && value < Infinity);
export const share = numberWhere((value) => value > 0 && value <= 1);
export const doubles = v.custom<Float64Array>((array) => array instanceof Float64Array && allFinite(array));
