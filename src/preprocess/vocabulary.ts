// Finds the most frequent terms of a column. Its texts are split once, however many folds are fitted to them.
import { sumOf } from '../core/statistics.ts';
import type { Steps } from '../core/steps.ts';
import { withRoom } from '../data/column-builder.ts';
import { CELLS_A_TEXT, eachRow } from '../data/each-row.ts';
import { Lexicon } from './lexicon.ts';
import type { TermVisitor } from './tokens.ts';

/** Texts as lists of numbers: text i is `numbers` from `offsets[i]` up to `offsets[i + 1]`, which point into `terms`. */
export interface SplitTexts {
  terms: string[];
  offsets: Int32Array;
  numbers: Int32Array;
}

export interface Vocabulary {
  /** Sorted. */
  terms: string[];
  /** For each, the weight of the texts that have it. */
  frequencies: number[];
  /** For each term of the split texts, its place among these, or −1. */
  places: Int32Array;
}

export function* splitTexts(texts: string[], split: (text: string, visit: TermVisitor) => void): Steps<SplitTexts> {
  const lexicon = new Lexicon();
  const offsets = new Int32Array(texts.length + 1);
  let numbers = new Int32Array(sumOf(texts, (text) => text.length) >> 2);
  let length = 0;
  const add: TermVisitor = (text, from, to) => {
    if (length === numbers.length) numbers = withRoom(numbers, length + 1);
    const number = lexicon.numberOf(text, from, to);
    if (number >= 0) numbers[length++] = number;
  };
  yield* eachRow(texts.length, CELLS_A_TEXT, (at) => {
    split(texts[at], add);
    offsets[at + 1] = length;
  });
  return { terms: lexicon.terms, offsets, numbers };
}

/** The `most` frequent terms of the texts that have weight; of equally frequent ones, those that come first. */
export function* chooseVocabulary(split: SplitTexts, weights: Float64Array, most: number): Steps<Vocabulary> {
  const { terms, offsets, numbers } = split;
  const frequencies = new Float64Array(terms.length);
  const lastText = new Int32Array(terms.length).fill(-1);
  const found: number[] = [];
  yield* eachRow(weights.length, CELLS_A_TEXT, (text) => {
    const weight = weights[text];
    for (let at = offsets[text]; weight > 0 && at < offsets[text + 1]; at++) {
      const term = numbers[at];
      if (lastText[term] < 0) found.push(term);
      if (lastText[term] < text) frequencies[term] += weight;
      lastText[term] = text;
    }
  });
  const kept = found.length > most ? found.sort((a, b) => frequencies[b] - frequencies[a]).slice(0, most) : found;
  yield;
  kept.sort((a, b) => (terms[a] < terms[b] ? -1 : 1));
  const places = new Int32Array(terms.length).fill(-1);
  for (let place = 0; place < kept.length; place++) places[kept[place]] = place;
  return { terms: kept.map((term) => terms[term]), frequencies: kept.map((term) => frequencies[term]), places };
}
