// Cells that hold several numbers.

import { isMissingNumber, parseNumber } from '../data/cells.ts';
import { itemsOf } from '../data/items.ts';
import type { Column } from '../data/table.ts';

/** The numbers in a text, with NaN for a missing one, or undefined if it holds anything else. */
export function parseVector(text: string): Float64Array | undefined {
  const items = itemsOf(text);
  const vector = new Float64Array(items.length);
  for (let at = 0; at < items.length; at++) {
    vector[at] = parseNumber(items[at]);
    if (Number.isNaN(vector[at]) && !isMissingNumber(items[at])) return undefined;
  }
  return vector;
}

const vectorsOfTexts = new WeakMap<string[], (Float64Array | undefined)[]>();

/** The numbers in each of a column's texts. They are kept, since fitting, encoding and every fold read the same. */
export function readVectors({ texts, vectors }: Column): (Float64Array | undefined)[] {
  const read = vectorsOfTexts.get(texts) ?? texts.map((text, code) => vectors?.[code] ?? parseVector(text));
  vectorsOfTexts.set(texts, read);
  return read;
}
