import { flagOption, invalidOption, option, wholeOption } from '../../core/options.ts';
import { Random } from '../../core/random.ts';
import { countsOf, sumOf } from '../../core/statistics.ts';
import { count, some } from '../../core/wording.ts';
import type { Dataset, Label } from '../../data/dataset.ts';
import type { Duplicates } from '../../data/duplicates.ts';
import { sequence } from '../../data/features.ts';
import { isList } from '../../data/inputs.ts';
import { invalidData, quote } from '../../data/messages.ts';
import { dealCopies, shuffledGroups } from '../../data/sampling.ts';
import { cellAt, isTable } from '../../data/table.ts';
import { findColumn, withoutColumns } from '../../data/target.ts';

export interface FoldOptions {
  /** How many: 5 by default. Each has its share of every class. */
  folds?: number;
  /** Keeps the rows of a group in one fold. A key for each row, or a table's column, which is then not a feature. */
  groups?: ArrayLike<Label> | string;
  /** The rows are in time order: each fold is predicted from the rows before it. */
  timeOrder?: boolean;
}

export const FOLD_OPTIONS = {
  folds: wholeOption(2),
  groups: option("a key for each row, or a column's name", (value) => typeof value === 'string' || isList(value)),
  timeOrder: flagOption(),
};

/** Every row's part in a cross-validation. */
export class Folds {
  readonly count: number;
  readonly timeOrder: boolean;
  /** −1 for a row that is never held out. */
  readonly foldOfRow: Int32Array;

  constructor(count: number, foldOfRow: Int32Array, timeOrder = false) {
    this.count = count;
    this.foldOfRow = foldOfRow;
    this.timeOrder = timeOrder;
  }

  heldOut(fold: number): Int32Array {
    return sequence(this.foldOfRow.length).filter((row) => this.foldOfRow[row] === fold);
  }

  /** The rows' weights as the fold's model sees them: 0, which counts as absent, outside its training rows. */
  trainingWeights(fold: number, weights: Float64Array | undefined): Float64Array {
    return new Float64Array(this.foldOfRow.length).map((_, row) => {
      const trains = this.timeOrder ? this.foldOfRow[row] < fold : this.foldOfRow[row] !== fold;
      return trains ? (weights?.[row] ?? 1) : 0;
    });
  }
}

/** How the rows are shared out. Rows with one key stay together, and so do duplicates where there are no keys. */
export interface Dealing extends Omit<FoldOptions, 'groups'> {
  keys?: ArrayLike<Label>;
  duplicates?: Duplicates;
  seed: number;
}

/** `strata` are the classes, or else all equal. */
export function makeFolds(
  strata: ArrayLike<Label>,
  { folds: count = 5, keys, duplicates, timeOrder = false, seed }: Dealing,
): Folds {
  if (timeOrder && keys) throw invalidOption('groups and timeOrder exclude each other. Give one.');
  const rows = strata.length;
  if (rows < count + Number(timeOrder)) {
    throw invalidData(`The data has too few rows (${rows}) for ${count} folds. Ask for fewer folds.`);
  }
  if (timeOrder) return new Folds(count, inTimeOrder(rows, count), true);
  const random = new Random(seed);
  if (keys) return new Folds(count, byGroup(shuffledGroups(keys, random), strata, count));
  if (!duplicates) return new Folds(count, dealt(shuffledGroups(strata, random).flat(), count));
  // To leave one row out is to leave out its copies too, which makes fewer folds.
  const distinct = duplicates.firstOf.filter((first, row) => first === row).length;
  return new Folds(
    Math.min(count, distinct),
    dealCopies(strata, duplicates.firstOf, Math.min(count, distinct), random),
  );
}

/** Equal blocks at the end, and the first block with the remainder, as scikit-learn's TimeSeriesSplit has them. */
function inTimeOrder(rows: number, count: number): Int32Array {
  const size = Math.floor(rows / (count + 1));
  return sequence(rows).map((row) => Math.max(-1, count - Math.ceil((rows - row) / size)));
}

function dealt(order: number[], count: number): Int32Array {
  const foldOfRow = new Int32Array(order.length);
  for (const [at, row] of order.entries()) foldOfRow[row] = at % count;
  return foldOfRow;
}

/** Largest group first, each goes to the fold that has the fewest rows of its classes so far. */
function byGroup(groups: number[][], strata: ArrayLike<Label>, count: number): Int32Array {
  if (groups.length < count) {
    throw invalidData(`The data has too few groups (${groups.length}) for ${count} folds. Ask for fewer folds.`);
  }
  const foldOfRow = new Int32Array(strata.length);
  const folds = Array.from({ length: count }, (_, fold) => ({ fold, size: 0, rowsOf: new Map<Label, number>() }));
  for (const group of groups.sort((a, b) => b.length - a.length)) {
    const [emptiest] = folds
      .map((fold) => ({ fold, alike: sumOf(group, (row) => fold.rowsOf.get(strata[row]) ?? 0) }))
      .sort((a, b) => a.alike - b.alike || a.fold.size - b.fold.size)
      .map(({ fold }) => fold);
    emptiest.size += group.length;
    for (const row of group) {
      foldOfRow[row] = emptiest.fold;
      emptiest.rowsOf.set(strata[row], (emptiest.rowsOf.get(strata[row]) ?? 0) + 1);
    }
  }
  return foldOfRow;
}

/** Each row's group, and the data without its column of groups. */
export function takeGroups(
  dataset: Dataset,
  groups: FoldOptions['groups'],
): { keys?: ArrayLike<Label>; rest: Dataset } {
  const { x, y } = dataset;
  if (typeof groups !== 'string') {
    if (!groups || groups.length === y.length) return { keys: groups, rest: dataset };
    throw invalidOption(
      `groups has ${count(groups.length, 'key')}, but ${y.length} rows have a target. Give one for each.`,
    );
  }
  if (!isTable(x)) throw invalidOption('groups names a column, but the data is not a table. Give a key for each row.');
  const column = findColumn(x, groups, 'groups');
  return { keys: Array.from(y, (_, row) => cellAt(column, row)), rest: { ...dataset, x: withoutColumns(x, [column]) } };
}

/** Says which classes cannot be in every fold. */
export function rareClassWarnings(labels: Iterable<Label>, folds: number): string[] {
  const rare = [...countsOf(labels)].filter(([, count]) => count < folds).map(([label]) => label);
  if (rare.length === 0) return [];
  const subject = rare.length === 1 ? `Class ${quote(rare[0])} has` : `The classes ${some(rare.map(quote))} have`;
  return [
    `${subject} fewer rows than the ${folds} folds. A row whose class its fold's model never saw counts as an error. ` +
      'Use fewer folds, or merge the rare classes.',
  ];
}
