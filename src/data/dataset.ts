import { finishSteps, type Steps } from '../core/steps.ts';
import { count } from '../core/wording.ts';
import { type NumberArray, sequence } from './features.ts';
import { checkInputs, type FeatureInput, type Inputs, inputCount, isList, selectInputs } from './inputs.ts';
import { labelColumns, listsOf, listText } from './label-lists.ts';
import { invalidData, quote } from './messages.ts';
import { isTable, namesOf, pick, placeOf, type Table } from './table.ts';
import { tableOfRecords } from './table-builder.ts';
import { findColumn, labelsOf, spellingsOf, strictNumbers, withoutColumns } from './target.ts';

export { checkInputs, type FeatureInput, type Inputs, inputCount, selectInputs, toInputs } from './inputs.ts';

export type Label = string | number | boolean;

/** An array of labels, or a typed array of numbers. */
export type Labels<L> = ArrayLike<L> & Iterable<L>;

/** Checked rows, each with a label. */
export interface Dataset<L extends Label = Label> {
  x: Inputs;
  y: Labels<L>;
  weights?: Float64Array;
  /** The name of the column that `y` came from. */
  target?: string;
  /** How the file wrote its numeric labels, where that is not how they print. */
  spellings?: ReadonlyMap<number, string>;
  /** Each label is a text that lists the row's labels. */
  multiLabel?: boolean;
  /** The default positive class, where it was chosen on more rows than these: before a split. */
  positive?: L;
  /** What a user should know of how the data was read. */
  notes?: string[];
}

/** Features and labels side by side. */
export interface ArrayData<L extends Label = Label> {
  x: FeatureInput;
  y: ArrayLike<L | null | undefined>;
  weights?: ArrayLike<number>;
}

/** Records or a table, and the name of the column to predict. `weights` may name a column too. */
export interface RecordData<Row extends object = object, Target extends string = string> {
  rows: readonly Row[] | Table;
  target: Target;
  weights?: ArrayLike<number> | string;
  /** Passed on to the dataset. */
  notes?: string[];
}

export type DataInput<L extends Label = Label> = ArrayData<L> | RecordData;

/** Rows that each have a list of labels: an array, a text such as "a|b", or the 1s among several columns. */
export type MultiLabelInput =
  | (Omit<ArrayData, 'y'> & { y: ArrayLike<readonly Label[] | Label | null | undefined> })
  | (Omit<RecordData, 'target'> & { target: string | readonly string[] });

/** The type of the labels in lists. */
export type ListLabelOf<Data> = Data extends { y: ArrayLike<readonly (infer L)[]> }
  ? Extract<L, Label>
  : Data extends { rows: readonly (infer Row)[]; target: infer Target }
    ? Target extends keyof Row
      ? Row[Target] extends readonly (infer L)[]
        ? Extract<L, Label>
        : string
      : string
    : Label;

/** The data, marked as having lists of labels if that is the task. */
export function forTask<Data>(task: string, data: Data): Data {
  return task === 'multi-label' && !(data as Parts)?.multiLabel ? { ...data, multiLabel: true } : data;
}

/** Rows that need no labels, as for a one-class model. A target, if named, is only kept out of the features. */
export type UnlabelledInput = Omit<ArrayData, 'y'> | (Omit<RecordData, 'target'> & { target?: string });

/** The type of the labels. For records it is the target field's: infer `Data` with a `const` type parameter. */
export type LabelOf<Data> = Data extends { y: ArrayLike<infer L> }
  ? Extract<L, Label>
  : Data extends { rows: readonly (infer Row)[]; target: infer Target }
    ? Target extends keyof Row
      ? unknown extends Row[Target]
        ? Label
        : Extract<Row[Target], Label>
      : Label
    : Label;

type Parts = Partial<Omit<ArrayData, 'weights'> & RecordData & Pick<Dataset, 'spellings' | 'positive' | 'multiLabel'>>;

const checked = new WeakSet<object>();

/** Checks the data, and leaves out the rows that have no target. */
export function toDataset<const Data extends DataInput>(input: Data): Dataset<LabelOf<Data>>;
export function toDataset(input: DataInput): Dataset {
  return finishSteps(checkDataset(input));
}

/** `toDataset` in steps. */
export function* checkDataset(input: DataInput): Steps<Dataset> {
  if (checked.has(input)) return input as Dataset;
  const parts: Parts = input ?? {};
  if (parts.rows ? parts.target === undefined : !parts.x || !isList(parts.y)) {
    throw invalidData(
      'The data must be { x, y } with an array of labels, or { rows, target } with the name of a column.',
    );
  }
  const dataset = labelledRows(yield* gather(parts));
  if (dataset.y.length === 0) throw invalidData(['The data has no rows.', ...(dataset.notes ?? [])].join(' '));
  checked.add(dataset);
  return dataset;
}

/** Checks data that needs no labels, and gives every row the label 1. */
export function toUnlabelled(input: UnlabelledInput): Dataset<number> {
  return finishSteps(checkUnlabelled(input));
}

/** `toUnlabelled` in steps. */
export function* checkUnlabelled(input: UnlabelledInput): Steps<Dataset<number>> {
  const parts: Parts = input ?? {};
  const { x, ...rest } = yield* gather({ ...parts, y: undefined });
  return toDataset({ ...rest, x, y: new Float64Array(inputCount(x)).fill(1) });
}

