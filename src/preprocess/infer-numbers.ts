// Tests for columns of numbers that are no quantities.
import { extent } from '../core/statistics.ts';
import { LIMITS } from '../data/limits.ts';
import { numbersOf, type Table } from '../data/table.ts';
import { readDurations } from './durations.ts';
import { ENOUGH_ROWS, type Profile } from './profile.ts';

const IDENTIFIER_NAME =
  /(^|[^a-zA-Z])(id|Id|ID)$|[a-z](Id|ID)$|^(id|Id|ID)[^a-zA-Z]|^(|[Ii]ndex|Unnamed: 0|row_?names|__index_level_\d+__)$/;
const COUNTER_WORD = /^(no|nr|num|number|row|idx|index|seq|serial|#)$/;
const TIME_WORD = /^(year|yr|quarter|month|week|day|doy|hour|minute|age|date|time)s?$/;

/** Whether a word of the column's name matches, however the words are joined. */
function isNamed({ column }: Profile, word: RegExp): boolean {
  const words = column.name.replace(/[a-z](?=[A-Z])/g, '$& ').toLowerCase();
  return words.match(/\p{L}+|#/gu)?.some((own) => word.test(own)) ?? false;
}

/** Whether every cell that has a number has a whole one. */
function isWhole({ column, census, isNumeric }: Profile): boolean {
  const { numbers = [] } = column;
  for (let row = 0; row < numbers.length; row++) if (Math.floor(numbers[row]) < numbers[row]) return false;
  return isNumeric && !census.texts.some((text) => /\.\d*[1-9]/.test(text));
}

/** The steps from each number to the next in the file's order, which a split has shuffled. */
interface Differences {
  count: number;
  rising: number;
  falling: number;
  /** Those of 1 for each row of the file. */
  unit: number;
  /** Those as long, for each row of the file, as the step before. */
  even: number;
  /** Their mean length for each row of the file. */
  mean: number;
}

function differencesOf({ positions }: Table, numbers: Float64Array): Differences {
  const inOrder = positions ? new Float64Array(extent(positions)[1] + 1).fill(NaN) : numbers;
  for (let row = 0; positions && row < numbers.length; row++) inOrder[positions[row]] = numbers[row];
  const steps = { count: 0, rising: 0, falling: 0, unit: 0, even: 0, mean: 0 };
  for (let at = 0, last = -1, before = NaN; at < inOrder.length; at++) {
    if (Number.isNaN(inOrder[at])) continue;
    if (last >= 0) {
      const step = (inOrder[at] - inOrder[last]) / (at - last);
      steps.mean += (Math.abs(step) - steps.mean) / ++steps.count;
      if (step !== 0) steps[step > 0 ? 'rising' : 'falling']++;
      if (Math.abs(step) === 1) steps.unit++;
      if (Math.abs(step - before) < 0.01 * Math.abs(step)) steps.even++;
      // A column that goes both ways by any amount is settled early.
      if (Math.min(steps.rising, steps.falling, steps.count - steps.unit) > ENOUGH_ROWS) return { ...steps, unit: 0 };
      before = step;
    }
    last = at;
  }
  return steps;
}

/** Years, days and ages may be consecutive too, and are data. */
function isTime(profile: Profile): boolean {
  if (isNamed(profile, COUNTER_WORD) && !isNamed(profile, TIME_WORD)) return false;
  return isNamed(profile, TIME_WORD) || profile.numbers.every((number) => !(number < 1500 || number > 2100));
}

/** Whole numbers that count the rows in the file's order, with gaps where rows were taken out, or starting again. */
export function countsRows(profile: Profile): boolean {
  const { table, column, cells } = profile;
  if (!profile.isNumeric || cells < Math.max(ENOUGH_ROWS, 0.9 * table.rows)) return false;
  if (!column.numbers && !profile.rarelyRepeats) return false;
  const { count, rising, falling, unit, mean } = differencesOf(table, profile.numbers);
  const counts =
    Math.max(rising, falling) === count
      ? (unit >= count / 4 && mean <= 4) || isNamed(profile, COUNTER_WORD)
      : unit >= 0.9 * count && profile.distinct > cells / 5;
  return (counts ? isWhole(profile) : isShuffledCount(profile)) && !isTime(profile);
}

/** A first column that counted the rows before they were sorted another way. */
function isShuffledCount({ table, column, numbers }: Profile): boolean {
  if (column !== table.columns[0] || table.columns.length <= 2) return false;
  return (
    numbers.every((number) => Number.isInteger(number) && number >= 0 && number <= 2 * table.rows) &&
    new Set(numbers).size === table.rows
  );
}

/** Whole numbers that rarely repeat, under an identifier's name. */
export function isNamedIdentifier(profile: Profile): boolean {
  const { table, column } = profile;
  return table.columns.length > 1 && IDENTIFIER_NAME.test(column.name) && isWhole(profile) && profile.rarelyRepeats;
}

/** Digits with leading zeros that recur, such as 00615. Two digits, as in months, and times such as 0830 are numbers. */
export function holdsCodes(profile: Profile): boolean {
  const { texts } = profile.census;
  if (!profile.isNumeric || !texts.some((text) => /^0\d{2,}$/.test(text)) || !isWhole(profile)) return false;
  const areClockTimes =
    !profile.column.numbers && profile.share((text) => /^([01]\d|2[0-4])([0-5]\d){1,2}$/.test(text)) === 1;
  const spansHours = new Set(profile.sample.map((text) => text.slice(0, 2))).size > 2;
  if ((areClockTimes && spansHours) || isNamed(profile, TIME_WORD)) return false;
  return !profile.rarelyRepeats && profile.distinct <= LIMITS.categories;
}

/** Seconds, or their thousandths down to billionths, from 2001 to 2065. */
function isUnixTime(number: number): boolean {
  return [1, 1e3, 1e6, 1e9].some((unit) => number >= 1e9 * unit && number < 3e9 * unit);
}

/** Numbers or clock readings that tell when a row was recorded: they never turn back, and step evenly or are times. */
export function tellsTime(profile: Profile): boolean {
  const { table, column, isNumeric } = profile;
  if (profile.cells < ENOUGH_ROWS || !(isNumeric || profile.share((text) => text.includes(':')) === 1)) return false;
  const numbers = isNumeric
    ? profile.numbers
    : numbersOf({ ...column, numbers: undefined }, readDurations(column, false));
  const { count, rising, falling, even } = differencesOf(table, numbers);
  const isUnix = numbers.every((number) => Number.isNaN(number) || isUnixTime(number));
  const isNamedTime = isNamed(profile, TIME_WORD) || isNamed(profile, /^(timestamp|ts|epoch)$/);
  if (rising + falling === 0) return false;
  return Math.min(rising, falling) === 0 ? even >= 0.9 * (count - 1) || isUnix || isNamedTime : isUnix && isNamedTime;
}
