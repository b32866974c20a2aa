import type { Random } from '../../core/random.ts';
import type { WordShares } from './words.ts';

/** About this many texts are predicted, however long the row is. */
const TEXTS = 2000;
const MOST_ORDERS = 50;

/**
 * A string kernel has no feature for a word. So the text is built up from nothing, one distinct word at a time and each
 * in its own places, and a word is credited with the change that it makes. A text without spaces has no words.
 */
export async function wordsOfString(
  text: string,
  measure: (texts: string[]) => Promise<number[]>,
  random: Random,
): Promise<WordShares> {
  const words = [...new Set(text.match(/\S+/g))];
  const shares: WordShares = new Map();
  if (words.length < 2) return shares;
  const orders = Math.min(MOST_ORDERS, Math.ceil(TEXTS / (2 * words.length)));
  for (let round = 0; round < orders; round++) {
    random.shuffle(words);
    for (const order of [words, words.toReversed()]) {
      const turnOf = new Map(order.map((word, turn) => [word, turn]));
      const after = (turns: number): string =>
        text.replace(/(\S+)\s*/g, (spaced, word) => ((turnOf.get(word) as number) < turns ? spaced : ''));
      const values = await measure(Array.from({ length: order.length + 1 }, (_, turns) => after(turns)));
      for (const [turn, word] of order.entries())
        shares.set(word, (shares.get(word) ?? 0) + (values[turn + 1] - values[turn]) / (2 * orders));
    }
  }
  return shares;
}
