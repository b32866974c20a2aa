// The features of numbers, dates, durations and vectors.
import { isMissingNumber, truthOfCell } from '../data/cells.ts';
import { invalidData } from '../data/messages.ts';
import { type Column, cellAt, cellPlace, parseTexts } from '../data/table.ts';
import { type ColumnWriter, type Sink, type Source, Strays } from './column-writer.ts';
import { readDates } from './dates.ts';
import { readDurations } from './durations.ts';
import { readVectors } from './lists.ts';
import { widthOfScale } from './summary.ts';
import type { EncoderOf, NumberScale } from './types.ts';

const FLOAT32_MAX = 3.4e38;

/** The feature of a value that is not missing. */
function scaleNumber(value: number, { center, spread, tails }: NumberScale): number {
  const z = (value - center) / spread;
  if (!tails) return z;
  const inside = Math.min(Math.max(z, tails[0]), tails[1]);
  return inside + Math.sign(z - inside) * Math.log1p(Math.abs(z - inside));
}

/** Writes one number's features. */
class ScaleWriter {
  private readonly scale: NumberScale;
  private readonly source: Source;
  private readonly start: number;
  private readonly center: number = 0;
  private readonly spread: number = 1;
  /** Below this size a feature is just (value − center) / spread, which is the common case. */
  private readonly plainBelow: number = 0;

  constructor(scale: NumberScale, source: Source, start = source.start) {
    [this.scale, this.source, this.start] = [scale, source, start];
    [this.center, this.spread] = [scale.center, scale.spread];
    this.plainBelow = scale.tails || scale.missingCodes ? 0 : FLOAT32_MAX;
  }

  /** Gives whether there was a value. */
  write(row: number, value: number, sink: Sink): boolean {
    const feature = (value - this.center) / this.spread;
    if (!(Math.abs(feature) < this.plainBelow)) return this.writeUnusual(row, value, sink);
    sink.put(this.start, feature);
    return true;
  }

  private writeUnusual(row: number, value: number, sink: Sink): boolean {
    const { scale } = this;
    const isMissing = Number.isNaN(value) || (scale.missingCodes?.includes(value) ?? false);
    const feature = scaleNumber(isMissing ? scale.fill : value, scale);
    if (!(Math.abs(feature) < FLOAT32_MAX) && (scale.spread !== 1 || scale.center !== 0)) {
      const { table, column } = this.source;
      throw invalidData(`${cellPlace(table, column, row)} is too far from the training values. Correct it.`);
    }
    sink.put(this.start, feature);
    if (isMissing && scale.missingCodes) sink.put(this.start + 1, 1);
    return !isMissing;
  }
}

function readNumbers({ unit, decimal, boolean }: EncoderOf<'number'>, column: Column): Float64Array {
  const numbers = parseTexts({ ...column, decimal: column.decimal ?? decimal }, unit);
  return boolean ? numbers.map((number, code) => Number(truthOfCell(column.texts[code]) ?? number)) : numbers;
}

export class NumberWriter implements ColumnWriter {
  private readonly scaled: ScaleWriter;
  private readonly periods: number[] = [];
  private readonly firstCycle: number;
  private readonly column: Column;
  private readonly codes: Column['codes'];
  private readonly numbers: Column['numbers'];
  private readonly ofTexts: Float64Array;
  private readonly dateNote: string | undefined;
  private readonly strays: Strays;

  constructor(encoder: EncoderOf<'number' | 'date' | 'duration'>, source: Source) {
    const { column } = source;
    this.scaled = new ScaleWriter(encoder, source);
    this.firstCycle = source.start + widthOfScale(encoder);
    [this.column, this.codes] = [column, column.codes];
    this.numbers = encoder.type === 'number' ? column.numbers : undefined;
    this.strays = new Strays(source, `is not a ${encoder.type}`);
    if (encoder.type === 'date') {
      const { days, note } = readDates(column, encoder.order);
      [this.ofTexts, this.dateNote, this.periods] = [days, note, encoder.periods];
    } else {
      this.ofTexts =
        encoder.type === 'number' ? readNumbers(encoder, column) : readDurations(column, encoder.minutesFirst);
    }
  }

  write(row: number, sink: Sink): void {
    const code = this.codes ? this.codes[row] : 0;
    const value = code === 0 && this.numbers ? this.numbers[row] : this.ofTexts[code];
    if (this.scaled.write(row, value, sink)) {
      if (this.periods.length > 0) this.writeCycles(value, sink);
    } else if (Number.isNaN(value) && !isMissingNumber(String(cellAt(this.column, row)))) this.strays.add(row);
  }

  notes(): (string | undefined)[] {
    return [this.dateNote, this.strays.note()];
  }

  private writeCycles(day: number, sink: Sink): void {
    for (let at = 0; at < this.periods.length; at++) {
      const turns = day / this.periods[at];
      const angle = 2 * Math.PI * (turns - Math.floor(turns));
      sink.put(this.firstCycle + 2 * at, Math.sin(angle));
      sink.put(this.firstCycle + 2 * at + 1, Math.cos(angle));
    }
  }
}

export function vectorWriter({ items, shortest }: EncoderOf<'vector'>, source: Source): ColumnWriter {
  const { column } = source;
  const vectors = readVectors(column);
  const strays = new Strays(source, `is not a list of ${items.length} numbers`);
  let end = source.start;
  const writers = items.map((item) => {
    end += widthOfScale(item);
    return new ScaleWriter(item, source, end - widthOfScale(item));
  });
  return {
    write(row, sink) {
      const vector = vectors[column.codes?.[row] ?? 0] ?? [];
      const length = vector.length >= shortest && vector.length <= items.length ? vector.length : 0;
      if (length === 0 && !isMissingNumber(String(cellAt(column, row)).replace('[]', ''))) strays.add(row);
      for (let at = 0; at < writers.length; at++) writers[at].write(row, at < length ? vector[at] : NaN, sink);
    },
    notes: () => [strays.note()],
  };
}
