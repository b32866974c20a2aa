import type { Cell } from '../data/column-builder.ts';
import { invalidData } from '../data/messages.ts';
import type { Table } from '../data/table.ts';
import type { Chunks } from './blocks.ts';
import { builderFor, gridOfRows, isBatchFull, tablesOfGrid } from './grid.ts';
import type { Reading } from './options.ts';
import { decodeUtf8, textBlocks, wholeBytes, withHead } from './source.ts';

type Fields = Record<string, unknown>;

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/** A whole number of 16 digits or more, where a value begins. */
const LONG_INTEGER = /[:,[]\s*-?\d{16,}(?![\d.eE])/;
const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;

/** Puts quotes around the whole numbers that would lose digits, such as 64-bit identifiers. */
function withExactIntegers(text: string): string {
  if (!LONG_INTEGER.test(text)) return text;
  const isInexact = (token: string): boolean => /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token));
  return text.replace(TEXT_OR_NUMBER, (token) => (isInexact(token) ? `"${token}"` : token));
}

function parse(written: string, place: string): unknown {
  const text = withExactIntegers(written);
  try {
    return JSON.parse(text);
  } catch {
    try {
      // Python writes a missing number as NaN, which JSON does not have.
      return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|NaN/g, (token) => (token === 'NaN' ? 'null' : token)));
    } catch (error) {
      throw invalidData(`${place} is not valid JSON: ${(error as Error).message.replace(/\p{Cc}/gu, ' ')}.`, error);
    }
  }
}

/** A line that is a whole object, then the start of another. */
const STARTS_LINES = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/;
const FIRST_LINE_BYTES = 2 ** 22;
/** A document's text and its objects, over its bytes. */
const GROWTH = 4;

/** JSON Lines, or one JSON document. */
export async function* readTables(source: Chunks, reading: Reading): AsyncGenerator<Table> {
  const [head, chunks] = await withHead(source, FIRST_LINE_BYTES);
  if (STARTS_LINES.test(head)) return yield* readLines(textBlocks(chunks), reading);
  const document = parse(decodeUtf8(await wholeBytes(chunks, GROWTH)), 'The file');
  const rows = rowsOf(document);
  if (rows.length > 0 && rows.every(Array.isArray)) {
    const names = isObject(document) && Array.isArray(document.columns) ? [document.columns] : [];
    return yield* tablesOfGrid(gridOfRows([...names, ...rows] as Cell[][]), {
      ...reading,
      header: names.length > 0 || reading.header,
    });
  }
  const builder = builderFor(reading);
  for (const record of rows) builder.addRecord(record);
  yield builder.take();
}

async function* readLines(blocks: AsyncIterable<string>, reading: Reading): AsyncGenerator<Table> {
  const builder = builderFor(reading);
  let line = 0;
  for await (const block of blocks) {
    for (const text of block.slice(0, -1).split('\n')) {
      line++;
      if (text.trim() !== '') builder.addRecord(parse(text, `Line ${line}`), line);
    }
    if (isBatchFull(builder, reading)) yield builder.take();
  }
  yield builder.take();
}

/** The rows of an array, of an object around one (`{"data": […]}`), of an object of columns, or of one record. */
function rowsOf(document: unknown): unknown[] {
  if (Array.isArray(document)) return document;
  if (!isObject(document)) throw invalidData('The JSON holds no rows. Give an array of objects.');
  const members = Object.values(document);
  const lists = members.filter((member) => Array.isArray(member) && isObject(member[0])) as unknown[][];
  if (lists.length > 0) return lists.reduce((longest, list) => (list.length > longest.length ? list : longest));
  if (members.length === 0 || !members.every(isObject)) return [document];
  const keys = Object.keys(members[0]);
  if (!keys.every((key) => /^\d+$/.test(key))) return members;
  const columns = Object.entries(document as Record<string, Fields>);
  const uneven = columns.find(([, cells]) => Object.keys(cells).length !== keys.length);
  if (uneven) throw invalidData(`The columns "${columns[0][0]}" and "${uneven[0]}" differ in length.`);
  return keys.map((key) => Object.fromEntries(columns.map(([name, cells]) => [name, cells[key]])));
}
