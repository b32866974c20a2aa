import { isMissingNumber } from '../data/cells.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, cellAt, placeOf, type Table } from '../data/table.ts';
import { readDates } from './dates.ts';
import type { ColumnEncoder } from './encoder.ts';
import { categoryOf, wordsOf } from './tokens.ts';
import { readNumbers } from './units.ts';

/** Takes a row's features for one column, by rising feature. */
export type Emit = (feature: number, value: number) => void;

export interface ColumnWriter {
  write(row: number, emit: Emit): void;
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

function cellPlace(table: Table, column: Column, row: number): string {
  return `${placeOf(table, row)}, column ${quote(column.name)}: ${quote(cellAt(column, row))}`;
}

export function columnWriter(encoder: ColumnEncoder, table: Table, column: Column): ColumnWriter {
  if (encoder.type === 'category') return categoryWriter(encoder, table, column);
  if (encoder.type === 'text') return wordWriter(encoder, column);
  return numberWriter(encoder as Of<'number' | 'date'>, table, column);
}

function numberWriter(encoder: Of<'number' | 'date'>, table: Table, column: Column): ColumnWriter {
  const { fill, center, spread } = encoder;
  const dates = encoder.type === 'date' ? readDates(column, encoder.order) : undefined;
  const numbers = dates?.days ?? readNumbers(column, (encoder as Of<'number'>).unit);
  const periods = encoder.type === 'date' ? encoder.periods : [];
  const strays = new Strays();
  return {
    write(row, emit) {
      const missing = Number.isNaN(numbers[row]);
      if (missing && !isMissingNumber(String(cellAt(column, row)))) strays.add(row);
      const scaled = ((missing ? fill : numbers[row]) - center) / spread;
      if (!(Math.abs(scaled) < FLOAT32_MAX) && (spread !== 1 || center !== 0)) {
        throw invalidData(`${cellPlace(table, column, row)} is too far from the training values. Correct it.`);
      }
      emit(0, scaled);
      for (let at = 0; at < periods.length && !missing; at++) {
        const angle = 2 * Math.PI * ((numbers[row] / periods[at]) % 1);
        emit(1 + 2 * at, Math.sin(angle));
        emit(2 + 2 * at, Math.cos(angle));
      }
    },
    notes: () => [
      dates?.note,
      strays.note(table, column, `is not a ${encoder.type}, and was read as a missing value.`),
    ],
  };
}

function categoryWriter({ categories }: Of<'category'>, table: Table, column: Column): ColumnWriter {
  const known = positionsIn(categories, (category) => categoryOf(category, '.'));
  const find = (cell: string | number): number => known.get(categoryOf(cell, column.decimal)) ?? -1;
  const ofTexts = Int32Array.from(column.texts, find);
  const strays = new Strays();
  return {
    write(row, emit) {
      const feature = column.codes?.[row] ? ofTexts[column.codes[row]] : find(cellAt(column, row));
      if (feature >= 0) emit(feature, 1);
      else if (categoryOf(cellAt(column, row), column.decimal) !== '') strays.add(row);
    },
    notes: () => [strays.note(table, column, 'was not seen in training, and counts as none of the known categories.')],
  };
}

function wordWriter({ words, rarities }: Of<'text'>, column: Column): ColumnWriter {
  const known = positionsIn(words);
  return {
    write(row, emit) {
      const counts = new Map<number, number>();
      for (const word of wordsOf(cellAt(column, row))) {
        const feature = known.get(word);
        if (feature !== undefined) counts.set(feature, (counts.get(feature) ?? 0) + 1);
      }
      const features = [...counts.keys()].sort((a, b) => a - b);
      const values = features.map((feature) => (1 + Math.log(counts.get(feature) as number)) * rarities[feature]);
      const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
      for (const [at, feature] of features.entries()) emit(feature, values[at] / length);
    },
    notes: () => [],
  };
}
