import { MaxMarginError } from '../core/errors.ts';
import { invalidOption } from '../core/options.ts';
import type { Steps } from '../core/steps.ts';
import { some } from '../core/wording.ts';
import { takeCensus } from '../data/census.ts';
import { isSparse, isTexts, type Matrix, sequence } from '../data/features.ts';
import type { IndexedMatrix, Inputs } from '../data/inputs.ts';
import { LIMITS } from '../data/limits.ts';
import { invalidData, quote, quoteAll } from '../data/messages.ts';
import { type Column, type ColumnType, isTable, namesOf, pick, selectTableRows, type Table } from '../data/table.ts';
import { declareTypes } from '../data/target.ts';
import { fitDates, fitDurations, fitNumbers, fitVectors } from './fit-numbers.ts';
import { fitCategories, fitTags, fitWords } from './fit-words.ts';
import type { Fitting } from './fitting.ts';
import { type Inferred, typeOf } from './infer.ts';
import { tableOfTexts } from './match.ts';
import { fitScaling } from './scaling.ts';
import type { ColumnEncoder, Encoder, EncoderOf, MatrixEncoder, Scale, TableEncoder, TextsEncoder } from './types.ts';
import { plainEncoder } from './types.ts';

export interface EncoderOptions extends Pick<Fitting, 'ngrams' | 'novelty' | 'linearTarget' | 'onNote'> {
  /** `auto` by default, which scales a table and leaves a matrix as it is. */
  scale?: Scale;
  /** Types by column name, in place of the inferred ones. */
  columns?: Readonly<Record<string, ColumnType>>;
  /** A row of weight k counts as k copies. */
  weights?: Float64Array;
  /** The kernel reads texts. */
  texts?: boolean;
}

/** Sparse rows of up to this many columns are filled in, so that scaling can centre them. */
const FILLED_COLUMNS = 1000;

/** Learns from the training rows how to turn inputs into features. Gives undefined when they are used as they are. */
export function* fitEncoder(x: Inputs, options: EncoderOptions = {}): Steps<Encoder | undefined> {
  if (isTable(x)) {
    const table = declareTypes(x, options.columns);
    return options.texts ? chooseTexts(table) : yield* fitTable(table, options);
  }
  if (isTexts(x)) return options.texts ? undefined : yield* fitTable(textsAsTable(x), options);
  if (options.texts) throw invalidData('A string kernel reads texts, but these are numbers. Choose another kernel.');
  if (Object.keys(options.columns ?? {}).length > 0) {
    throw new MaxMarginError('invalid-option', 'Column types apply to tables and records, but the data is a matrix.');
  }
  return yield* fitMatrix(x, options);
}

/** Texts that are to be read as words. */
export function textsAsTable(x: readonly string[]): Table {
  return declareTypes(tableOfTexts(x), { text: 'text' });
}

function* fitMatrix(x: Matrix, { scale = 'auto', weights, onNote }: EncoderOptions): Steps<MatrixEncoder | undefined> {
  const { columns, firstIndex = 1 } = x as IndexedMatrix;
  if (scale === 'blend')
    throw invalidOption('scale must be none, standard or range for a matrix: blend is for tables.');
  if (scale === 'none' || scale === 'auto') return firstIndex === 1 ? undefined : plainEncoder(columns, firstIndex);
  const filled = x.rows * columns;
  const sparse = isSparse(x) && (filled > LIMITS.values || (columns > FILLED_COLUMNS && filled > 4 * x.values.length));
  if (sparse) onNote?.('The columns were scaled but not centred, which keeps the rows sparse.');
  return { kind: 'matrix', columns, firstIndex, scaling: yield* fitScaling(x, scale, weights), sparse };
}

function* fitTable(whole: Table, options: EncoderOptions): Steps<TableEncoder> {
  if (whole.columns.length === 0)
    throw invalidData('The table has no column but the target. If it should have more, name its separator.');
  const { scale = 'auto', weights, ngrams, novelty, linearTarget, onNote } = options;
  const used = weights?.includes(0) ? sequence(whole.rows).filter((row) => weights[row] > 0) : undefined;
  const table = used ? selectTableRows(whole, used) : whole;
  const ofUsed = (values?: Float64Array): Float64Array | undefined => (used && values ? pick(values, used) : values);
  const fitting = {
    rows: table.rows,
    scale,
    ngrams,
    novelty,
    onNote,
    weights: ofUsed(weights),
    linearTarget: ofUsed(linearTarget),
  };
  const types: Inferred[] = [];
  const columns: ColumnEncoder[] = [];
  for (const [at, column] of table.columns.entries()) {
    types[at] = typeOf(table, column, novelty);
    columns[at] = yield* fitColumn(column, types[at], fitting);
    yield;
  }
  // What counts the rows is data when there is nothing else: the x of a curve.
  const last = types.findLastIndex(({ fallback }) => fallback);
  if (last >= 0 && columns.every((column): boolean => isIgnored(column))) {
    types[last] = { type: types[last].fallback as ColumnType };
    columns[last] = yield* fitColumn(table.columns[last], types[last], fitting);
  }
  if (columns.every(isIgnored)) {
    const ignored = some(columns.map(({ name, reason }) => `${quote(name)} (${reason})`));
    throw invalidData(`Every column is ignored: ${ignored}. Give one a type, or use a string kernel for sequences.`);
  }
  for (const { note } of types) if (note) onNote?.(note);
  return {
    kind: 'table',
    format: 2,
    columns,
    header: table.header ?? namesOf(table),
    bits: scale === 'none' ? 64 : 32,
  };
}

function isIgnored(column: ColumnEncoder): column is EncoderOf<'ignore'> {
  return column.type === 'ignore';
}

const AT_ONCE = { number: fitNumbers, date: fitDates, duration: fitDurations, category: fitCategories };
const IN_STEPS = { vector: fitVectors, tags: fitTags, text: fitWords };

function* fitColumn(column: Column, { type, reason = '' }: Inferred, fitting: Fitting): Steps<ColumnEncoder> {
  const { name } = column;
  if (type === 'ignore') return { name, type, reason };
  const fitted =
    type === 'vector' || type === 'tags' || type === 'text'
      ? yield* IN_STEPS[type](column, fitting)
      : AT_ONCE[type](column, fitting);
  return fitted ?? { name, type: 'ignore', reason: 'constant' };
}

/** The column that a string kernel reads: the one declared a text, or else the only one that holds words. */
function chooseTexts(table: Table): TextsEncoder {
  const usable = table.columns.filter(({ type }) => type !== 'ignore');
  const choices = [
    usable.filter(({ type }) => type === 'text'),
    usable,
    usable.filter((column) => takeCensus(column).words > 0),
  ];
  const chosen = choices.find(({ length }) => length === 1)?.[0];
  if (!chosen)
    throw invalidData(`A string kernel reads one column. Give one of ${quoteAll(namesOf(table))} the type text.`);
  const columns = table.columns.map(({ name }) => ({
    name,
    type: name === chosen.name ? ('text' as const) : ('ignore' as const),
  }));
  return { kind: 'texts', columns, header: table.header ?? namesOf(table) };
}
