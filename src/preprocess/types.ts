import type { ColumnType, DateOrder } from '../data/table.ts';

/**
 * `standard` gives mean 0 and variance 1, and `range` maps the training values to [−1, 1]. `auto` is `standard` for a
 * table, except in a column that extreme values would squeeze together, and `none` for a matrix. `blend` is for
 * tables: it moves `auto`'s values part of the way to their ranks, and marks the gaps in a column with a feature.
 */
export const SCALES = ['auto', 'none', 'standard', 'range', 'blend'] as const;
export type Scale = (typeof SCALES)[number];

/** What a text is split into: words; words and pairs of them; or those and runs of 2 to 5 characters. */
export const NGRAMS = ['words', 'pairs', 'characters'] as const;
export type Ngrams = (typeof NGRAMS)[number];

/** For each column, scaled = (value − center) / spread. A column with spread 0 is constant and becomes 0. */
export interface Scaling {
  center: Float64Array;
  spread: Float64Array;
}

/** The feature is z = (value − center) / spread, with `fill` for a missing value. */
export interface NumberScale {
  fill: number;
  center: number;
  spread: number;
  /** Beyond these two values, z grows by ln(1 + its distance from them). */
  tails?: [low: number, high: number];
  /** Values that stand for a missing one. With the list comes a second feature, which is 1 where the value is missing. */
  missingCodes?: number[];
}

/** The feature of a category that training did not see, where that counts as a novelty. */
export const UNSEEN = 10;

/** How one column of a table becomes features. A `boolean` column takes any spelling of true and false. */
export type ColumnEncoder = { name: string } & (
  | ({ type: 'number'; unit?: string; decimal?: ','; boolean?: true } & NumberScale)
  /** Days since 1970, then a sine and a cosine for each period, which is in days. */
  | ({ type: 'date'; order?: DateOrder; periods: number[] } & NumberScale)
  /** Seconds. With `minutesFirst`, 1:30 is 90 seconds and not 90 minutes. */
  | ({ type: 'duration'; minutesFirst: boolean } & NumberScale)
  /** Each item as a number. Items that a cell lacks are missing values, as long as it has `shortest` items. */
  | { type: 'vector'; items: NumberScale[]; shortest: number }
  /**
   * A feature for each category, which is 1 in its rows. The empty category is the missing value.
   * With `unseen`, a last feature is `UNSEEN` for any other category.
   */
  | { type: 'category'; categories: string[]; boolean?: true; unseen?: true }
  /** A feature for each tag, which is 1 in the rows that have it. */
  | { type: 'tags'; tags: string[] }
  /** A feature for each word: (1 + ln count) × its inverse document frequency, scaled so that the text has length 1. */
  | { type: 'text'; words: string[]; rarities: number[]; ngrams?: Ngrams }
  | { type: 'ignore'; reason: string }
);

export type EncoderOf<Type extends ColumnType> = Extract<ColumnEncoder, { type: Type }>;

/** Straight lines through the points (knots[k], values[k]), which go on beyond the ends. It passes through (0, 0). */
export interface Curve {
  knots: number[];
  values: number[];
}

/** The last step for the features from `start` up to `end`: each becomes weight × curve(feature). */
export interface FeatureMap {
  start: number;
  end: number;
  weight: number;
  curve?: Curve;
}

interface Selection {
  /** The last step, from `select`: the features that are kept, counted from 0 and rising. */
  selected?: number[];
}

export interface TableEncoder extends Selection {
  kind: 'table';
  /** Absent in a model of format 1, which goes on reading texts, declared dates and records by that format's rules. */
  format?: 2;
  columns: ColumnEncoder[];
  /** From the scale `blend`, or learnt by reweighting. They cover all the features, in order. */
  maps?: FeatureMap[];
  /** The training file's columns, the target among them, by which a file without a header is read. */
  header: string[];
  /** Scaled features lose nothing that matters in 32 bits, and take half the memory. */
  bits: 32 | 64;
}

/** One column of a table, passed to a string kernel as it is. */
export interface TextsEncoder {
  kind: 'texts';
  columns: { name: string; type: 'text' | 'ignore' }[];
  header: string[];
}

export interface MatrixEncoder extends Selection {
  kind: 'matrix';
  /** Set when `selected` lists the columns that occur in training, and so is no choice among features. */
  compacted?: true;
  columns: number;
  /** The index that the training file gave its first column. */
  firstIndex: 0 | 1;
  scaling?: Scaling;
  /** Wide sparse rows are only divided, since centring would fill them. */
  sparse: boolean;
}

/** What was learnt from the training rows about turning inputs into features. Plain data, saved with the model. */
export type Encoder = (TableEncoder | TextsEncoder | MatrixEncoder) & Selection;

/** How a column of the training table is read. */
export interface ColumnSummary {
  name: string;
  type: ColumnType;
  /** A few words: "3 categories", "identifier". */
  detail: string;
  /** What reweighting multiplied it by, as a share of the largest such factor. */
  weight?: number;
}

/** An encoder that leaves a matrix's values as they are. */
export function plainEncoder(columns: number, firstIndex: MatrixEncoder['firstIndex'] = 1): MatrixEncoder {
  return { kind: 'matrix', columns, firstIndex, sparse: true };
}
