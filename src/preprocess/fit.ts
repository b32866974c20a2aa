import { MaxMarginError } from '../core/errors.ts';
import type { Steps } from '../core/steps.ts';
import { some } from '../core/wording.ts';
import { takeCensus } from '../data/census.ts';
import { isSparse, isTexts, type Matrix, sequence } from '../data/features.ts';
import type { IndexedMatrix, Inputs } from '../data/inputs.ts';
import { LIMITS } from '../data/limits.ts';
import { invalidData, quote, quoteAll } from '../data/messages.ts';
import { type ColumnType, isTable, namesOf, pick, selectTableRows, type Table } from '../data/table.ts';
import { declareTypes } from '../data/target.ts';
import type { ColumnEncoder, Encoder, MatrixEncoder, TableEncoder, TextsEncoder } from './encoder.ts';
import { fitColumn } from './fit-column.ts';
import { inferType } from './infer.ts';
import { tableOfTexts } from './match.ts';
import { fitScaling, type Scale } from './scaling.ts';

export interface EncoderOptions {
  /** By default `standard` for a table and `none` for a matrix. */
  scale?: Scale;
  /** Types by column name, in place of the inferred ones. */
  columns?: Readonly<Record<string, ColumnType>>;
  /** A row of weight k counts as k copies. */
  weights?: Float64Array;
  /** The kernel reads texts. */
  texts?: boolean;
  /** Hears of each guess that a user may want to overrule. */
  onNote?: (note: string) => void;
}

/** Sparse rows of up to this many columns are filled in, so that scaling can centre them. */
const FILLED_COLUMNS = 1000;

/** Learns from the training rows how to turn inputs into features. Gives undefined when they are used as they are. */
export function* fitEncoder(x: Inputs, options: EncoderOptions = {}): Steps<Encoder | undefined> {
  if (isTable(x)) {
    const table = declareTypes(x, options.columns);
    return options.texts ? chooseTexts(table) : yield* fitTable(table, options);
  }
  if (isTexts(x))
    return options.texts ? undefined : yield* fitTable(declareTypes(tableOfTexts(x), { text: 'text' }), options);
  if (options.texts) throw invalidData('A string kernel reads texts, but these are numbers. Choose another kernel.');
  if (Object.keys(options.columns ?? {}).length > 0) {
    throw new MaxMarginError('invalid-option', 'Column types apply to tables and records, but the data is a matrix.');
  }
  return yield* fitMatrix(x, options);
}

function* fitMatrix(x: Matrix, { scale = 'none', weights, onNote }: EncoderOptions): Steps<MatrixEncoder | undefined> {
  const { columns, firstIndex = 1 } = x as IndexedMatrix;
  if (scale === 'none') return firstIndex === 1 ? undefined : { kind: 'matrix', columns, firstIndex, sparse: true };
  const filled = x.rows * columns;
  const sparse = isSparse(x) && (filled > LIMITS.values || (columns > FILLED_COLUMNS && filled > 4 * x.values.length));
  if (sparse) onNote?.('The columns were scaled but not centred, which keeps the rows sparse.');
  return { kind: 'matrix', columns, firstIndex, scaling: yield* fitScaling(x, scale, weights), sparse };
}

function* fitTable(whole: Table, { scale = 'standard', weights, onNote }: EncoderOptions): Steps<TableEncoder> {
  if (whole.columns.length === 0)
    throw invalidData('The table has no column but the target. If it should have more, name its separator.');
  const used = weights?.includes(0) ? sequence(whole.rows).filter((row) => weights[row] > 0) : undefined;
  const table = used ? selectTableRows(whole, used) : whole;
  const fitting = { rows: table.rows, scale, weights: used && weights ? pick(weights, used) : weights };
  const columns: ColumnEncoder[] = [];
  const ignored: string[] = [];
  for (const column of table.columns) {
    const { name } = column;
    const type = column.type ?? inferType(table, column, onNote);
    const fitted = type === 'ignore' || type === 'identifier' ? undefined : yield* fitColumn(column, type, fitting);
    const reason = type === 'ignore' ? 'as asked' : type === 'identifier' ? type : 'constant';
    if (!fitted) ignored.push(`${quote(name)} (${reason})`);
    columns.push(fitted ?? { name, type: 'ignore', reason });
    yield;
  }
  if (ignored.length === columns.length) {
    throw invalidData(
      `Every column is ignored: ${some(ignored)}. Give one a type, or use a string kernel for sequences.`,
    );
  }
  return { kind: 'table', columns, header: table.header ?? namesOf(table), bits: scale === 'none' ? 64 : 32 };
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
