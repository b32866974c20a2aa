/** The mark between the whole part of a number and its fraction. */
export type Decimal = '.' | ',';

const MISSING = /^(|na|n\/a|n\.a\.|#n\/a|<na>|nan|nat|null|\\n|\?)$/i;
const NO_NUMBER = /^(none|nil|missing|unknown|undefined|[-–—.]+)$/i;

/** Whether the text stands for a missing value in any kind of column. */
export function isMissing(text: string): boolean {
  return text.length <= 4 && MISSING.test(text);
}

/** Among numbers or dates, words such as "none" are missing values too. Among categories they are categories. */
export function isMissingNumber(text: string): boolean {
  return isMissing(text) || NO_NUMBER.test(text);
}

const LETTER_E = 101;
const POWERS = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * A text that is a number as programs write it (-12.5, 1.25e-3), or else NaN. With up to 15 digits both terms of the
 * division are exact, so it rounds correctly.
 */
export function parsePlain(text: string, decimal: Decimal = '.'): number {
  const { length } = text;
  const mark = decimal === '.' ? 46 : 44;
  const start = Number(text.charCodeAt(0) === 45);
  let digits = 0;
  let point = -1;
  for (let at = start; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
    else if (code === mark && point < 0) point = at;
    else return (code | 32) === LETTER_E && point >= 0 && decimal === '.' && /\d$/.test(text) ? Number(text) : NaN;
  }
  const count = length - start - (point < 0 ? 0 : 1);
  if (count < 1) return NaN;
  if (count <= 15) return ((1 - 2 * start) * digits) / POWERS[point < 0 ? 0 : length - point - 1];
  return decimal === '.' ? Number(text) : NaN;
}

/** The same, but NaN too where the digits may be a code, which a number would not give back. */
export function parseQuantity(text: string, decimal: Decimal = '.'): number {
  const number = parsePlain(text, decimal);
  if (!Number.isInteger(number)) return Number.isFinite(number) ? number : NaN;
  return text.length > 15 || (text.length > 1 && text.charCodeAt(0) === 48) ? NaN : number;
}

/** Digits in groups of three (or two, as in India), then a fraction and an exponent. */
const WRITTEN = {
  '.': /^[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}([,'’\s]\d{2,3})*[,'’\s]\d{3})(\.\d*)?(e[+-]?\d+)?$/i,
  ',': /^[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d+)?(e[+-]?\d+)?$/i,
};

/** Spares most words, codes and dates the full test. */
function cannotBeNumber(text: string): boolean {
  return text.length > 400 || /[a-df-z:/]|\d-\d|^[^\d０-９]*$/i.test(text);
}

/** Without wide characters, currency or percent signs, and with any way to write a negative turned into a minus. */
function bareNumber(text: string): string {
  if (/^-?\$?[\d.,]+%?$/.test(text)) return text.replace('$', '').replace('%', '');
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/\s?\p{Sc}\s?|\s?%$/gu, '')
    .replace(/[−–]/, '-')
    .replace(/^\((.*)\)$|^(.*)-$/, '-$1$2');
}

function parseWritten(text: string, decimal: Decimal): number {
  const bare = bareNumber(text);
  if (!WRITTEN[decimal].test(bare)) return NaN;
  const plain = decimal === '.' ? bare.replace(/[,'’\s]/g, '') : bare.replace(/[.'’\s]/g, '').replace(',', '.');
  const number = Number(text.endsWith('%') && !/e/i.test(plain) ? `${plain}e-2` : plain);
  return Number.isFinite(number) ? number : NaN;
}

/**
 * A number as people write it (1,234.5, 1.234,5, −3, $5, (5), 5-, 12%), or NaN.
 * `decimal` decides only where both readings are possible, as in 1,234.
 */
export function parseNumber(text: string, decimal: Decimal = '.'): number {
  const plain = parsePlain(text, decimal);
  if (Number.isFinite(plain)) return plain;
  if (cannotBeNumber(text)) return NaN;
  const written = parseWritten(text, decimal);
  return Number.isNaN(written) ? parseWritten(text, decimal === '.' ? ',' : '.') : written;
}

/** Neither a number nor a missing one. */
export function isWord(text: string, decimal: Decimal = '.'): boolean {
  return Number.isNaN(parseNumber(text, decimal)) && !isMissingNumber(text);
}

/** Digits that a number would not give back: 007, or more than it can hold. */
export function isCode(text: string): boolean {
  return /^(0\d+|-?\d{16,})$/.test(text);
}

/** What a cell says in any spelling of true and false, or undefined if it is none. */
export function truthOfCell(cell: unknown): boolean | undefined {
  if (/^(true|yes|t|y|\+?1(\.0+)?)$/i.test(String(cell))) return true;
  return /^(false|no|f|n|0(\.0+)?)$/i.test(String(cell)) ? false : undefined;
}

/** One key for the ways to write a word: "Male." and "MALE" are male. */
export function foldCase(word: string): string {
  const text = word
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/(?<=\p{L})\.$/u, '');
  // In short codes the letter case can be the whole difference: Aa, AA.
  return text.length > 2 || /^no$/i.test(text) ? text.toLowerCase() : text;
}

/** This many more texts for one mark than for the other settle it. */
const CLEAR_LEAD = 8;

/** The mark that most of the texts need, if any needs one, and the first text that has two readings. */
export function findDecimal(texts: Iterable<string>): { decimal?: Decimal; ambiguous?: string } {
  let lead = 0;
  let ambiguous: string | undefined;
  for (const text of texts) {
    if (Math.abs(lead) >= CLEAR_LEAD) break;
    if (!/[.,]/.test(text) || cannotBeNumber(text)) continue;
    const bare = bareNumber(text);
    const [byPoint, byComma] = [WRITTEN['.'].test(bare), WRITTEN[','].test(bare)];
    if (byPoint && byComma) ambiguous ??= text;
    else lead += Number(byPoint) - Number(byComma);
  }
  return { decimal: lead === 0 ? undefined : lead > 0 ? '.' : ',', ambiguous };
}
