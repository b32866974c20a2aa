import { Random } from '../../src/core/random.ts';
import { finishSteps } from '../../src/core/steps.ts';
import { denseRow, type Features, type Matrix } from '../../src/data/features.ts';
import { cellAt, numbersOf, type Table } from '../../src/data/table.ts';
import { csvLine } from '../../src/formats/csv-line.ts';
import type { ReadOptions } from '../../src/formats/options.ts';
import { parseDataset } from '../../src/formats/read.ts';
import type { Source } from '../../src/formats/source.ts';
import * as inSteps from '../../src/preprocess/encoder.ts';

export const rowsOf = (x: Features): number[][] =>
  Array.from({ length: (x as Matrix).rows }, (_, row) => [...denseRow(x as Matrix, row)]);

/** Each column's cells by its name, as numbers where they are numbers. */
export function cellsOf(table: Table): Record<string, (string | number)[]> {
  const cells = table.columns.map((column) => [
    column.name,
    Array.from(numbersOf(column), (number, row) => (Number.isNaN(number) ? cellAt(column, row) : number)),
  ]);
  return Object.fromEntries(cells);
}

/** What a table's file holds, as plain arrays. */
export async function readPlain(source: Source, options?: ReadOptions) {
  const { x, y, target, notes = [] } = await parseDataset(source, options);
  return { x: cellsOf(x as Table), y: [...y], target, notes: notes.join('\n') };
}

/** The text's bytes, `size` at a time. */
export async function* inChunks(text: string | Uint8Array, size: number): AsyncGenerator<Uint8Array> {
  const bytes = typeof text === 'string' ? new TextEncoder().encode(text) : text;
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export const fitEncoder = (...given: Parameters<typeof inSteps.fitEncoder>) =>
  finishSteps(inSteps.fitEncoder(...given));
export const encode = (...given: Parameters<typeof inSteps.encode>) => finishSteps(inSteps.encode(...given));

/** Seeded records. `make` gets the row's number and a stream of random numbers. */
export function makeRecords<Row>(count: number, make: (row: number, random: Random) => Row, seed = 1): Row[] {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, row) => make(row, random));
}

export function csvOf(records: object[]): string {
  return [Object.keys(records[0]), ...records.map(Object.values)].map(csvLine).join('');
}
