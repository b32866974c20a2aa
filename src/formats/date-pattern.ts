// Dates in a declared format, written as for Java's SimpleDateFormat: dd/MM/yyyy HH:mm.
import { parseDate } from '../preprocess/dates.ts';

/** A run of one letter, a quoted text, or any other character. */
const PIECE = /([a-zA-Z])\1*|'[^']*'|./g;
const WORDS: Record<string, string> = { a: '[ap]m', E: '\\p{L}+', X: '\\S+', Z: '\\S+', z: '\\S+' };

/** A function that gives the days since 1970, or NaN. Undefined for a pattern with rare fields, such as the week. */
export function dateParser(pattern: string): ((text: string) => number) | undefined {
  const pieces = pattern.match(PIECE) ?? [];
  const isDigits = (piece = ''): boolean => /^([ydHhmsS]+|MM?)$/.test(piece);
  const letters = pieces.filter((piece) => /^[a-z]/i.test(piece)).map((piece) => piece[0]);
  if (letters.some((letter) => !'yMdHhmsSaEXZz'.includes(letter))) return undefined;
  const parts = pieces.map((piece, at) => {
    // Only where numbers touch does the count of letters limit the digits.
    if (isDigits(piece)) return isDigits(pieces[at + 1]) ? `(\\d{${piece.length}})` : '(\\d+)';
    if (/^[a-z]/i.test(piece)) return `(${WORDS[piece[0]] ?? '\\p{L}+'})`;
    return piece.replace(/^'(.+)'$/, '$1').replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  });
  const expression = new RegExp(`^${parts.join('')}$`, 'iu');
  return (text) => {
    const match = expression.exec(text);
    if (!match) return NaN;
    const fields = Object.fromEntries(letters.map((letter, at) => [letter, match[at + 1]]));
    const { y = '1970', M = '1', d = '1', h = '0', H = h, m = '0', s = '0', S = '0', a = '' } = fields;
    const clock = `${H}:${m.padStart(2, '0')}:${s.padStart(2, '0')}.${S.padStart(3, '0')}`;
    return parseDate(`${d}-${M}-${y} ${clock}${a} ${fields.X ?? fields.Z ?? fields.z ?? ''}`.trim(), 'day-first');
  };
}
