import { invalidData } from '../data/messages.ts';
import { type Column, cellPlace, type Table } from '../data/table.ts';

/** Takes a row's features, by rising feature. */
export interface Sink {
  put(feature: number, value: number): void;
}

/** Turns one column's cells into features. */
export interface ColumnWriter {
  write(row: number, sink: Sink): void;
  /** What to tell the user once every row is written. */
  notes(): (string | undefined)[];
}

/** A column's cells, and where its features go. */
export interface Source {
  table: Table;
  column: Column;
  /** The first of its features. */
  start: number;
  /** Nobody hears the notes, so a cell that cannot be read is an error. */
  strict: boolean;
}

/** Counts the cells that could not be used, and remembers the first. */
export class Strays {
  private readonly source: Source;
  private readonly fault: string;
  private readonly outcome: string;
  private count = 0;
  private first = 0;

  constructor(source: Source, fault: string, outcome = 'was read as a missing value') {
    [this.source, this.fault, this.outcome] = [source, fault, outcome];
  }

  add(row: number): void {
    if (this.source.strict) throw invalidData(`${this.place(row)}. Correct it, or give null for a missing value.`);
    if (this.count++ === 0) this.first = row;
  }

  note(): string | undefined {
    if (this.count === 0) return undefined;
    const more = this.count > 1 ? ` The same goes for ${this.count - 1} more in that column.` : '';
    return `${this.place(this.first)}, and ${this.outcome}.${more}`;
  }

  private place(row: number): string {
    return `${cellPlace(this.source.table, this.source.column, row)} ${this.fault}`;
  }
}
