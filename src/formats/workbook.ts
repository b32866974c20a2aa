// What read-excel-file does not tell of a workbook: which sheets are hidden, merged cells, and formulas without values.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import type { Cell } from '../data/column-builder.ts';
import { checkMemory } from './memory.ts';

export interface Sheet {
  name: string;
  hidden: boolean;
  /** Its writer asked the next spreadsheet that opens it to calculate its formulas. */
  awaitsCalculation: boolean;
  rows: Cell[][];
  /** The sheet as the file has it. */
  xml: () => string;
}

const WORKBOOK = 'xl/workbook.xml';
const SHEET = /<(?:\w+:)?sheet\s[^>]*>(?:\s*<\/(?:\w+:)?sheet>)?/g;

function attribute(element: string, name: string): string {
  return new RegExp(`[\\s:]${name}\\s*=\\s*(["'])(.*?)\\1`).exec(element)?.[2] ?? '';
}

/** The sheets that hold cells, and so not those that hold a chart. */
export async function readSheets(bytes: ArrayBuffer): Promise<Sheet[]> {
  const parts = unzipSync(new Uint8Array(bytes), {
    filter({ name, originalSize }) {
      checkMemory(3 * originalSize);
      return /\.(xml|rels)$/.test(name);
    },
  });
  const paths = new Map<string, string>();
  for (const link of strFromU8(parts['xl/_rels/workbook.xml.rels']).match(/<(?:\w+:)?Relationship\s[^>]*>/g) ?? []) {
    const path = attribute(link, 'Target').replace(/^(\/xl\/)?/, 'xl/');
    if (attribute(link, 'Type').endsWith('/worksheet')) paths.set(attribute(link, 'Id'), path);
  }
  // The library fails on a chart's sheet, and knows only "1" for true.
  const workbook = strFromU8(parts[WORKBOOK])
    .replace(SHEET, (element) => (paths.has(attribute(element, 'id')) ? element : ''))
    .replace(/date1904\s*=\s*["']true["']/, 'date1904="1"');
  const mended = zipSync({ ...parts, [WORKBOOK]: strToU8(workbook) }, { level: 0 });
  const elements = workbook.match(SHEET) ?? [];
  return (await readWorkbook(mended.buffer as ArrayBuffer)).map(({ sheet, data }, at) => ({
    name: sheet,
    hidden: /hidden/i.test(attribute(elements[at], 'state')),
    awaitsCalculation: /^(1|true)$/.test(attribute(workbook, 'fullCalcOnLoad')),
    rows: data as Cell[][],
    xml: () => strFromU8(parts[paths.get(attribute(elements[at], 'id')) as string]),
  }));
}

/** Copies a merged cell's value down to each of its rows. A title that spans columns stays one cell. */
export function fillMergedCells(rows: Cell[][], xml: string): void {
  for (const [, letters, first, last] of xml.matchAll(/<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)/g)) {
    const column = [...letters].reduce((number, letter) => 26 * number + letter.charCodeAt(0) - 64, 0) - 1;
    const value = rows[+first - 1]?.[column] ?? null;
    for (const row of value === null ? [] : rows.slice(+first, +last)) row[column] = value;
  }
}

/** The cells whose formulas no spreadsheet has calculated. Programs save them with no value, or all with 0. */
export function uncalculatedCells({ awaitsCalculation }: Sheet, xml: string): string[] {
  const formula =
    /<(?:\w+:)?c\s([^>]*[^/])>\s*<(?:\w+:)?f\b(?:[^>]*\/>|[^>]*>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?/g;
  const cells = /<(\w+:)?f[\s>]/.test(xml) ? [...xml.matchAll(formula)] : [];
  const areAllZero = awaitsCalculation && cells.every(([, , value]) => value === '0');
  const isUnsaved = ([, attributes, value]: string[]): boolean => !value && attribute(` ${attributes}`, 't') !== 'str';
  return cells
    .filter((cell) => areAllZero || isUnsaved(cell))
    .map(([, attributes]) => attribute(` ${attributes}`, 'r'));
}
