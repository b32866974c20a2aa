// The cells of one sheet of an xlsx workbook.
import { parsePlain } from '../data/cells.ts';
import type { Cell } from '../data/column-builder.ts';
import { checkMemory } from './memory.ts';
import { attributesOf, childOf, readElements, type XmlElement } from './xml.ts';

/** What the workbook holds for all its sheets. */
export interface Lookups {
  strings: string[];
  isDateStyle: boolean[];
  /** The number of the day on which 1970 began. */
  epoch: number;
  /** Its writer asked the next spreadsheet that opens it to calculate its formulas. */
  awaitsCalculation: boolean;
}

export interface Cells {
  /** All of one length. */
  rows: Cell[][];
  /** How many cells have a value. */
  filled: number;
  /** The addresses of the formulas that no spreadsheet has calculated. */
  uncalculated: string[];
}

interface Formula {
  address: string;
  type?: string;
  value?: string;
}

/**
 * A cell as nearly all are written, with its address, style, type and value; or else any cell. An XML parser takes
 * three times as long over the first kind, so it gets only the second.
 */
const CELL =
  /<c r="(\w+)"(?: s="(\d+)")?(?: t="(\w+)")?(?:><(?:v|is><t)>([^<&]*)<\/(?:v|t><\/is)><\/c>| ?\/>)|<(?:\w+:)?c(?=[\s/>])[^>]*(?:(?<=\/)>|>.*?(?:<\/(?:\w+:)?c\s*>|$))/gs;
const DAY = 86_400_000;

export function readCells(xml: string, lookups: Lookups): Cells {
  const end = xml.lastIndexOf('sheetData');
  if (end < 0 || !/worksheet\s*>\s*$/.test(xml.slice(-1000))) throw new Error('The sheet is cut short.');
  const grid = new Grid();
  const formulas: Formula[] = [];
  CELL.lastIndex = 0;
  for (let match = CELL.exec(xml); match && match.index < end; match = CELL.exec(xml)) {
    if (match[1]) grid.set(match[1], cellOf(match[4], match[3], match[2], lookups));
    else {
      readElements(match[0], 'c', (element) => {
        const { r: address = '', s: style, t: type } = element.attributes;
        const inline = childOf(element, 'is');
        const value = inline ? writtenText(inline) : childOf(element, 'v')?.text;
        if (childOf(element, 'f')) formulas.push({ address, type, value });
        grid.set(address, cellOf(value, type, style, lookups));
      });
    }
  }
  const rows = grid.finish();
  const merges = /<(\w+:)?mergeCells\b.*mergeCells\s*>/s.exec(xml.slice(end));
  if (merges) for (const { ref = '' } of attributesOf(merges[0], 'mergeCell')) fillMerged(rows, ref);
  return { rows, filled: grid.filled, uncalculated: uncalculatedOf(formulas, lookups) };
}

function cellOf(written = '', type = 'n', style: string | undefined, lookups: Lookups): Cell {
  if (written === '' || type === 'e') return null;
  if (type === 'n') {
    const number = parsePlain(written) || Number(written);
    if (Number.isNaN(number)) throw new Error(`${written} is no number.`);
    return style && lookups.isDateStyle[+style] ? new Date(Math.floor((number - lookups.epoch) * DAY)) : number;
  }
  if (type === 'b') return written === '1' || written === 'true';
  if (type === 'd') return new Date(written);
  return (type === 's' ? lookups.strings[+written] : unescaped(written)).trim() || null;
}

/** A text's runs of different fonts, joined, without its guides to pronunciation. */
function writtenText({ name, text, children }: XmlElement): string {
  return name === 't' ? text : name === 'rPh' ? '' : children.map(writtenText).join('');
}

export function richText(element: XmlElement): string {
  return unescaped(writtenText(element));
}

/** Control characters are written as in _x000D_. */
function unescaped(text: string): string {
  return text.includes('_x') ? text.replace(/_x([\da-fA-F]{4})_/g, (_, hex) => String.fromCharCode(+`0x${hex}`)) : text;
}

/** Programs save formulas with no value, or all with 0. A text may be empty. */
function uncalculatedOf(formulas: Formula[], { awaitsCalculation }: Lookups): string[] {
  const areAllZero = awaitsCalculation && formulas.every(({ value }) => value === '0');
  return formulas.filter(({ type, value }) => areAllZero || (!value && type !== 'str')).map(({ address }) => address);
}

/** The row and the column of an address such as AB12, counted from 0. */
function placeOf(address: string): [number, number] {
  let [row, column] = [0, 0];
  for (let at = 0; at < address.length; at++) {
    const code = address.charCodeAt(at);
    if (code >= 65) column = 26 * column + code - 64;
    else row = 10 * row + code - 48;
  }
  if (row < 1 || row > 2 ** 24 || column < 1 || column > 2 ** 16) throw new Error(`${address} is no address.`);
  return [row - 1, column - 1];
}

/** Copies a merged cell's value down to each of its rows. A title that spans columns stays one cell. */
function fillMerged(rows: Cell[][], range: string): void {
  const [from, to = from] = range.split(':');
  const [[first, column], [last]] = [placeOf(from), placeOf(to)];
  const value = rows[first]?.[column] ?? null;
  if (value !== null) for (const row of rows.slice(first + 1, last + 1)) row[column] = value;
}

/** Grows to hold the cells that have values. */
class Grid {
  filled = 0;
  private readonly rows: Cell[][] = [];
  /** Each new row is a copy of this one, and so seldom has to grow. */
  private readonly blank: Cell[] = [];

  set(address: string, cell: Cell): void {
    if (cell === null) return;
    const { rows, blank } = this;
    const [row, column] = placeOf(address);
    pad(blank, column + 1);
    if (row > rows.length) checkMemory(8 * (row - rows.length) * blank.length);
    while (rows.length <= row) rows.push(blank.slice());
    pad(rows[row], column)[column] = cell;
    this.filled++;
  }

  finish(): Cell[][] {
    checkMemory(8 * (this.rows.length * this.blank.length - this.filled));
    return this.rows.map((row) => pad(row, this.blank.length));
  }
}

function pad(row: Cell[], length: number): Cell[] {
  while (row.length < length) row.push(null);
  return row;
}
