// Learns to encode numbers, dates, durations and vectors. Each function gives undefined for a column that never varies.
import { extent } from '../core/statistics.ts';
import type { Steps } from '../core/steps.ts';
import { codeTotals } from '../data/census.ts';
import { checkLimit } from '../data/limits.ts';
import { invalidData, quote } from '../data/messages.ts';
import { type Column, numbersOf, parseTexts } from '../data/table.ts';
import { readDates } from './dates.ts';
import { hasMinutesFirst, readDurations } from './durations.ts';
import { findExtremes, followsExtremes } from './extremes.ts';
import type { Fitting } from './fitting.ts';
import { readVectors } from './lists.ts';
import { scaleOf, statisticsOf } from './scaling.ts';
import { isBit } from './tokens.ts';
import type { EncoderOf, NumberScale } from './types.ts';
import { unitOf } from './units.ts';

/** A year, a week and a day. */
const PERIODS = [365.2425, 7, 1];
/** For novelties, a constant's spread is this share of its size, so that any real change lies far out. */
const SPREAD_OF_CONSTANT = 0.01;

function hasGaps(values: Float64Array, weights: Float64Array | undefined): boolean {
  return values.some((value, at) => Number.isNaN(value) && weights?.[at] !== 0);
}

/** The scale of a value for each row, or for each of the fitting's weights. */
function fitScale(name: string, values: Float64Array, fitting: Fitting): NumberScale | undefined {
  const { scale, weights, novelty, linearTarget } = fitting;
  const all = statisticsOf(values, weights);
  // Unscaled, a constant still counts in a dot product.
  if (scale === 'none') return Number.isFinite(all.mean) ? { fill: all.mean, center: 0, spread: 1 } : undefined;
  if (novelty && all.least === all.most) {
    return { fill: all.least, center: all.least, spread: SPREAD_OF_CONSTANT * (Math.abs(all.least) || 1) };
  }
  const found = scale === 'auto' || scale === 'blend' ? findExtremes(values, weights, all) : undefined;
  const extremes = found && linearTarget && followsExtremes(linearTarget, values, found) ? undefined : found;
  const { ordinary = all, codes = [], fences } = extremes ?? {};
  const [center, spread] = scaleOf(ordinary, scale === 'range' ? scale : 'standard', `column ${quote(name)}`);
  if (spread === 0) return undefined;
  return {
    fill: ordinary.mean,
    center,
    spread,
    tails: fences && [(fences[0] - center) / spread, (fences[1] - center) / spread],
    missingCodes: codes.length > 0 || (scale === 'blend' && hasGaps(values, weights)) ? codes : undefined,
  };
}

/** The scale of a column, given the number that each of its texts stands for. */
function fitTexts(column: Column, ofTexts: Float64Array, fitting: Fitting): NumberScale | undefined {
  return column.numbers || fitting.linearTarget
    ? fitScale(column.name, numbersOf(column, ofTexts), fitting)
    : fitScale(column.name, ofTexts, { ...fitting, weights: codeTotals(column, fitting.weights) });
}

export function fitNumbers(column: Column, fitting: Fitting): EncoderOf<'number'> | undefined {
  const { name, numbers } = column;
  const unit = unitOf(column.texts);
  const ofTexts = parseTexts(column, unit);
  const scale = fitTexts(column, ofTexts, fitting);
  if (!scale) return undefined;
  if (scale.missingCodes?.length) {
    const codes = `read ${scale.missingCodes.join(' and ')}, far from all its other values, as a code for a missing value`;
    fitting.onNote?.(`Column ${quote(name)}: ${codes}. If that is wrong, choose the scale standard.`);
  }
  const boolean = (ofTexts.every(isBit) && (numbers?.every(isBit) ?? true)) || undefined;
  return { name, type: 'number', ...scale, unit, decimal: column.decimal === ',' ? ',' : undefined, boolean };
}

/** The column without its numbers, which are neither dates nor durations. */
function textsOnly(column: Column, type: string): Column {
  if (column.codes) return { ...column, numbers: undefined };
  throw invalidData(`Column ${quote(column.name)} holds numbers, not ${type}s. Give it the type number.`);
}

export function fitDates(column: Column, fitting: Fitting): EncoderOf<'date'> | undefined {
  const { name } = column;
  const { days: ofTexts, order } = readDates(column);
  const days = numbersOf(textsOnly(column, 'date'), ofTexts);
  const scale = fitScale(name, days, { ...fitting, scale: fitting.scale === 'none' ? 'standard' : fitting.scale });
  if (!scale) return undefined;
  // A cycle can be told from a trend only if the dates go round it about twice, and stop at different points of it.
  const first = days.find(Number.isFinite) as number;
  const periods = PERIODS.filter(
    (period) => scale.spread > period / 2 && days.some((day) => Math.abs((day - first) % period) > 1e-6),
  );
  return { name, type: 'date', ...scale, order, periods };
}

export function fitDurations(column: Column, fitting: Fitting): EncoderOf<'duration'> | undefined {
  const minutesFirst = hasMinutesFirst(column.texts);
  const scale = fitTexts(textsOnly(column, 'duration'), readDurations(column, minutesFirst), fitting);
  return scale && { name: column.name, type: 'duration', ...scale, minutesFirst };
}

export function* fitVectors(column: Column, fitting: Fitting): Steps<EncoderOf<'vector'> | undefined> {
  const { name } = column;
  const ofTexts = readVectors(column);
  const vectors = Array.from(textsOnly(column, 'vector').codes ?? [], (code) => ofTexts[code] ?? new Float64Array());
  const [shortest, longest] = extent(vectors.map(({ length }) => length).filter(Boolean));
  checkLimit('values', longest * vectors.length, `Column ${quote(name)}`, 'Use fewer rows.');
  const items: NumberScale[] = [];
  const values = new Float64Array(vectors.length);
  for (let item = 0; item < longest; item++) {
    for (let row = 0; row < values.length; row++) values[row] = item < vectors[row].length ? vectors[row][item] : NaN;
    const constant = values.find(Number.isFinite) ?? 0;
    items.push(
      fitScale(name, values, fitting) ?? { fill: constant, center: constant, spread: Math.abs(constant) || 1 },
    );
    yield;
  }
  return items.length > 0 ? { name, type: 'vector', items, shortest } : undefined;
}
