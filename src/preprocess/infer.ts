import { count } from '../core/wording.ts';
import { type Census, holdsNumbers, takeCensus } from '../data/census.ts';
import { type Column, type ColumnType, cellPlace, numbersOf, type Table } from '../data/table.ts';
import { isDate } from './dates.ts';
import { categoryOf, wordsOf } from './tokens.ts';
import { unitOf } from './units.ts';

/** With fewer rows than this, values that never repeat say nothing about a column. */
const ENOUGH_ROWS = 20;
const SAMPLE = 200;
const IDENTIFIER_NAME =
  /(^|[^a-zA-Z])(id|Id|ID)$|[a-z](Id|ID)$|^(id|Id|ID)[^a-zA-Z]|^(|[Ii]ndex|Unnamed: 0|row_?names)$/;

type Inferred = Exclude<ColumnType, 'ignore'> | 'identifier';

/** What a column holds, judged without the target. If it is mostly numbers and yet gets another type, a note says why. */
export function inferType(table: Table, column: Column, onNote?: (note: string) => void): Inferred {
  const census = takeCensus(column);
  const type = typeOf(table, column, census);
  const { firstWord, words, numbers } = census;
  if (type !== 'number' && words > 0 && numbers >= words) {
    const cell = `${cellPlace(table, column, firstWord)} is among ${count(words, 'cell')} without a number`;
    const outcome = type === 'identifier' ? 'ignored' : `of type ${type}`;
    onNote?.(`${cell}, so the column is ${outcome}. To read such cells as missing, give it the type number.`);
  }
  return type;
}

function typeOf(table: Table, column: Column, census: Census): Inferred {
  if (holdsNumbers(column, census)) {
    if (census.words === 0 && census.numbers < table.rows && isTick(column)) return 'category';
    return numbersIdentify(table, column) ? 'identifier' : 'number';
  }
  const { texts } = census;
  if (unitOf(column.texts)) return 'number';
  const step = Math.ceil(texts.length / SAMPLE);
  const sample = texts.filter((_, at) => at % step === 0);
  const share = (test: (text: string) => boolean): number => sample.filter(test).length / sample.length;
  if (share(isDate) >= 0.8) return 'date';

  const cells = census.numbers + census.words;
  // Spellings of one category count once, where they are few enough to matter.
  const kinds = texts.length <= 2 * SAMPLE ? new Set(texts.map((text) => categoryOf(text))).size : texts.length;
  const distinct = kinds + (column.numbers ? new Set(column.numbers).size - 1 : 0);
  const rarelyRepeats = distinct > cells / 2;
  const isProse = share((text) => wordsOf(text).length >= 3 && /\s|[^\0-\u07ff]/.test(text)) >= 0.5;
  if (isProse && (rarelyRepeats || distinct > SAMPLE)) return 'text';
  if (!rarelyRepeats || cells < ENOUGH_ROWS) return 'category';
  // Short phrases are worth reading when they are all there is.
  return table.columns.length === 1 && share((text) => /\s/.test(text)) > 0 ? 'text' : 'identifier';
}

/** A 1 or nothing, as people tick a box. Imputing would make the column constant. */
function isTick(column: Column): boolean {
  return numbersOf(column).every((number) => number === 1 || Number.isNaN(number));
}

/** Whole numbers that rarely repeat, under an identifier's name; or a first column that counts the rows. */
function numbersIdentify(table: Table, column: Column): boolean {
  const named = IDENTIFIER_NAME.test(column.name);
  const leads = column === table.columns[0] && table.columns.length > 2 && table.rows >= ENOUGH_ROWS;
  const repeats = !column.numbers && column.texts.length <= table.rows / 2;
  if (table.columns.length === 1 || !(named || leads) || repeats) return false;
  const numbers = numbersOf(column);
  if (!numbers.every(Number.isInteger)) return false;
  const fitsCount = numbers.every((number) => number >= 0 && number <= 2 * table.rows);
  if (!named && !fitsCount) return false;
  const sorted = numbers.toSorted();
  const distinct = sorted.reduce((sum, number, at) => sum + Number(number !== sorted[at - 1]), 0);
  return named ? distinct > table.rows / 2 : distinct === table.rows;
}
