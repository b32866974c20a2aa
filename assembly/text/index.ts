// Lines of `number … index:value …`. This program runs in a memory of its own.
import { digitAt, numberEnd, readNumber, Text } from './number';

export { readCells } from './cells';

type Numbers = usize;
type Integers = usize;

/**
 * Where `readLines` leaves six i32: rows, entries, lines, the least and the greatest index, and whether a row is
 * unsorted.
 */
const SUMMARY: usize = 0;
/** "qid:" */
const QUERY: u32 = 0x3a646971;

function isBreak(byte: u8): bool {
  return byte == 10 || byte == 13;
}

/** A line break, or the # of a comment. */
function endsRow(at: Text): bool {
  return isBreak(load<u8>(at)) || load<u8>(at) == 35;
}

function isBlank(at: Text): bool {
  return load<u8>(at) == 32 || load<u8>(at) == 9;
}

function skipBlanks(at: Text): Text {
  while (inline.always(isBlank(at))) at++;
  return at;
}

/** Whether the number just read is finite and fills its word. */
function isWhole(number: f64): bool {
  return isFinite(number) && (inline.always(isBlank(numberEnd)) || inline.always(endsRow(numberEnd)));
}

function fail(word: Text, line: i32): Text {
  store<i32>(SUMMARY, line, 8);
  return word;
}

/**
 * Reads the text from `at` up to `end`, where it ends in a line break. For each row it stores `leadingCount` f64 in
 * `leading`, the i32 count of entries so far in `ends` and its i32 line in `lines`; for each entry, an i32 in
 * `indices` and an f64 in `values`. Returns 0, or the start of the first word that it could not read.
 */
export function readLines(
  at: Text,
  end: Text,
  leadingCount: i32,
  leading: Numbers,
  ends: Integers,
  lines: Integers,
  indices: Integers,
  values: Numbers,
): Text {
  let rows = 0;
  let entries = 0;
  let line = 0;
  let least = i32.MAX_VALUE;
  let greatest = -1;
  let unsorted = false;
  for (; at < end; line++) {
    at = skipBlanks(at);
    if (!endsRow(at)) {
      for (let count = 0; count < leadingCount; count++, leading += 8) {
        const number = readNumber(at);
        if (!isWhole(number)) return fail(at, line);
        store<f64>(leading, number);
        at = skipBlanks(numberEnd);
      }
      if (load<u32>(at) == QUERY) {
        if (!isWhole(readNumber(at + 4))) return fail(at, line);
        at = skipBlanks(numberEnd);
      }
      for (let last = -1; !inline.always(endsRow(at)); entries++) {
        let colon = at;
        let index = 0;
        for (; digitAt(colon) < 10 && index < 100_000_000; colon++) index = index * 10 + <i32>digitAt(colon);
        if (colon == at || load<u8>(colon) != 58) return fail(at, line);
        const value = inline.always(readNumber(colon + 1));
        if (!inline.always(isWhole(value))) return fail(at, line);
        store<i32>(indices + ((<usize>entries) << 2), index);
        store<f64>(values + ((<usize>entries) << 3), value);
        if (index <= last) unsorted = true;
        last = index;
        least = min(least, index);
        greatest = max(greatest, index);
        at = inline.always(skipBlanks(numberEnd));
      }
      store<i32>(ends + ((<usize>rows) << 2), entries);
      store<i32>(lines + ((<usize>rows) << 2), line);
      rows++;
    }
    while (!isBreak(load<u8>(at))) at++;
    at += load<u16>(at) == 0x0a0d ? 2 : 1;
  }
  store<i32>(SUMMARY, rows, 0);
  store<i32>(SUMMARY, entries, 4);
  store<i32>(SUMMARY, line, 8);
  store<i32>(SUMMARY, least, 12);
  store<i32>(SUMMARY, greatest, 16);
  store<i32>(SUMMARY, <i32>unsorted, 20);
  return 0;
}
