// The features of categories, tags and texts.

import { withRoom } from '../data/column-builder.ts';
import { itemsOf } from '../data/items.ts';
import { type Column, cellAt } from '../data/table.ts';
import { type ColumnWriter, type Sink, type Source, Strays } from './column-writer.ts';
import { booleanCategoryOf, categoryOf, termsOf } from './tokens.ts';
import { type EncoderOf, UNSEEN } from './types.ts';

const positions = new WeakMap<string[], Map<string, number>>();

/** Kept, so that predicting row by row does not index a vocabulary each time. */
function positionsIn(list: string[], keyOf = (item: string): string => item): Map<string, number> {
  if (!positions.has(list)) positions.set(list, new Map(list.map((item, at) => [keyOf(item), at])));
  return positions.get(list) as Map<string, number>;
}

export class CategoryWriter implements ColumnWriter {
  private readonly start: number;
  private readonly column: Column;
  private readonly keyOf: typeof categoryOf;
  private readonly known: Map<string, number>;
  private readonly ofTexts: Int32Array;
  /** The feature for a category that training did not see, or −1. */
  private readonly unseen: number;
  private readonly strays: Strays;

  constructor({ categories, boolean, unseen }: EncoderOf<'category'>, source: Source) {
    [this.start, this.column] = [source.start, source.column];
    this.keyOf = boolean ? booleanCategoryOf : categoryOf;
    this.known = positionsIn(categories, this.keyOf);
    this.ofTexts = Int32Array.from(this.column.texts, (text) => this.find(text));
    this.unseen = unseen ? this.start + categories.length : -1;
    const outcome = unseen ? 'counts as a novelty' : 'counts as none of the known categories';
    // New categories are to be expected, so they are never an error.
    this.strays = new Strays({ ...source, strict: false }, 'was not seen in training', outcome);
  }

  write(row: number, sink: Sink): void {
    const { codes, numbers, decimal } = this.column;
    const isNumber = numbers && !Number.isNaN(numbers[row]);
    const feature = isNumber ? this.find(numbers[row]) : this.ofTexts[codes ? codes[row] : 0];
    if (feature >= 0) sink.put(this.start + feature, 1);
    else if (categoryOf(cellAt(this.column, row), decimal) !== '') {
      this.strays.add(row);
      if (this.unseen >= 0) sink.put(this.unseen, UNSEEN);
    }
  }

  notes(): (string | undefined)[] {
    return [this.strays.note()];
  }

  private find(cell: string | number): number {
    return this.known.get(this.keyOf(cell, this.column.decimal)) ?? -1;
  }
}

export function tagWriter({ tags }: EncoderOf<'tags'>, { column, start }: Source): ColumnWriter {
  const known = positionsIn(tags);
  return {
    write(row, sink) {
      const features = itemsOf(String(cellAt(column, row))).map((item) => known.get(categoryOf(item)) ?? -1);
      for (const feature of new Set(new Int32Array(features).sort())) if (feature >= 0) sink.put(start + feature, 1);
    },
    notes: () => [],
  };
}

/** Tells the place in a vocabulary of each of a cell's terms, or −1. */
export type WordFinder = (column: Column, row: number, found: (place: number) => void) => void;

/** By a column's texts and by a vocabulary that was fitted to them. Fitting split them, so encoding need not. */
export const wordFinders = new WeakMap<string[], WeakMap<string[], WordFinder>>();

export function wordWriter(
  { words, rarities, ngrams }: EncoderOf<'text'>,
  { column, start }: Source,
  format: 1 | 2,
): ColumnWriter {
  const find: WordFinder =
    wordFinders.get(column.texts)?.get(words) ??
    ((_, row, found) => {
      const known = positionsIn(words);
      for (const term of termsOf(cellAt(column, row), ngrams, format)) found(known.get(term) ?? -1);
    });
  let places = new Int32Array(16);
  let count = 0;
  const values: number[] = [];
  const add = (place: number): void => {
    if (count === places.length) places = withRoom(places, count + 1);
    if (place >= 0) places[count++] = place;
  };
  return {
    write(row, sink) {
      count = 0;
      find(column, row, add);
      const sorted = places.subarray(0, count).sort();
      let distinct = 0;
      let squares = 0;
      for (let at = 0, first = 0; at < count; at++) {
        if (at + 1 < count && sorted[at] === sorted[at + 1]) continue;
        const value = (at > first ? 1 + Math.log(at + 1 - first) : 1) * rarities[sorted[at]];
        squares += value * value;
        values[distinct] = value;
        sorted[distinct++] = sorted[at];
        first = at + 1;
      }
      const length = Math.sqrt(squares);
      for (let at = 0; at < distinct; at++) sink.put(start + sorted[at], values[at] / length);
    },
    notes: () => [],
  };
}
