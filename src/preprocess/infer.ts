import { count } from '../core/wording.ts';
import type { Inputs } from '../data/inputs.ts';
import { quote } from '../data/messages.ts';
import { type Column, type ColumnType, cellPlace, isTable, type Table } from '../data/table.ts';
import { isDate } from './dates.ts';
import { parseDuration } from './durations.ts';
import { countsRows, holdsCodes, isNamedIdentifier, tellsTime } from './infer-numbers.ts';
import { holdsPhrases, holdsProse, holdsTags, holdsVectors } from './infer-texts.ts';
import { ENOUGH_ROWS, Profile } from './profile.ts';
import { areBooleans, isBit } from './tokens.ts';
import type { Encoder } from './types.ts';
import { unitOf } from './units.ts';

/** What a column is taken for. */
export interface Inferred {
  type: ColumnType;
  /** Why it is ignored. */
  reason?: string;
  /** The type that an ignored column gets after all, if the table has nothing else. */
  fallback?: ColumnType;
  /** For the user. In a rule, it follows the column's name. */
  note?: string;
}

interface Rule extends Inferred {
  holds: (profile: Profile) => boolean;
  /** The rule applies only to a model that detects novelties. */
  forNovelty?: boolean;
}

const NEW_TIMES = 'is ignored: new rows always have new times, and that is no novelty. To use it, give it the type';

/** The first rule that holds gives a column its type. None of them looks at the target. */
const RULES: Rule[] = [
  { type: 'ignore', holds: holdsDates, forNovelty: true, reason: 'time', fallback: 'date', note: `${NEW_TIMES} date.` },
  { type: 'date', holds: ({ column }) => column.days !== undefined },
  { type: 'category', holds: holdsTruths },
  {
    type: 'ignore',
    holds: isNamedIdentifier,
    reason: 'identifier',
    note: 'is ignored as an identifier. To use it, give it the type number.',
  },
  {
    type: 'ignore',
    holds: countsRows,
    reason: 'row number',
    fallback: 'number',
    note: 'is ignored, since it counts the rows. To use it, give it the type number.',
  },
  { type: 'ignore', holds: tellsTime, forNovelty: true, reason: 'time', note: `${NEW_TIMES} number or duration.` },
  {
    type: 'category',
    holds: holdsCodes,
    note: 'has leading zeros, so its values are taken for codes. If their size matters, give it the type number.',
  },
  { type: 'number', holds: ({ isNumeric, column }) => isNumeric || unitOf(column.texts) !== undefined },
  { type: 'date', holds: holdsDates },
  { type: 'duration', holds: (profile) => profile.share((text) => !Number.isNaN(parseDuration(text))) >= 0.8 },
  { type: 'vector', holds: holdsVectors },
  { type: 'tags', holds: holdsTags },
  { type: 'text', holds: (profile) => holdsProse(profile) || (profile.cells >= ENOUGH_ROWS && holdsPhrases(profile)) },
  { type: 'category', holds: (profile) => profile.cells < ENOUGH_ROWS || !profile.rarelyRepeats },
  // Short phrases are worth reading when they are all there is.
  {
    type: 'text',
    holds: (profile) => profile.table.columns.length === 1 && profile.share((text) => /\s/.test(text)) > 0,
  },
  {
    type: 'ignore',
    holds: () => true,
    reason: 'identifier',
    note: 'is ignored as an identifier, since its values hardly repeat. To use it, give it the type category or text.',
  },
];

function holdsDates(profile: Profile): boolean {
  return profile.column.days !== undefined || (!profile.isNumeric && profile.share(isDate) >= 0.8);
}

/** True and false in words, or a 1 or nothing, as people tick a box. Imputing would make that column constant. */
function holdsTruths(profile: Profile): boolean {
  const { table, column, census } = profile;
  if (census.words > 0) return areBooleans(census.texts) && (column.numbers?.every(isBit) ?? true);
  const hasGaps = census.numbers > 0 && census.numbers < table.rows;
  return hasGaps && profile.numbers.every((number) => number === 1 || Number.isNaN(number));
}

function inferType(table: Table, column: Column, novelty: boolean): Inferred {
  const profile = new Profile(table, column);
  const { type, reason, fallback, note } = RULES.find(
    (rule) => (novelty || !rule.forNovelty) && rule.holds(profile),
  ) as Rule;
  const { firstWord, words, numbers, texts } = profile.census;
  if (profile.isNumeric || words === 0 || numbers < words || type === 'number' || areBooleans(texts)) {
    return { type, reason, fallback, note: note && `Column ${quote(column.name)} ${note}` };
  }
  const cell = `${cellPlace(table, column, firstWord)} is among ${count(words, 'cell')} without a number`;
  const outcome = `so the column is ${type === 'ignore' ? 'ignored' : `of type ${type}`}`;
  return { type, reason, note: `${cell}, ${outcome}. To read such cells as missing, give it the type number.` };
}

/** A column's declared type, or else the one that its cells suggest. `novelty` is for a one-class model. */
export function typeOf(table: Table, column: Column, novelty = false): Inferred {
  return column.type
    ? { type: column.type, reason: column.isIndex ? 'index' : 'as asked' }
    : inferType(table, column, novelty);
}

/** The table with these types on its columns. */
export function withTypes(table: Table, types: readonly { type: ColumnType }[]): Table {
  return { ...table, columns: table.columns.map((column, at) => ({ ...column, type: types[at].type })) };
}

/** The inputs with the types that the encoder found, so that any part of their rows is read as the whole was. */
export function typedAs(x: Inputs, encoder: Encoder | undefined): Inputs {
  return isTable(x) && encoder && encoder.kind !== 'matrix' ? withTypes(x, encoder.columns) : x;
}