/** The given rows, in the given order. */
export function subset<L extends Label>(dataset: Dataset<L>, rows: ArrayLike<number>): Dataset<L> {
  const { x, y, weights } = dataset;
  const labels = ArrayBuffer.isView(y) ? pick(y as unknown as NumberArray, rows) : Array.from(rows, (row) => y[row]);
  const part = {
    ...dataset,
    x: selectInputs(x, rows),
    y: labels as Labels<L>,
    weights: weights && pick(weights, rows),
  };
  if (checked.has(dataset) && rows.length > 0) checked.add(part);
  return part;
}

/** Brings either form of data into one. Labels may still be missing. */
function* gather(given: Parts): Steps<Dataset> {
  const parts = given.rows ? yield* splitTable(given) : { ...given, x: yield* checkInputs(given.x as FeatureInput) };
  const { x, weights, target, spellings } = parts;
  const multiLabel = parts.multiLabel || (Array.isArray(parts.y) && parts.y.some(Array.isArray)) || undefined;
  const y = multiLabel && parts.y ? Array.from(parts.y, listText) : parts.y;
  const rows = inputCount(x);
  if (y && y.length !== rows) throw invalidData(`There are ${count(rows, 'row')} but ${count(y.length, 'label')}.`);
  return {
    x,
    y: y as Labels<Label>,
    weights: weights ? checkWeights(weights, x) : undefined,
    target,
    spellings,
    multiLabel,
    positive: given.positive,
    notes: given.notes,
  };
}

function* splitTable({ rows, target, weights, multiLabel }: Parts): Steps<Parts & { x: Inputs }> {
  const records = Array.isArray(rows) ? (rows as Record<string, Label>[]) : undefined;
  if (records?.length === 0) throw invalidData('The data has no rows.');
  const table = records ? yield* tableOfRecords(records) : (rows as Table);
  if (typeof table !== 'object' || !isTable(table)) throw invalidData('rows must be an array of records.');
  const weighing = typeof weights === 'string' ? findColumn(table, weights, 'weights') : undefined;
  const ofRows = weighing ? strictNumbers(table, weighing, 'Correct it.') : weights;
  if (target !== undefined && (multiLabel || Array.isArray(target))) {
    const columns = labelColumns(table, target);
    const x = withoutColumns(table, [...columns, weighing]);
    return { x, y: listsOf(table, columns), weights: ofRows, target: namesOf({ columns }).join(), multiLabel: true };
  }
  const labels = target === undefined ? undefined : findColumn(table, target, 'target');
  // A record's label keeps its own type: the text "1" stays a text.
  const isField =
    labels && records?.some((record) => Object.hasOwn(record, labels.name) && typeof record[labels.name] !== 'bigint');
  return {
    x: withoutColumns(table, [labels, weighing]),
    y: labels && (isField ? records?.map((record) => record[labels.name]) : labelsOf(table, labels)),
    weights: ofRows,
    target: labels?.name,
    spellings: labels && !records ? spellingsOf(labels) : undefined,
  };
}

function placeIn(x: Inputs, row: number): string {
  return isTable(x) ? placeOf(x, row) : `Row ${row + 1}`;
}

function checkWeights(weights: unknown, x: Inputs): Float64Array {
  const rows = inputCount(x);
  if (!isList(weights) || weights.length !== rows) {
    throw invalidData(`There are ${count(rows, 'row')}, so the weights must be an array of ${count(rows, 'number')}.`);
  }
  const numbers = Float64Array.from(weights as ArrayLike<number>, (weight, row) => {
    if (Number.isFinite(weight) && weight >= 0) return weight;
    throw invalidData(
      `${placeIn(x, row)} has the weight ${quote(weight)}. A weight must be a finite number, 0 or more.`,
    );
  });
  if (rows > 0 && !numbers.some(Boolean)) throw invalidData('Every weight is 0, which leaves no rows.');
  return numbers;
}

/** The rows that have a label, which must be of one type. */
function labelledRows(dataset: Dataset): Dataset {
  const { x, y } = dataset;
  const kept = sequence(y.length);
  let length = 0;
  for (let row = 0; row < y.length; row++) {
    const label: unknown = y[row];
    // In a matrix NaN is a failed computation; in a table it is an empty cell.
    if (label === undefined || label === null || label === '' || (Number.isNaN(label) && isTable(x))) continue;
    kept[length++] = row;
    if (typeof label !== 'string' && typeof label !== 'boolean' && !Number.isFinite(label)) {
      throw invalidData(
        `${placeIn(x, row)} has the label ${quote(label)}. A label is a text, a finite number or a boolean.`,
      );
    }
    if (typeof label !== typeof y[kept[0]]) {
      const first = `${placeIn(x, kept[0]).toLowerCase()} has the ${typeof y[kept[0]]} ${quote(y[kept[0]])}`;
      throw invalidData(
        `${placeIn(x, row)} has the ${typeof label} ${quote(label)} as its label, but ${first}. Use one type.`,
      );
    }
  }
  if (length === y.length) return dataset;
  const note = `Left out ${count(y.length - length, 'row')} without a target.`;
  return { ...subset(dataset, kept.subarray(0, length)), notes: [...(dataset.notes ?? []), note] };
}
