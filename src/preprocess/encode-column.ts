import { isMissingNumber } from '../data/cells.ts';
import { invalidData } from '../data/messages.ts';
import { type Column, cellAt, cellPlace, parseTexts, type Table } from '../data/table.ts';
import { readDates } from './dates.ts';
import type { ColumnEncoder } from './encoder.ts';
import { categoryOf, wordsOf } from './tokens.ts';

/** Takes a row's features, by rising feature. */
export interface Sink {
  put(feature: number, value: number): void;
}

export interface ColumnWriter {
  write(row: number, sink: Sink): void;
  /** What to tell the user once every row is written. */
  notes(): (string | undefined)[];
}

type Of<Type> = Extract<ColumnEncoder, { type: Type }>;

const FLOAT32_MAX = 3.4e38;

const positions = new WeakMap<string[], Map<string, number>>();

/** Kept, so that predicting row by row does not index a vocabulary each time. */
function positionsIn(list: string[], keyOf = (item: string): string => item): Map<string, number> {
  if (!positions.has(list)) positions.set(list, new Map(list.map((item, at) => [keyOf(item), at])));
  return positions.get(list) as Map<string, number>;
}

/** Counts the cells that could not be used, and remembers the first. */
class Strays {
  private count = 0;
  private first = 0;

  add(row: number): void {
    if (this.count++ === 0) this.first = row;
  }

  note(table: Table, column: Column, what: string): string | undefined {
    if (this.count === 0) return undefined;
    const more = this.count > 1 ? ` The same goes for ${this.count - 1} more in that column.` : '';
    return `${cellPlace(table, column, this.first)} ${what}${more}`;
  }
}

/** Writes a column's features, of which `start` is the first. */
export function columnWriter(encoder: ColumnEncoder, start: number, table: Table, column: Column): ColumnWriter {
  if (encoder.type === 'category') return categoryWriter(encoder, start, table, column);
  if (encoder.type === 'text') return wordWriter(encoder, start, column);
  return numberWriter(encoder as Of<'number' | 'date'>, start, table, column);
}

function numberWriter(encoder: Of<'number' | 'date'>, start: number, table: Table, column: Column): ColumnWriter {
  const { fill, center, spread } = encoder;
  const dates = encoder.type === 'date' ? readDates(column, encoder.order) : undefined;
  const { unit, decimal } = encoder as Partial<Of<'number'>>;
  const ofTexts = dates?.days ?? parseTexts({ ...column, decimal: column.decimal ?? decimal }, unit);
  const [codes, numbers] = [column.codes, dates ? undefined : column.numbers];
  const periods = encoder.type === 'date' ? encoder.periods : [];
  const strays = new Strays();
  return {
    write(row, sink) {
      const code = codes ? codes[row] : 0;
      const value = code === 0 && numbers ? numbers[row] : ofTexts[code];
      const missing = Number.isNaN(value);
      if (missing && !isMissingNumber(String(cellAt(column, row)))) strays.add(row);
      const scaled = ((missing ? fill : value) - center) / spread;
      if (!(Math.abs(scaled) < FLOAT32_MAX) && (spread !== 1 || center !== 0)) {
        throw invalidData(`${cellPlace(table, column, row)} is too far from the training values. Correct it.`);
      }
      sink.put(start, scaled);
      for (let at = 0; at < periods.length && !missing; at++) {
        const angle = 2 * Math.PI * (value / periods[at] - Math.floor(value / periods[at]));
        sink.put(start + 1 + 2 * at, Math.sin(angle));
        sink.put(start + 2 + 2 * at, Math.cos(angle));
      }
    },
    notes: () => [
      dates?.note,
      strays.note(table, column, `is not a ${encoder.type}, and was read as a missing value.`),
    ],
  };
}

function categoryWriter({ categories }: Of<'category'>, start: number, table: Table, column: Column): ColumnWriter {
  const known = positionsIn(categories, (category) => categoryOf(category));
  const find = (cell: string | number): number => known.get(categoryOf(cell, column.decimal)) ?? -1;
  const { codes, numbers } = column;
  const ofTexts = Int32Array.from(column.texts, find);
  const strays = new Strays();
  return {
    write(row, sink) {
      const isNumber = numbers && !Number.isNaN(numbers[row]);
      const feature = isNumber ? find(numbers[row]) : ofTexts[codes ? codes[row] : 0];
      if (feature >= 0) sink.put(start + feature, 1);
      else if (categoryOf(cellAt(column, row), column.decimal) !== '') strays.add(row);
    },
    notes: () => [strays.note(table, column, 'was not seen in training, and counts as none of the known categories.')],
  };
}

function wordWriter({ words, rarities }: Of<'text'>, start: number, column: Column): ColumnWriter {
  const known = positionsIn(words);
  return {
    write(row, sink) {
      const counts = new Map<number, number>();
      for (const word of wordsOf(cellAt(column, row))) {
        const feature = known.get(word);
        if (feature !== undefined) counts.set(feature, (counts.get(feature) ?? 0) + 1);
      }
      const features = [...counts.keys()].sort((a, b) => a - b);
      const values = features.map((feature) => (1 + Math.log(counts.get(feature) as number)) * rarities[feature]);
      const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
      for (const [at, feature] of features.entries()) sink.put(start + feature, values[at] / length);
    },
    notes: () => [],
  };
}
