import { type Decimal, findDecimal, isCode, isWord, parseNumber, parseQuantity } from './cells.ts';
import type { NumberArray } from './features.ts';
import type { Column } from './table.ts';

/** A cell from a file or a record. */
export type Cell = string | number | bigint | boolean | Date | null | undefined;

/** The array, or a longer copy of it, with room for `length` items. */
export function withRoom<Values extends NumberArray>(values: Values, length: number): Values {
  if (length <= values.length) return values;
  const longer = new (values.constructor as new (length: number) => Values)(Math.max(length, 2 * values.length));
  longer.set(values);
  return longer;
}

export function cellText(cell: Cell): string {
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : cell.toISOString().replace('T00:00:00.000Z', '');
  return String(cell ?? '').trim();
}

/** The counts of distinct texts at which a column thinks again about how to store its cells. */
const [EARLY, BYTE, MANY] = [32, 256, 16_384];
const ASCII = 128;

/** An array of numbers and missing values as numbers and NaN, or undefined if it holds anything else. */
function vectorOf(items: ArrayLike<unknown>): Float64Array | undefined {
  const vector = new Float64Array(items.length);
  for (let at = 0; at < items.length; at++) {
    const item = items[at] ?? NaN;
    if (typeof item === 'number') vector[at] = item;
    else if (typeof item === 'bigint' && Number.isSafeInteger(Number(item))) vector[at] = Number(item);
    else return undefined;
  }
  return vector;
}

/**
 * Collects a column's cells. Texts are kept as written, a byte a cell, while there are few distinct ones.
 * When there come to be many and they are numbers, the column holds numbers from then on.
 */
export class ColumnBuilder {
  rows = 0;
  private texts = [''];
  /** Dropped when the texts turn out hardly ever to repeat. */
  private codeOf: Map<string, number> | undefined = new Map([['', 0]]);
  /** A quicker way to the code of a single digit or letter, in a column long enough to gain by it. */
  private codeOfCharacter: Int32Array | undefined;
  private codes: Uint8Array | Int32Array = new Uint8Array(8);
  private numbers: Float64Array | undefined;
  private vectors: Column['vectors'];
  private parses = false;
  private decimal: Decimal | undefined;
  private readonly verbatim: boolean;

  /** `decimal` holds unless the cells show otherwise. A `verbatim` column never gives up its texts. */
  constructor(decimal?: Decimal, verbatim = false) {
    this.decimal = decimal;
    this.verbatim = verbatim;
  }

  /** Once the column holds numbers, the decimal mark with which a reader may parse its cells ahead of it. */
  get numberFormat(): Decimal | undefined {
    return this.parses ? (this.decimal ?? '.') : undefined;
  }

  push(cell: Cell): void {
    if (typeof cell === 'number') this.pushNumber(cell);
    else if (!this.parses) this.pushText(typeof cell === 'string' ? cell : cellText(cell));
    else {
      const plain = typeof cell === 'string' ? parseQuantity(cell, this.decimal) : NaN;
      if (!Number.isNaN(plain)) this.pushNumber(plain);
      else this.pushParsed(cellText(cell));
    }
  }

  /** Adds an array as one cell. Unless it holds numbers, it is kept as JSON text. */
  pushList(items: ArrayLike<Cell>): void {
    const vector = items.length > 0 && vectorOf(items);
    if (vector) {
      this.vectors ??= [];
      this.vectors[this.texts.length] = vector;
      this.pushCode(this.texts.push('[…]') - 1);
      this.reconsider();
    } else this.pushText(JSON.stringify(Array.from(items, cellText)));
  }

  /** Adds empty cells up to the given number of rows. */
  pad(rows: number): void {
    while (this.rows < rows) this.pushCode(0);
  }

  finish(name: string): Column {
    const { rows, texts, vectors } = this;
    if (!this.parses && texts.length < BYTE) this.learnDecimal();
    const codes = this.numbers && texts.length === 1 ? undefined : withRoom(this.codes, rows).subarray(0, rows);
    return { name, texts, codes, numbers: this.numbers?.subarray(0, rows), vectors, decimal: this.decimal };
  }

  private pushNumber(number: number): void {
    this.numbers ??= new Float64Array(this.rows).fill(NaN);
    if (this.rows >= this.numbers.length) this.numbers = withRoom(this.numbers, this.rows + 8);
    this.numbers[this.rows++] = number;
  }

  private pushParsed(text: string): void {
    const number = text === '' || isCode(text) ? NaN : parseNumber(text, this.decimal);
    if (Number.isNaN(number)) this.pushText(text);
    else this.pushNumber(number);
  }

  private pushCode(code: number): void {
    if (this.rows >= this.codes.length) this.codes = withRoom(this.codes, this.rows + 1);
    this.codes[this.rows] = code;
    if (this.numbers) this.pushNumber(NaN);
    else this.rows++;
  }

  private pushText(text: string): void {
    const known = text.length === 1 ? this.findCharacter(text) : this.codeOf?.get(text);
    if (known === undefined) this.pushUnknown(text.trim());
    else this.pushCode(known);
  }

  private findCharacter(text: string): number | undefined {
    const character = text.charCodeAt(0);
    if (character >= ASCII || this.rows < ASCII) return this.codeOf?.get(text);
    this.codeOfCharacter ??= new Int32Array(ASCII);
    this.codeOfCharacter[character] ||= this.codeOf?.get(text) ?? 0;
    return this.codeOfCharacter[character] || undefined;
  }

  private pushUnknown(text: string): void {
    const known = text === '' ? 0 : this.codeOf?.get(text);
    if (known === undefined) this.codeOf?.set(text, this.texts.length);
    this.pushCode(known ?? this.texts.push(text) - 1);
    if (known === undefined) this.reconsider();
  }

  private reconsider(): void {
    const { length } = this.texts;
    if (length === BYTE || (length === EARLY && this.rows < 1.5 * EARLY)) {
      if (!this.parses) this.learnDecimal();
      if (this.gainsByParsing()) this.startParsing();
      else if (length === BYTE) this.codes = Int32Array.from(this.codes);
    } else if (length === MANY && this.rows < 1.02 * MANY) this.codeOf = undefined;
  }

  private learnDecimal(): void {
    this.decimal = findDecimal(this.texts).decimal ?? this.decimal;
  }

  private gainsByParsing(): boolean {
    if (this.verbatim || this.parses || this.vectors || this.texts.some(isCode)) return false;
    return this.texts.filter((text) => isWord(text, this.decimal)).length <= this.texts.length / 8;
  }

  private startParsing(): void {
    const { rows, texts, codes, numbers } = this;
    this.rows = 0;
    this.texts = [''];
    this.codeOf = new Map([['', 0]]);
    this.codeOfCharacter = undefined;
    this.codes = new Uint8Array(8);
    this.numbers = new Float64Array(rows);
    this.parses = true;
    for (let row = 0; row < rows; row++) this.push(codes[row] ? texts[codes[row]] : numbers?.[row]);
  }
}
