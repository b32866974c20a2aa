import { isMissing } from './cells.ts';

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
