import { MaxMarginError } from '../core/errors.ts';
import { checkAgainst, flagOption, numberOption, seedOption } from '../core/options.ts';
import { Random } from '../core/random.ts';
import { type DataInput, type Dataset, inputCount, type Label, type LabelOf, subset, toDataset } from './dataset.ts';
import { sequence } from './features.ts';

export interface SplitOptions {
  /** The share of the rows to test on: 0.2 by default. */
  test?: number;
  seed?: number;
  /** Whether each part keeps the classes' shares. It does by default. */
  stratify?: boolean;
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
};

/** The rows that have each key, with both the keys and the rows in a random order. */
export function shuffledGroups(keys: ArrayLike<unknown>, random: Random): number[][] {
  const groups = new Map<unknown, number[]>();
  for (const row of random.shuffle(sequence(keys.length))) {
    const group = groups.get(keys[row]);
    if (group) group.push(row);
    else groups.set(keys[row], [row]);
  }
  return [...groups.values()];
}

/** A uniform sample of the rows, or all of them, in rising order. */
export function sampleRows(count: number, most: number, random: Random): Int32Array {
  return count <= most ? sequence(count) : random.shuffle(sequence(count)).slice(0, most).sort();
}

/**
 * Shuffles the rows and puts each in one of two parts, so that every class is shared out in the same proportion.
 *
 * @example
 * const { train, test } = split({ x, y }, { test: 0.2, seed: 1 });
 */
export function split<const Data extends DataInput>(data: Data, options: SplitOptions = {}): Split<LabelOf<Data>> {
  checkAgainst(SPLIT_OPTIONS, options, 'split');
  const { test = 0.2, seed = 0, stratify = true } = options;
  const dataset = toDataset(data);
  const count = inputCount(dataset.x);
  if (count < 2) throw new MaxMarginError('invalid-data', `A split needs 2 rows or more, but the data has ${count}.`);
  const random = new Random(seed);
  const keys = stratify ? dataset.y : new Uint8Array(count);
  // Class after class, take rows at even steps. A regression's targets are classes of one row: a plain shuffle.
  const order = Int32Array.from(shuffledGroups(keys, random).flat());
  const wanted = Math.min(count - 1, Math.max(1, Math.round(test * count)));
  const isTest = (at: number): boolean => (at * wanted) % count >= count - wanted;
  const trainRows = random.shuffle(order.filter((_, at) => !isTest(at)));
  const testRows = random.shuffle(order.filter((_, at) => isTest(at)));
  return { train: subset(dataset, trainRows), test: subset(dataset, testRows), trainRows, testRows };
}
