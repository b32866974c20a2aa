// Cells that hold several values: vectors and tags.
import { isMissing, isMissingNumber, parseNumber } from '../data/cells.ts';
import type { Column } from '../data/table.ts';

const BRACKETS = /^(?:\[(.*)\]|\((.*)\)|\{(.*)\})$/s;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/g;

export function isBracketed(text: string): boolean {
  return BRACKETS.test(text);
}

/** The items of a list as JSON, Python, NumPy or PostgreSQL write it, or with `|`, `;` or `,` between them. */
export function itemsOf(text: string): string[] {
  if (isMissing(text)) return [];
  const inner = BRACKETS.exec(text)?.slice(1).join('').trim() ?? text;
  if (inner !== text && /^["'].*["']$/s.test(inner)) {
    return Array.from(inner.matchAll(QUOTED), ([, double, single]) => (double ?? single).replace(/\\(["'\\])/g, '$1'));
  }
  const separator = ['|', ';', ','].find((mark) => inner.includes(mark)) ?? (/^[-+.\d\se]+$/i.test(inner) && /\s+/);
  const items = separator ? inner.split(separator) : [inner];
  return inner === '' ? [] : items.map((item) => item.trim().replace(/^"(.*)"$/, '$1'));
}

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
