import type { ColumnType, DateOrder } from '../data/table.ts';
import type { Scaling } from './scaling.ts';

export { encode } from './encode.ts';
export { type EncoderOptions, fitEncoder } from './fit.ts';
export type { Scale } from './scaling.ts';
export { encoderSchema } from './schema.ts';

/** The feature is (value − center) / spread, with `fill` for a missing value. */
export interface NumberScale {
  fill: number;
  center: number;
  spread: number;
}

/** How one column of a table becomes features. */
export type ColumnEncoder = { name: string } & (
  | ({ type: 'number'; unit?: string; decimal?: ',' } & NumberScale)
  /** Days since 1970, then a sine and a cosine for each period, which is in days. */
  | ({ type: 'date'; order?: DateOrder; periods: number[] } & NumberScale)
  /** A feature for each category, which is 1 in its rows. The empty category is the missing value. */
  | { type: 'category'; categories: string[] }
  /** A feature for each word: (1 + ln count) × its inverse document frequency, scaled so that the text has length 1. */
  | { type: 'text'; words: string[]; rarities: number[] }
  | { type: 'ignore'; reason: string }
);

export interface TableEncoder {
  kind: 'table';
  columns: ColumnEncoder[];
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

export interface MatrixEncoder {
  kind: 'matrix';
  columns: number;
  /** The index that the training file gave its first column. */
  firstIndex: 0 | 1;
  scaling?: Scaling;
  /** Wide sparse rows are only divided, since centring would fill them. */
  sparse: boolean;
}

/** What was learnt from the training rows about turning inputs into features. Plain data, saved with the model. */
export type Encoder = TableEncoder | TextsEncoder | MatrixEncoder;

export interface ColumnSummary {
  name: string;
  type: ColumnType;
  /** A few words: "3 categories", "identifier". */
  detail: string;
  /** Its features are those from `start` up to `end`. */
  start: number;
  end: number;
}

export { featureNames, summarizeColumns } from './summary.ts';
