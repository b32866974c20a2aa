import { type Decimal, foldCase, isMissing, parsePlain, truthOfCell } from '../data/cells.ts';
import type { Ngrams } from './types.ts';

/** One key for all spellings of a category: 1.0 is 1, "Male." is male, and every missing value is the empty text. */
export function categoryOf(cell: string | number, decimal?: Decimal): string {
  if (typeof cell === 'number') return String(cell);
  if (isMissing(cell)) return '';
  const number = cell.length <= 15 ? parsePlain(cell, decimal) : NaN;
  return Number.isNaN(number) ? foldCase(cell) : String(number);
}

/** 0, 1 or missing. */
export function isBit(number: number): boolean {
  return number === 0 || number === 1 || Number.isNaN(number);
}

/** Whether every cell that is not missing says true or false. Y and N beside T or F are codes of something else. */
export function areBooleans(cells: Iterable<string | number>): boolean {
  let letters = '';
  for (const cell of cells) {
    const category = categoryOf(cell);
    if (category !== '' && truthOfCell(category) === undefined) return false;
    if (category.length === 1) letters += category;
  }
  return !(/[yn]/i.test(letters) && /[tf]/i.test(letters));
}

/** The same in a boolean column, where True, yes and 1 are one category. */
export function booleanCategoryOf(cell: string | number, decimal?: Decimal): string {
  const category = categoryOf(cell, decimal);
  return String(truthOfCell(category) ?? category);
}

/** Scripts that put no spaces between words. Models of format 1 know the first four. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan'];
/** The same as `tokenPattern` where all is ASCII, and several times faster. */
const ASCII_TOKEN = /\$|[a-z0-9]+/g;
const patterns: RegExp[] = [];

/** A character of an unspaced script and the one after it, a currency sign, or a word. */
function tokenPattern(format: 1 | 2): RegExp {
  const unspaced = `[${UNSPACED.slice(0, 4 * format)
    .map((script) => `\\p{sc=${script}}`)
    .join('')}]`;
  return new RegExp(`${unspaced}(?=(${unspaced})?)|\\p{Sc}|(?:(?!${unspaced})[\\p{L}\\p{M}\\p{N}])+`, 'gu');
}

/**
 * The words of a text in lower case, and its currency signs. Where a script has no spaces, each character and each pair
 * of neighbours stands for a word: a dictionary would differ between runtimes. Models of format 1 have no pairs.
 */
export function wordsOf(cell: string | number, format: 1 | 2 = 2): string[] {
  const text = String(cell);
  if (isMissing(text)) return [];
  if (!/[^\0-~]/.test(text)) return text.toLowerCase().match(ASCII_TOKEN) ?? [];
  patterns[format] ??= tokenPattern(format);
  const words: string[] = [];
  for (const [word, next] of text.normalize('NFKC').toLowerCase().matchAll(patterns[format])) {
    words.push(word);
    if (next && format === 2) words.push(word + next);
  }
  return words;
}

const LONGEST_RUN = 5;

/** The words; then pairs of neighbours, "not good"; then runs of characters within each stretch between spaces, "#_go". */
export function termsOf(cell: string | number, ngrams: Ngrams = 'words', format: 1 | 2 = 2): string[] {
  const terms = wordsOf(cell, format);
  if (ngrams === 'words') return terms;
  for (let at = 1, words = terms.length; at < words; at++) terms.push(`${terms[at - 1]} ${terms[at]}`);
  if (ngrams === 'pairs' || isMissing(String(cell))) return terms;
  for (const stretch of String(cell).normalize('NFKC').toLowerCase().match(/\S+/g) ?? []) {
    const padded = `_${stretch}_`;
    for (let from = 0; from < padded.length; from++) {
      for (let to = from + 2; to <= Math.min(padded.length, from + LONGEST_RUN); to++)
        terms.push(`#${padded.slice(from, to)}`);
    }
  }
  return terms;
}
