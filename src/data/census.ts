import { isMissing, isMissingNumber, isWord, parseNumber } from './cells.ts';
import type { Column } from './table.ts';

/** What a column's cells are, counted over the rows at hand. */
export interface Census {
  /** How often each of the column's texts occurs. */
  counts: Int32Array;
  /** Cells that are numbers. */
  numbers: number;
  /** Cells that are neither numbers nor missing. */
  words: number;
  /** The distinct texts that occur and are not missing. */
  texts: string[];
  /** The row of the first word, or −1. */
  firstWord: number;
}

export function takeCensus(column: Column): Census {
  const { codes = [], numbers = [], decimal } = column;
  const census: Census = {
    counts: new Int32Array(column.texts.length),
    numbers: 0,
    words: 0,
    texts: [],
    firstWord: -1,
  };
  for (let row = 0; row < numbers.length; row++) if (!Number.isNaN(numbers[row])) census.numbers++;
  for (let row = 0; row < codes.length; row++) {
    if (census.counts[codes[row]]++ > 0) continue;
    const text = column.texts[codes[row]];
    if (census.firstWord < 0 && isWord(text, decimal)) census.firstWord = row;
  }
  for (const [code, text] of column.texts.entries()) {
    if (census.counts[code] === 0 || isMissing(text)) continue;
    census.texts.push(text);
    if (!Number.isNaN(parseNumber(text, decimal))) census.numbers += census.counts[code];
    else if (!isMissingNumber(text)) census.words += census.counts[code];
  }
  return census;
}

const FEW_TEXTS = 12;

/** Whether the column is one of numbers, in which any word is a stray. In "2, 3, 4, more" the word is a category. */
export function holdsNumbers(column: Column, { numbers, words, texts }: Census): boolean {
  if (words <= 1) return numbers > words;
  const few = !column.numbers && texts.length <= FEW_TEXTS;
  return words <= (few ? 0.02 : 0.2) * (numbers + words);
}
