import { checkAgainst, choiceOption, flagOption, isRecord, option, textOption } from '../core/options.ts';
import type { Decimal } from '../data/cells.ts';
import type { Label } from '../data/dataset.ts';
import type { SparseMatrix } from '../data/features.ts';
import type { ColumnType, DateOrder, Table } from '../data/table.ts';
import type { Encoder } from '../preprocess/encoder.ts';

/** `csv` stands for any separator, and `json` for JSON Lines too. */
export const FORMATS = ['libsvm', 'csv', 'xlsx', 'arff', 'json', 'parquet'] as const;
export type Format = (typeof FORMATS)[number];

/** How to read a data file. What is left out is found from the file's content. */
export interface ReadOptions {
  /** The column to predict: its name, its number from 1, `first` or `last`. With `false` there is none, and every label is 1. */
  target?: string | number | false;
  /** The target is a column of lists, or several columns of 0 and 1, named as in "a,b,c". */
  multiLabel?: boolean;
  /** The column of row weights. */
  weights?: string;
  /** Types by column name, in place of the inferred ones. */
  columns?: Readonly<Record<string, ColumnType>>;
  format?: Format;
  /** Whether the first row names the columns. */
  header?: boolean;
  /** One character. A space stands for any run of blanks. */
  separator?: string;
  /** How to read 1,234. */
  decimal?: Decimal;
  /** How to read 01/02/2024. */
  dateOrder?: DateOrder;
  /** The text's encoding, such as `windows-1252`. UTF-8 by default. */
  encoding?: string;
  /** The name of a workbook's sheet. */
  sheet?: string;
  /** The rows are kernel values: a table of numbers, or `label 0:serial 1:K(x, x₁) …`. */
  precomputed?: boolean;
  /** LIBSVM data: with 0, column i holds index i even if no row uses index 0. */
  firstIndex?: 0;
}

/** How to read rows for a model that is already trained. */
export interface BatchOptions extends ReadOptions {
  /** The model's encoder, which knows the columns to expect. */
  encoder?: Encoder;
  /** The model's classes, whose type the labels take. */
  classes?: readonly Label[];
  /** Columns whose cells are wanted as they were written. */
  keep?: readonly string[];
  /** The labels are needed, and rows without one are left out. Otherwise the target may be absent, and is not read. */
  labelled?: boolean;
}

/** What a reader gives: a file's table, or a batch of it. */
export interface FileTable extends Table {
  /** The rows' weights, where the format has a place for them. */
  weights?: Float64Array;
  /** The features of wide sparse rows. The columns are then only those that are no features, such as the target. */
  matrix?: SparseMatrix;
}

/** What the reader of each format is given. */
export interface Reading extends BatchOptions {
  /** Rows are wanted a batch at a time, not as one table. */
  batched: boolean;
  /** Readers add what a user should know. */
  notes: string[];
}

const READ_OPTIONS = {
  target: option(
    "a column's name or number, or false",
    (value) => value === false || /string|number/.test(typeof value),
  ),
  multiLabel: flagOption(),
  weights: textOption(),
  columns: option('an object of types by column name', isRecord),
  format: choiceOption(FORMATS),
  header: flagOption(),
  separator: option(
    'one character, or "tab"',
    (value) => typeof value === 'string' && /^([^\r\n"]|\\t|tab)$/.test(value),
  ),
  decimal: option('"." or ","', (value) => value === '.' || value === ','),
  dateOrder: choiceOption(['day-first', 'month-first']),
  encoding: textOption(),
  sheet: textOption(),
  precomputed: flagOption(),
  firstIndex: choiceOption([0]),
  encoder: option("a model's encoder", isRecord),
  classes: option("a model's classes", Array.isArray),
  keep: option('a list of columns', Array.isArray),
  labelled: flagOption(),
} satisfies Record<keyof BatchOptions, unknown>;

export function startReading(options: BatchOptions, batched: boolean): Reading {
  checkAgainst(READ_OPTIONS, options, 'reading');
  return { ...options, separator: options.separator?.replace(/^(\\t|tab)$/, '\t'), batched, notes: [] };
}

/** The names of the training file's columns, when the rows are for a model that was trained on a table. */
export function expectedNames({ encoder }: Reading): readonly string[] {
  return encoder && encoder.kind !== 'matrix' ? encoder.header : [];
}
