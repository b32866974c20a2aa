import type { SparseMatrix } from '../../data/features.ts';

/** Gives each substring its column. */
export type Vocabulary = Map<string, number>;

/**
 * How often each substring of `length` code points occurs in each text. Substrings that `known` lacks get columns
 * after all of its own; with `learn`, it keeps them.
 */
export function countSubstrings(
  texts: readonly string[],
  length: number,
  known: Vocabulary,
  learn: boolean,
): SparseMatrix {
  const offsets = new Int32Array(texts.length + 1);
  const indices: number[] = [];
  const values: number[] = [];
  let columns = known.size;
  texts.forEach((text, row) => {
    // Numbered afresh for each text, so that a row's sums do not depend on the rows before it.
    const others: Vocabulary = learn ? known : new Map();
    const first = learn ? 0 : known.size;
    const bounds = [0];
    for (const symbol of text) bounds.push(bounds[bounds.length - 1] + symbol.length);
    const found = new Int32Array(Math.max(0, bounds.length - length));
    for (let at = 0; at < found.length; at++) {
      const part = text.slice(bounds[at], bounds[at + length]);
      found[at] = known.get(part) ?? others.get(part) ?? first + others.set(part, first + others.size).size - 1;
    }
    columns = Math.max(columns, first + others.size);
    found.sort().forEach((column, at) => {
      if (at > 0 && column === found[at - 1]) values[values.length - 1]++;
      else {
        indices.push(column);
        values.push(1);
      }
    });
    offsets[row + 1] = indices.length;
  });
  return { values: new Float64Array(values), indices: new Int32Array(indices), offsets, rows: texts.length, columns };
}
