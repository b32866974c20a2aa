import type { Column } from '../data/table.ts';

const DAY = 86_400;
/** In seconds. A month and a year have their mean lengths. */
const UNITS: [name: RegExp, seconds: number][] = [
  [/^(ms|milli)/, 0.001],
  [/^s(ec(ond)?s?)?$/, 1],
  [/^m(in(ute)?s?)?$/, 60],
  [/^h((ou)?rs?)?$/, 3600],
  [/^d(ays?)?$/, DAY],
  [/^w((ee)?ks?)?$/, 7 * DAY],
  [/^mo(n(th)?)?s?$/, 30.436875 * DAY],
  [/^y((ea)?rs?)?$/, 365.2425 * DAY],
];
/** A reading of a clock, after .NET's days if there are any; or else an amount with its unit. */
const PART =
  /([+-]?)(?:(?:(\d+)\.(?=\d+:\d\d:))?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?: ?([ap])m)?|(\d+(?:[.,]\d+)?) ?([a-z]+))(?:,? ?(?:and )?)/gy;

/** ISO 8601's P1M2DT3M in the usual words: 1mo2d3m. */
function withoutIso(text: string): string {
  const [, sign, days, time = ''] = /^(-?)p([\d.,ymwd]*)(?:t(.+))?$/.exec(text) ?? [];
  return days === undefined ? text : sign + days.replace('m', 'mo') + time;
}

function secondsOfPart(part: RegExpMatchArray, minutesFirst: boolean): number {
  const [, , days = 0, first, second, third, fraction = '', half, amount, unit] = part;
  const number = (text: string): number => Number(text.replace(',', '.'));
  if (unit) return number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? NaN);
  if (!third && !half && (minutesFirst || fraction)) return 60 * +first + number(second + fraction);
  const hours = half ? (+first % 12) + (half === 'p' ? 12 : 0) : +first;
  return +days * DAY + 3600 * hours + 60 * +second + number((third ?? '0') + fraction);
}

/** The seconds in 01:23:45, "3 days 04:00:00", "1h 30m" or PT90M, or since midnight at "2:30 PM". Otherwise NaN. */
export function parseDuration(written: string, minutesFirst = false): number {
  const text = withoutIso(written.toLowerCase().replace(/\s+/g, ' '));
  let [seconds, length, sign] = [0, 0, 1];
  for (const part of text.matchAll(PART)) {
    // A minus holds for the parts after it, up to a plus. Python alone leaves that plus out: "-1 day, 23:00:00".
    if (part[1] || (part[3] && text.includes(', '))) sign = part[1] === '-' ? -1 : 1;
    seconds += sign * secondsOfPart(part, minutesFirst);
    length += part[0].length;
  }
  return text === '0' || (length > 0 && length === text.length) ? seconds : NaN;
}

/** Whether 12:30 is minutes and seconds: it is beside 1:02:30, or beside 45:10, which is no time of day. */
export function hasMinutesFirst(texts: readonly string[]): boolean {
  const short = texts.filter((text) => /^\d+:\d\d([.,]\d+)?$/.test(text));
  if (short.some((text) => Number.parseInt(text, 10) > 24 || /[.,]/.test(text))) return true;
  return short.length > 0 && texts.some((text) => /^[1-9]\d*:\d\d:/.test(text) || /^01:\d\d:/.test(text));
}

const secondsOfTexts = new WeakMap<string[], Float64Array[]>();

/** The seconds of each of a column's texts. They are kept, since fitting, encoding and every fold read the same. */
export function readDurations({ texts }: Column, minutesFirst: boolean): Float64Array {
  const known = secondsOfTexts.get(texts) ?? [];
  secondsOfTexts.set(texts, known);
  known[+minutesFirst] ??= Float64Array.from(texts, (text) => parseDuration(text, minutesFirst));
  return known[+minutesFirst];
}
