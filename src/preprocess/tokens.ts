import { type Decimal, isMissing, parsePlain } from '../data/cells.ts';

/** One key for all spellings of a category: 1.0 is 1, "Male." is male, and every missing value is the empty text. */
export function categoryOf(cell: string | number, decimal?: Decimal): string {
  if (typeof cell === 'number') return String(cell);
  if (isMissing(cell)) return '';
  const number = cell.length <= 15 ? parsePlain(cell, decimal) : NaN;
  if (!Number.isNaN(number)) return String(number);
  const text = cell
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/(?<=\p{L})\.$/u, '');
  // In short codes the letter case can be the whole difference: Aa, AA.
  return text.length > 2 || /^no$/i.test(text) ? text.toLowerCase() : text;
}

// Scripts that put no spaces between words give a token for each character.
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{Sc}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;
/** The same where all is ASCII, and several times faster. */
const ASCII_TOKEN = /\$|[a-z0-9]+/g;

/** The words of a text in lower case, and its currency signs. */
export function wordsOf(cell: string | number): string[] {
  const text = String(cell);
  if (isMissing(text)) return [];
  const isAscii = !/[^\0-~]/.test(text);
  return (isAscii ? text.toLowerCase().match(ASCII_TOKEN) : text.normalize('NFKC').toLowerCase().match(TOKEN)) ?? [];
}
