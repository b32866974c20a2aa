import { checkAgainst, flagOption, numberOption, seedOption } from '../core/options.ts';
import { Random } from '../core/random.ts';
import {
  type DataInput,
  type Dataset,
  type Inputs,
  inputCount,
  type Label,
  type LabelOf,
  type MultiLabelInput,
  subset,
  toDataset,
} from '../data/dataset.ts';
import { findDuplicates } from '../data/duplicates.ts';
import { type DenseMatrix, denseRow, isTexts } from '../data/features.ts';
import { positiveOf } from '../data/labels.ts';
import { invalidData } from '../data/messages.ts';
import { shuffledCopies, shuffledGroups } from '../data/sampling.ts';
import { isTable, pick } from '../data/table.ts';
import { typeOf, withTypes } from '../preprocess/infer.ts';

export interface SplitOptions {
  /** The share of the rows to test on: 0.2 by default. */
  test?: number;
  seed?: number;
  /** Whether each part keeps the classes' shares. It does by default. */
  stratify?: boolean;
  /** Whether identical rows go to the same part, unless chance explains them. They do by default. */
  groupDuplicates?: boolean;
  /** The rows are kernel values, so both parts keep only the columns of the training rows. */
  precomputed?: boolean;
}

export interface Split<L extends Label = Label> {
  train: Dataset<L>;
  test: Dataset<L>;
  /** Where each part's rows were in the data, from 0. */
  trainRows: Int32Array;
  testRows: Int32Array;
}

export const SPLIT_OPTIONS = {
  test: numberOption('a share between 0 and 1, such as 0.2', (value) => value > 0 && value < 1),
  seed: seedOption(),
  stratify: flagOption(),
  groupDuplicates: flagOption(),
  precomputed: flagOption(),
};

/**
 * Shuffles the rows and puts each in one of two parts, so that every class is shared out in the same proportion.
 *
 * @example
 * const { train, test } = split({ x, y }, { test: 0.2, seed: 1 });
 */
export function split<const Data extends DataInput>(data: Data, options?: SplitOptions): Split<LabelOf<Data>>;
export function split(data: MultiLabelInput, options?: SplitOptions): Split<string>;
export function split(data: DataInput | MultiLabelInput, options: SplitOptions = {}): Split {
  checkAgainst(SPLIT_OPTIONS, options, 'split');
  const { test = 0.2, seed = 0, stratify = true, groupDuplicates = true, precomputed } = options;
  const dataset = toDataset(data as DataInput);
  const count = inputCount(dataset.x);
  if (count < 2) throw invalidData(`A split needs 2 rows or more, but the data has ${count}.`);
  const random = new Random(seed);
  // A regression's targets are classes of one row, which makes a plain shuffle.
  const classes = stratify ? dataset.y : new Uint8Array(count);
  const duplicates = groupDuplicates ? findDuplicates(withInferredTypes(dataset.x)) : undefined;
  const groups = duplicates
    ? shuffledCopies(classes, duplicates.firstOf, random).flat()
    : shuffledGroups(classes, random).flat();
  const wanted = Math.min(count - 1, Math.max(1, Math.round(test * count)));
  const [trainRows, testRows] = takeEvenly(groups, wanted, count).map((rows) => random.shuffle(Int32Array.from(rows)));

  const positive = dataset.positive ?? positiveOf(dataset);
  const notes = duplicates ? [...(dataset.notes ?? []), duplicates.note] : dataset.notes;
  const partOf = (rows: Int32Array): Dataset =>
    Object.assign(
      subset(dataset, rows),
      { positive, notes },
      precomputed && { x: kernelBlock(dataset.x, rows, trainRows) },
    );
  return { train: partOf(trainRows), test: partOf(testRows), trainRows, testRows };
}

/** Copies of a row may differ in a column that is no feature, such as an identifier. */
function withInferredTypes(x: Inputs): Inputs {
  return isTable(x)
    ? withTypes(
        x,
        x.columns.map((column) => typeOf(x, column)),
      )
    : x;
}

/** Takes about `wanted` of the `count` rows at even steps. Gives the others, and those. A group stays whole. */
function takeEvenly(groups: (number | number[])[], wanted: number, count: number): [left: number[], taken: number[]] {
  const [left, taken]: number[][] = [[], []];
  for (const [at, group] of groups.entries()) {
    const rows = typeof group === 'number' ? [group] : group;
    const due = Math.floor(((left.length + taken.length + rows.length) * wanted) / count);
    const isTaken = taken.length + rows.length / 2 <= due || (at === groups.length - 1 && taken.length === 0);
    for (const row of rows) (isTaken ? taken : left).push(row);
  }
  return [left, taken];
}

/** The kernel's values between two sets of rows. */
function kernelBlock(x: Inputs, rows: Int32Array, columns: Int32Array): DenseMatrix {
  if (isTable(x) || isTexts(x) || x.rows !== x.columns) {
    throw invalidData('A precomputed kernel must be a matrix with a column for each row.');
  }
  const values = new Float64Array(rows.length * columns.length);
  for (const [at, row] of rows.entries()) values.set(pick(denseRow(x, row), columns), at * columns.length);
  return { values, rows: rows.length, columns: columns.length };
}
