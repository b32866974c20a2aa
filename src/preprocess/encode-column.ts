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
  readonly table: Table;
  readonly column: Column;
  private readonly what: string;
  private count = 0;
  private first = 0;

  constructor(table: Table, column: Column, what: string) {
    [this.table, this.column, this.what] = [table, column, what];
  }

  add(row: number): void {
    if (this.count++ === 0) this.first = row;
  }

  note(): string | undefined {
    if (this.count === 0) return undefined;
    const more = this.count > 1 ? ` The same goes for ${this.count - 1} more in that column.` : '';
    return `${cellPlace(this.table, this.column, this.first)} ${this.what}${more}`;
  }
}

/** Writes a column's features, of which `start` is the first. */
export function columnWriter(encoder: ColumnEncoder, start: number, table: Table, column: Column): ColumnWriter {
  if (encoder.type === 'category') return new CategoryWriter(encoder, start, table, column);
  if (encoder.type === 'text') return wordWriter(encoder, start, column);
  return new NumberWriter(encoder as Of<'number' | 'date'>, start, table, column);
}

class NumberWriter implements ColumnWriter {
  private readonly fill: number = 0;
  private readonly center: number = 0;
  private readonly spread: number = 1;
  private readonly periods: number[];
  private readonly start: number;
  private readonly codes: Column['codes'];
  private readonly numbers: Column['numbers'];
  private readonly ofTexts: Float64Array;
  private readonly dateNote: string | undefined;
  private readonly strays: Strays;

  constructor(encoder: Of<'number' | 'date'>, start: number, table: Table, column: Column) {
    const dates = encoder.type === 'date' ? readDates(column, encoder.order) : undefined;
    const { unit, decimal } = encoder as Partial<Of<'number'>>;
    [this.fill, this.center, this.spread] = [encoder.fill, encoder.center, encoder.spread];
    this.periods = encoder.type === 'date' ? encoder.periods : [];
    this.start = start;
    [this.codes, this.numbers] = [column.codes, dates ? undefined : column.numbers];
    this.ofTexts = dates?.days ?? parseTexts({ ...column, decimal: column.decimal ?? decimal }, unit);
    this.dateNote = dates?.note;
    this.strays = new Strays(table, column, `is not a ${encoder.type}, and was read as a missing value.`);
  }

  write(row: number, sink: Sink): void {
    const code = this.codes ? this.codes[row] : 0;
    const value = code === 0 && this.numbers ? this.numbers[row] : this.ofTexts[code];
    const scaled = (value - this.center) / this.spread;
    sink.put(this.start, Math.abs(scaled) < FLOAT32_MAX ? scaled : this.unusual(row, value));
    if (this.periods.length > 0 && !Number.isNaN(value)) this.writeCycles(value, sink);
  }

  notes(): (string | undefined)[] {
    return [this.dateNote, this.strays.note()];
  }

  /** The feature for a value that is missing or huge. */
  private unusual(row: number, value: number): number {
    const { table, column } = this.strays;
    if (Number.isNaN(value)) {
      if (!isMissingNumber(String(cellAt(column, row)))) this.strays.add(row);
      return (this.fill - this.center) / this.spread;
    }
    if (this.spread === 1 && this.center === 0) return value;
    throw invalidData(`${cellPlace(table, column, row)} is too far from the training values. Correct it.`);
  }

  private writeCycles(day: number, sink: Sink): void {
    for (let at = 0; at < this.periods.length; at++) {
      const turns = day / this.periods[at];
      const angle = 2 * Math.PI * (turns - Math.floor(turns));
      sink.put(this.start + 1 + 2 * at, Math.sin(angle));
      sink.put(this.start + 2 + 2 * at, Math.cos(angle));
    }
  }
}

class CategoryWriter implements ColumnWriter {
  private readonly start: number;
  private readonly column: Column;
  private readonly known: Map<string, number>;
  private readonly ofTexts: Int32Array;
  private readonly strays: Strays;

  constructor({ categories }: Of<'category'>, start: number, table: Table, column: Column) {
    [this.start, this.column] = [start, column];
    this.known = positionsIn(categories, (category) => categoryOf(category));
    this.ofTexts = Int32Array.from(column.texts, (text) => this.find(text));
    this.strays = new Strays(table, column, 'was not seen in training, and counts as none of the known categories.');
  }

  write(row: number, sink: Sink): void {
    const { codes, numbers, decimal } = this.column;
    const isNumber = numbers && !Number.isNaN(numbers[row]);
    const feature = isNumber ? this.find(numbers[row]) : this.ofTexts[codes ? codes[row] : 0];
    if (feature >= 0) sink.put(this.start + feature, 1);
    else if (categoryOf(cellAt(this.column, row), decimal) !== '') this.strays.add(row);
  }

  notes(): (string | undefined)[] {
    return [this.strays.note()];
  }

  private find(cell: string | number): number {
    return this.known.get(categoryOf(cell, this.column.decimal)) ?? -1;
  }
}

function wordWriter({ words, rarities }: Of<'text'>, start: number, column: Column): ColumnWriter {
  const known = positionsIn(words);
  return {
    write(row, sink) {
      const written = wordsOf(cellAt(column, row));
      const sorted = new Int32Array(written.map((word) => known.get(word) ?? -1)).sort();
      const [features, values]: number[][] = [[], []];
      for (let at = sorted.lastIndexOf(-1) + 1, first = at; at < sorted.length; at++) {
        if (sorted[at] === sorted[at + 1]) continue;
        features.push(sorted[at]);
        values.push((1 + Math.log(at + 1 - first)) * rarities[sorted[at]]);
        first = at + 1;
      }
      const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
      for (let at = 0; at < features.length; at++) sink.put(start + features[at], values[at] / length);
    },
    notes: () => [],
  };
}
