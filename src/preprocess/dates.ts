import { quote } from '../data/messages.ts';
import type { Column, DateOrder } from '../data/table.ts';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const DATE =
  /^(?:[a-z]{3,9}, )?(\d{1,4}|[a-z]{3,9})([-/. ])\s?(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?,?\2\s?(\d{1,4})(?:(?:t|,? )(.+))?$/i;
const TIME = /^(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])m)? ?(?:z|utc|gmt|([+-])(\d\d):?(\d\d)?)?$/i;

/** The commonest form, on a day that its month has in every year. Reading by position is several times faster. */
const PLAIN_ISO =
  /^[12]\d{3}-(?!02-(?:29|30)|(?:0[2469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.0+)?Z?$/;

function pairAt(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

function isoDays(text: string): number {
  const day = Date.UTC(pairAt(text, 0) * 100 + pairAt(text, 2), pairAt(text, 5) - 1, pairAt(text, 8)) / 86_400_000;
  return day + ((pairAt(text, 11) * 60 + pairAt(text, 14)) * 60 + pairAt(text, 17)) / 86_400;
}

function monthNumber(text: string): number {
  return Number(text) || MONTHS.indexOf(text.slice(0, 3).toLowerCase()) + 1;
}

function secondsOfDay(text: string): number {
  const match = TIME.exec(text);
  if (!match) return NaN;
  const [, hours, minutes, seconds = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = match;
  const hour = half ? (+hours % 12) + (/p/i.test(half) ? 12 : 0) : +hours;
  const zone = (sign === '-' ? -1 : 1) * (+zoneHours * 60 + +zoneMinutes);
  return hour <= 24 && +minutes < 60 ? (hour * 60 + +minutes - zone) * 60 + +seconds : NaN;
}

/** Days since 1970, or NaN. A time without a zone is taken as UTC, so that every machine reads it alike. */
export function parseDate(text: string, order: DateOrder): number {
  if (PLAIN_ISO.test(text)) return isoDays(text);
  const match = DATE.exec(text);
  if (!match) return NaN;
  const [, first, separator, second, third, time] = match;
  const monthFirst = /^\D/.test(first) || (order === 'month-first' && /^\d/.test(second) && separator !== '.');
  const [year, month, day] = /^\d{4}/.test(first)
    ? [first, second, third]
    : monthFirst
      ? [third, first, second]
      : [third, second, first];
  if (year.length % 2 === 1) return NaN;
  const fullYear = year.length === 4 ? +year : +year + (+year < 69 ? 2000 : 1900);
  const date = new Date(Date.UTC(fullYear, monthNumber(month) - 1, +day));
  if (date.getUTCMonth() + 1 !== monthNumber(month)) return NaN;
  return date.getTime() / 86_400_000 + (time ? secondsOfDay(time) / 86_400 : 0);
}

export function isDate(text: string): boolean {
  return !Number.isNaN(parseDate(text, 'day-first')) || !Number.isNaN(parseDate(text, 'month-first'));
}

/** The order under which more of the texts are dates, if there is one, and the first text that has two readings. */
function findDateOrder(texts: Iterable<string>): { order?: DateOrder; ambiguous?: string } {
  let lead = 0;
  let ambiguous: string | undefined;
  for (const text of texts) {
    if (!/^\d\d?[-/ ]/.test(text)) continue;
    const byDay = parseDate(text, 'day-first');
    const byMonth = parseDate(text, 'month-first');
    lead += Number(Number.isNaN(byMonth)) - Number(Number.isNaN(byDay));
    if (Math.abs(byDay - byMonth) > 0) ambiguous ??= text;
  }
  return { order: lead === 0 ? undefined : lead > 0 ? 'day-first' : 'month-first', ambiguous };
}

type Dates = ReturnType<typeof findDateOrder> & { days: Partial<Record<DateOrder, Float64Array>> };

/** Kept, since fitting, encoding and every fold read the same texts. */
const datesOfTexts = new WeakMap<string[], Dates>();

function daysOf(texts: string[], order: DateOrder): Float64Array {
  const days = new Float64Array(texts.length);
  for (let code = 0; code < texts.length; code++) days[code] = parseDate(texts[code], order);
  return days;
}

/**
 * The day of each of a column's texts, in the order that the user set, that the texts need, or that is `known` from
 * training. Failing all three the month comes first, and `note` says so if it matters.
 */
export function readDates(column: Column, known?: DateOrder): { days: Float64Array; order?: DateOrder; note?: string } {
  if (column.days) return { days: column.days };
  const found: Dates = datesOfTexts.get(column.texts) ?? { ...findDateOrder(column.texts), days: {} };
  datesOfTexts.set(column.texts, found);
  const order = column.dateOrder ?? found.order ?? known;
  const taken = order ?? 'month-first';
  const days = found.days[taken] ?? daysOf(column.texts, taken);
  found.days[taken] = days;
  if (order || !found.ambiguous) return { days, order };
  const reading = `read dates such as ${quote(found.ambiguous)} with the month first`;
  return { days, note: `Column ${quote(column.name)}: ${reading}. If that is wrong, give --date-order day-first.` };
}
