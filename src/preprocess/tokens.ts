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

/** Hears of the term that stands in the text from `from` up to `to`. */
export type TermVisitor = (text: string, from: number, to: number) => void;

/** The kinds of character. */
const [EARLY_UNSPACED, UNSPACED, CURRENCY, LETTER] = [1, 2, 3, 4];
/** Scripts that put no spaces between words, of which models of format 1 know the first four; then the other kinds. */
const KINDS = [
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u,
  /[\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u,
  /\p{Sc}/u,
  /[\p{L}\p{M}\p{N}]/u,
  /^/,
];
/** By format and code point, filled in as characters are met. */
const kindsByFormat: Uint8Array[] = [];

function findKind(point: number, format: 1 | 2): number {
  const character = String.fromCodePoint(point);
  const kind = 1 + KINDS.findIndex((pattern, at) => (format === 2 || at + 1 !== UNSPACED) && pattern.test(character));
  kindsByFormat[format][point] = kind === EARLY_UNSPACED ? UNSPACED : kind;
  return kindsByFormat[format][point];
}

/**
 * The words of a text, and its currency signs. Where a script has no spaces, each character and each pair of
 * neighbours stands for a word: a dictionary would differ between runtimes. Models of format 1 have no pairs.
 */
function visitWords(text: string, visit: TermVisitor, format: 1 | 2): void {
  kindsByFormat[format] ??= new Uint8Array(0x110000);
  const kinds = kindsByFormat[format];
  const { length } = text;
  // Where the word under way began, and the unspaced character just before.
  let word = 0;
  let unspaced = -1;
  for (let at = 0, next = 0; at < length; at = next) {
    let point = text.charCodeAt(at);
    if (point >= 0xd800) point = text.codePointAt(at) as number;
    next = at + (point > 0xffff ? 2 : 1);
    const kind = kinds[point] || findKind(point, format);
    if (kind === LETTER) continue;
    if (word < at) visit(text, word, at);
    else if (kind === UNSPACED && unspaced >= 0 && format === 2) visit(text, unspaced, next);
    if (kind <= CURRENCY) visit(text, at, next);
    unspaced = kind === UNSPACED ? at : -1;
    word = next;
  }
  if (word < length) visit(text, word, length);
}

const LONGEST_RUN = 5;

/**
 * In lower case: the words; then pairs of neighbours, "not good"; then runs of characters within each stretch between
 * spaces, "#_go".
 */
export function visitTerms(cell: string, visit: TermVisitor, ngrams: Ngrams = 'words', format: 1 | 2 = 2): void {
  if (isMissing(cell)) return;
  const text = (/[^\0-~]/.test(cell) ? cell.normalize('NFKC') : cell).toLowerCase();
  visitWords(text, visit, format);
  if (ngrams === 'words') return;
  let before = '';
  const visitPair: TermVisitor = (_, from, to) => {
    const word = text.slice(from, to);
    if (before) visit(`${before} ${word}`, 0, before.length + 1 + word.length);
    before = word;
  };
  visitWords(text, visitPair, format);
  if (ngrams === 'pairs') return;
  for (const stretch of text.match(/\S+/g) ?? []) {
    const padded = `_${stretch}_`;
    for (let from = 0; from + 1 < padded.length; from++) {
      const longest = `#${padded.slice(from, from + LONGEST_RUN)}`;
      for (let to = 3; to <= longest.length; to++) visit(longest, 0, to);
    }
  }
}

export function termsOf(cell: string | number, ngrams?: Ngrams, format?: 1 | 2): string[] {
  const terms: string[] = [];
  visitTerms(String(cell), (text, from, to) => terms.push(text.slice(from, to)), ngrams, format);
  return terms;
}

export function wordsOf(cell: string | number, format?: 1 | 2): string[] {
  return termsOf(cell, 'words', format);
}
