import type { Decimal } from '../data/cells.ts';
import { TEXT_START, textProgram } from './text-program.ts';

/**
 * Splits whole lines that have no quotes. In the columns whose decimal mark in `formats` is `decimal`, numbers are
 * parsed where they stand, which spares making a text of each.
 */
export function splitNumbers(
  text: string,
  separator: string,
  decimal: Decimal,
  formats: (Decimal | undefined)[],
): (string | number)[][] {
  const parser = textProgram();
  // A character takes up to three bytes, and each may end a cell and a line.
  const room = (text.length + 16) & ~7;
  const [numbersAt, endsAt, linesAt, end] = [3, 11, 15, 19].map((rooms) => TEXT_START + rooms * room);
  const buffer = parser.buffer(end);
  const { written } = new TextEncoder().encodeInto(text, new Uint8Array(buffer, TEXT_START, 3 * room));
  const marks = [separator.charCodeAt(0), decimal.charCodeAt(0)] as const;
  const count = parser.exports.readCells(TEXT_START, TEXT_START + written, ...marks, numbersAt, endsAt, linesAt);
  const numbers = new Float64Array(buffer, numbersAt, room);
  const ends = new Int32Array(buffer, endsAt, room);
  const lines = new Int32Array(buffer, linesAt, count);
  const rows: (string | number)[][] = [];
  for (let line = 0, at = 0; line < count; line++) {
    const cells = new Array<string | number>(lines[line] - at);
    for (let column = 0; column < cells.length; column++, at++) {
      if (formats[column] === decimal && !Number.isNaN(numbers[at])) cells[column] = numbers[at];
      else cells[column] = text.slice(at > 0 ? ends[at - 1] : 0, ends[at] - 1);
    }
    rows.push(cells);
  }
  return rows;
}
