// Lines of cells with a separator between them, and no quotes.
import { digitAt, numberEnd, readNumber, Text } from './number';

const LINE_FEED: u32 = 10;

/** Digits that a number would not give back: 007, or more than it can hold. */
function mayBeCode(start: Text, end: Text, number: f64): bool {
  return (end - start > 15 && number == trunc(number)) || (load<u8>(start) == 48 && digitAt(start + 1) < 10);
}

/**
 * Reads the UTF-8 from `at` up to `end`, where it ends in a line feed. For each cell it stores its f64 in `numbers`, or
 * NaN if it is more or other than a plain number; and in `ends` the i32 place after its separator, in UTF-16 units. For
 * each line it stores the i32 count of cells so far in `lines`. Returns the number of lines.
 */
export function readCells(
  at: Text,
  end: Text,
  separator: u32,
  mark: u32,
  numbers: usize,
  ends: usize,
  lines: usize,
): i32 {
  let origin = at;
  let cells = 0;
  let count = 0;
  while (at < end) {
    const start = at;
    let number = inline.always(readNumber(at, mark));
    if (!isNaN(number)) at = numberEnd;
    let byte = <u32>load<u8>(at);
    if (!isFinite(number) || inline.always(mayBeCode(start, at, number))) number = NaN;
    for (; byte != separator && byte != LINE_FEED; byte = load<u8>(++at)) {
      number = NaN;
      // A character of two or three bytes is one unit, and one of four is two.
      origin += <usize>((byte & 0xc0) == 0x80) - <usize>(byte >= 0xf0);
    }
    store<f64>(numbers + (cells << 3), number);
    store<i32>(ends + (cells++ << 2), <i32>(++at - origin));
    if (byte == LINE_FEED) store<i32>(lines + (count++ << 2), cells);
  }
  return count;
}
