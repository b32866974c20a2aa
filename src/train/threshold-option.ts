import { invalidOption, isRecord, option } from '../core/options.ts';
import type { Label } from '../model/model-data.ts';

export const THRESHOLD_OPTION = option(
  "a recall or a precision above 0 and at most 1, or 'f1', or a probability between 0 and 1",
  (rule: unknown) => {
    if (!isRecord(rule)) return rule === 'f1' || (typeof rule === 'number' && rule > 0 && rule < 1);
    const [[name, share] = [], ...others] = Object.entries(rule);
    return (
      (name === 'recall' || name === 'precision') &&
      others.length === 0 &&
      typeof share === 'number' &&
      share > 0 &&
      share <= 1
    );
  },
);

export function checkThreshold(classes: readonly Label[]): void {
  if (classes.length <= 2) return;
  throw invalidOption(
    `threshold needs two classes, but there are ${classes.length}. Merge the others, or use class weights.`,
  );
}
