import { type Census, holdsNumbers, takeCensus } from '../data/census.ts';
import { type Column, numbersOf, type Table } from '../data/table.ts';
import { categoryOf } from './tokens.ts';

/** With fewer cells than this, values that never repeat say nothing about a column. */
export const ENOUGH_ROWS = 20;
const SAMPLE = 200;

/** At most `count` of the items, evenly spaced. */
export function evenSample<Item>(items: ArrayLike<Item>, count: number): Item[] {
  const step = Math.ceil(items.length / count);
  return Array.from({ length: Math.ceil(items.length / step) || 0 }, (_, at) => items[at * step]);
}

/** What the rules of inference ask about a column. The costly facts are found only when a rule asks. */
export class Profile {
  readonly table: Table;
  readonly column: Column;
  readonly census: Census;
  /** Whether it is a column of numbers, in which any word is a stray. */
  readonly isNumeric: boolean;
  /** Some of its distinct texts. */
  readonly sample: string[];
  private knownDistinct?: number;
  private knownNumbers?: Float64Array;

  constructor(table: Table, column: Column) {
    [this.table, this.column, this.census] = [table, column, takeCensus(column)];
    this.isNumeric = holdsNumbers(column, this.census);
    this.sample = evenSample(this.census.texts, SAMPLE);
  }

  /** The cells that are not missing. */
  get cells(): number {
    return this.census.numbers + this.census.words;
  }

  /** Each cell as a number, or NaN. */
  get numbers(): Float64Array {
    this.knownNumbers ??= numbersOf(this.column);
    return this.knownNumbers;
  }

  /** How many different values it has. Spellings of one category count once, where they are few enough to matter. */
  get distinct(): number {
    if (this.knownDistinct === undefined) {
      const { texts } = this.census;
      const numbers = this.column.numbers?.toSorted() ?? new Float64Array();
      this.knownDistinct =
        (texts.length <= 2 * SAMPLE ? new Set(texts.map((text) => categoryOf(text))).size : texts.length) +
        numbers.reduce((sum, number, at) => sum + Number(number !== numbers[at - 1] && !Number.isNaN(number)), 0);
    }
    return this.knownDistinct;
  }

  get rarelyRepeats(): boolean {
    return this.distinct > this.cells / 2;
  }

  /** The share of the sample that passes a test. */
  share(test: (text: string) => boolean): number {
    return this.sample.filter(test).length / this.sample.length;
  }
}
