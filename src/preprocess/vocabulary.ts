// Finds the most frequent terms of a column. Its texts are split once, however many folds are fitted to them.
import type { Steps } from '../core/steps.ts';
import { withRoom } from '../data/column-builder.ts';
import { CELLS_A_TEXT, eachRow } from '../data/each-row.ts';
import { Lexicon } from './lexicon.ts';
import type { TermVisitor } from './tokens.ts';

export interface Vocabulary {
  /** Sorted. */
  terms: string[];
  /** For each, the weight of the texts that have it. */
  frequencies: number[];
  /** For each term that the lexicon had so far, its place among these, or −1. */
  places: Int32Array;
}

/** Texts as lists of term numbers. Each is split when it is first wanted, since a table may use few of its texts. */
export class SplitTexts {
  readonly lexicon = new Lexicon();
  private readonly texts: string[];
  private readonly split: (text: string, visit: TermVisitor) => void;
  /** Where each text's numbers start and end, or −1 until it is split. */
  private readonly bounds: Int32Array;
  private numbers = new Int32Array(1024);
  private length = 0;

  constructor(texts: string[], split: SplitTexts['split']) {
    this.texts = texts;
    this.split = split;
    this.bounds = new Int32Array(2 * texts.length).fill(-1);
  }

  /** The numbers of a text's terms, in their order. */
  numbersOf(text: number): Int32Array {
    const { bounds } = this;
    if (bounds[2 * text] < 0) {
      const start = this.length;
      this.split(this.texts[text], this.add);
      bounds[2 * text] = start;
      bounds[2 * text + 1] = this.length;
    }
    return this.numbers.subarray(bounds[2 * text], bounds[2 * text + 1]);
  }

  private readonly add: TermVisitor = (text, from, to) => {
    if (this.length === this.numbers.length) this.numbers = withRoom(this.numbers, this.length + 1);
    const number = this.lexicon.numberOf(text, from, to);
    if (number >= 0) this.numbers[this.length++] = number;
  };
}

/** The `most` frequent terms of the texts that have weight; of equally frequent ones, those that come first. */
export function* chooseVocabulary(split: SplitTexts, weights: Float64Array, most: number): Steps<Vocabulary> {
  const { terms } = split.lexicon;
  let frequencies = new Float64Array(0);
  /** The last text that had each term, counted from 1. */
  let lastText = new Int32Array(0);
  const found: number[] = [];
  yield* eachRow(weights.length, CELLS_A_TEXT, (text) => {
    if (!(weights[text] > 0)) return;
    const numbers = split.numbersOf(text);
    frequencies = withRoom(frequencies, terms.length);
    lastText = withRoom(lastText, terms.length);
    for (let at = 0; at < numbers.length; at++) {
      const term = numbers[at];
      if (lastText[term] === 0) found.push(term);
      if (lastText[term] <= text) frequencies[term] += weights[text];
      lastText[term] = text + 1;
    }
  });
  const kept = found.length > most ? found.sort((a, b) => frequencies[b] - frequencies[a]).slice(0, most) : found;
  yield;
  kept.sort((a, b) => (terms[a] < terms[b] ? -1 : 1));
  const places = new Int32Array(terms.length).fill(-1);
  for (let place = 0; place < kept.length; place++) places[kept[place]] = place;
  return { terms: kept.map((term) => terms[term]), frequencies: kept.map((term) => frequencies[term]), places };
}
