import { MaxMarginError } from '../core/errors.ts';

/** A value of a regression's function in the target's own units. */
export function inTargetUnits(value: number, logShift: number | undefined): number {
  if (logShift === undefined) return value;
  if (value < 709) return Math.exp(value) - logShift;
  throw new MaxMarginError('overflow', 'A row has values so large that its prediction overflows. Correct them.');
}
