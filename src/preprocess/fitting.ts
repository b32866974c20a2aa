import type { Ngrams, Scale } from './types.ts';

/** What fitting a column's encoder takes, beside the column. */
export interface Fitting {
  rows: number;
  scale: Scale;
  ngrams?: Ngrams;
  weights?: Float64Array;
  /** The model is to detect novelties, so a column that never varied matters when it does. */
  novelty?: boolean;
  /** The target of a regression that extrapolates. Extreme values that it follows are real, and stay as they are. */
  linearTarget?: Float64Array;
  /** Hears of each guess that a user may want to overrule. */
  onNote?: (note: string) => void;
}
