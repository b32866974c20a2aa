import { isMissing, isMissingNumber, parseNumber } from './cells.ts';
import type { Column } from './table.ts';

/** What a column's cells are, counted over the rows at hand. */
export interface Census {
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
  const { codes, numbers, decimal } = column;
  const counts = codeTotals(column);
  const census: Census = { numbers: numbers ? countNumbers(numbers) : 0, words: 0, texts: [], firstWord: -1 };
  const isWordAt = new Uint8Array(counts.length);
  for (let code = 0; code < counts.length; code++) {
    const text = column.texts[code];
    if (counts[code] === 0 || isMissing(text)) continue;
    census.texts.push(text);
    if (!Number.isNaN(parseNumber(text, decimal))) census.numbers += counts[code];
    else if (!isMissingNumber(text)) {
      census.words += counts[code];
      isWordAt[code] = 1;
    }
  }
  if (codes && census.words > 0) census.firstWord = codes.findIndex((code) => isWordAt[code] === 1);
  return census;
}

/** For each of the column's texts, the weight of the rows that have it. */
export function codeTotals({ texts, codes }: Column, weights?: Float64Array): Float64Array {
  const totals = new Float64Array(texts.length);
  if (codes && weights) for (let row = 0; row < codes.length; row++) totals[codes[row]] += weights[row];
  else if (codes) totals.set(countCodes(codes, texts.length));
  return totals;
}

const countsOfCodes = new WeakMap<object, Int32Array>();

/** Kept, since inferring a column's type and fitting it both ask. */
function countCodes(codes: Uint8Array | Int32Array, length: number): Int32Array {
  let counts = countsOfCodes.get(codes);
  if (!counts) {
    counts = new Int32Array(length);
    for (let row = 0; row < codes.length; row++) counts[codes[row]]++;
    countsOfCodes.set(codes, counts);
  }
  return counts;
}

function countNumbers(numbers: Float64Array): number {
  let count = 0;
  for (let row = 0; row < numbers.length; row++) if (!Number.isNaN(numbers[row])) count++;
  return count;
}

const FEW_TEXTS = 12;

/** Whether the column is one of numbers, in which any word is a stray. In "2, 3, 4, more" the word is a category. */
export function holdsNumbers(column: Column, { numbers, words, texts }: Census): boolean {
  if (words <= 1) return numbers > words;
  const few = !column.numbers && texts.length <= FEW_TEXTS;
  return words <= (few ? 0.02 : 0.2) * (numbers + words);
}
