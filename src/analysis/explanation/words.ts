// From the features of texts and tags back to the words that a person wrote.
import type { Inputs } from '../../data/inputs.ts';
import { cellAt } from '../../data/table.ts';
import { matchColumns } from '../../preprocess/match.ts';
import { summarizeColumns } from '../../preprocess/summary.ts';
import { termsOf, wordsOf } from '../../preprocess/tokens.ts';
import type { Encoder } from '../../preprocess/types.ts';

/** Contributions by word. */
export type WordShares = Map<string, number>;

interface WordColumn {
  start: number;
  terms: string[];
  /** For each run of characters in the row, the words that hold it. */
  holders?: Map<string, string[]>;
}

/** The words of the first row of the inputs. Columns are numbered among those in use. */
export class Vocabulary {
  private readonly columns = new Map<number, WordColumn>();
  private readonly selected: number[] | undefined;

  constructor(encoder: Encoder | undefined, inputs: Inputs) {
    this.selected = encoder?.selected;
    if (encoder?.kind !== 'table') return;
    const places = summarizeColumns(encoder).filter(({ type }) => type !== 'ignore');
    for (const [at, column] of encoder.columns.filter(({ type }) => type !== 'ignore').entries()) {
      const { start } = places[at];
      if (column.type === 'tags') this.columns.set(at, { start, terms: column.tags });
      if (column.type !== 'text') continue;
      const hasRuns = column.ngrams === 'characters';
      const holders = hasRuns ? holdersOfRuns(String(cellAt(matchColumns(encoder, inputs).columns[at], 0))) : undefined;
      this.columns.set(at, { start, terms: column.words, holders });
    }
  }

  hasWords(column: number): boolean {
    return this.columns.has(column);
  }

  /** Turns contributions by feature into each column's by word. A run of characters is split among its words. */
  name(ofFeatures: Map<number, number>): Map<number, WordShares> {
    const named = new Map<number, WordShares>();
    for (const [column, { start, terms, holders }] of this.columns) {
      const shares: WordShares = new Map();
      for (const [feature, contribution] of ofFeatures) {
        const term = terms[(this.selected?.[feature] ?? feature) - start];
        const words = term === undefined ? [] : (holders?.get(term) ?? [term]);
        for (const word of words) shares.set(word, (shares.get(word) ?? 0) + contribution / words.length);
      }
      named.set(column, shares);
    }
    return named;
  }
}

function holdersOfRuns(text: string): Map<string, string[]> {
  const holders = new Map<string, string[]>();
  for (const stretch of text.match(/\S+/g) ?? []) {
    const words = wordsOf(stretch);
    // "Good," is the word "good". What is not one word, such as an address or a smiley, stays as it was written.
    const name = words.length === 1 ? words[0] : stretch;
    for (const run of termsOf(stretch, 'characters').filter((term) => term.startsWith('#')))
      holders.set(run, [...(holders.get(run) ?? []), name]);
  }
  return holders;
}
