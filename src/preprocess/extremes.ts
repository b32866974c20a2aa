// The scale `auto`: finds the values that would squeeze the rest of a column together if it were standardised.
import { sumOf } from '../core/statistics.ts';
import { deviationOf, type Statistics, statisticsOf } from './scaling.ts';

/** The fences are placed by this many values, evenly spaced in the column. */
const SAMPLE = 2048;
/** A column is squeezed when its standard deviation is this many times that of the values between the fences. */
const SQUEEZE = 2.5;
/** More of the rows than this are a second kind of value, and not a tail. */
const MOST_IN_TAILS = 0.2;
/** A code has this share of the rows at least, and lies this many times as far out as the next value. */
const CODE = { share: 0.01, distance: 3, mostOnASide: 3 };
/** Among fewer distinct values, a far one is a code only if it is written like one: −99, 9998, 8888. */
const MANY_VALUES = 10;
const WRITTEN_AS_CODE = /^-?([789])\1+[789]?(\.\d+)?$/;

export interface Extremes {
  /** Of the ordinary values. */
  ordinary: Statistics;
  /** Values that stand for a missing one. */
  codes: number[];
  /** The ends of the ordinary values, if what lies beyond them, codes apart, squeezes the column. */
  fences?: [low: number, high: number];
}

/** Undefined for a column that standardising serves well. `all` are its statistics. */
export function findExtremes(
  values: Float64Array,
  weights: Float64Array | undefined,
  all: Statistics,
): Extremes | undefined {
  const [sample, ofSample] = [evenlySpaced(values), weights && evenlySpaced(weights)];
  const distinct = distinctValues(sample, ofSample);
  if (distinct.length < 3) return undefined;
  const [low, high] = fencesOf(distinct);
  if (all.least >= low && all.most <= high) return undefined;
  // The sample clears most columns, and spares them the passes below.
  if (deviationOf(all) < (SQUEEZE / 1.5) * deviationOf(statisticsWithin(sample, ofSample, low, high))) return undefined;
  const inside = statisticsWithin(values, weights, low, high);
  const squeezes = (wider: Statistics): boolean => !(deviationOf(wider) <= SQUEEZE * deviationOf(inside));
  if (!(inside.least < inside.most && squeezes(all))) return undefined;

  const outside = new Map<number, number>();
  for (let at = 0; at < values.length; at++) {
    const weight = weights ? weights[at] : 1;
    if (weight > 0 && (values[at] < low || values[at] > high))
      outside.set(values[at], (outside.get(values[at]) ?? 0) + weight);
  }
  const mayBeCode = (value: number): boolean =>
    (outside.get(value) ?? 0) >= Math.max(2, CODE.share * all.weight) &&
    (distinct.length >= MANY_VALUES || WRITTEN_AS_CODE.test(String(value)));
  const sorted = [...outside.keys()].sort((a, b) => a - b);
  const below = [...sorted.filter((value) => value < low), inside.least];
  const above = [inside.most, ...sorted.filter((value) => value > high)].reverse();
  const [lowCodes, highCodes] = [below, above].map((side) => leadingCodes(side, inside.mean, mayBeCode));
  const codes = [...lowCodes, ...highCodes];

  const rest = statisticsWithin(values, weights, below[lowCodes.length], above[highCodes.length]);
  if (squeezes(rest) && inside.weight >= (1 - MOST_IN_TAILS) * rest.weight) {
    return { ordinary: inside, codes, fences: [low, high] };
  }
  return codes.length > 0 ? { ordinary: rest, codes } : undefined;
}

function statisticsWithin(
  values: Float64Array,
  weights: Float64Array | undefined,
  low: number,
  high: number,
): Statistics {
  return statisticsOf(
    values.map((value) => (value >= low && value <= high ? value : NaN)),
    weights,
  );
}

function evenlySpaced(values: Float64Array): Float64Array {
  if (values.length <= SAMPLE) return values;
  return new Float64Array(SAMPLE).map((_, at) => values[Math.floor((at * values.length) / SAMPLE)]);
}

/** Rising, without NaN and those that have no weight. */
function distinctValues(values: Float64Array, weights: Float64Array | undefined): Float64Array {
  const sample = (weights ? values.filter((_, at) => weights[at] > 0) : values).toSorted();
  let count = 0;
  for (let k = 0; k < sample.length && !Number.isNaN(sample[k]); k++) {
    if (count === 0 || sample[k] !== sample[count - 1]) sample[count++] = sample[k];
  }
  return sample.subarray(0, count);
}

/**
 * Tukey's fences around the middle 80% of the distinct values: about five standard deviations out, for normal data.
 * Each value counts once, so neither a common code nor a mass of zeros moves them.
 */
function fencesOf(distinct: Float64Array): [low: number, high: number] {
  const last = distinct.length - 1;
  const [low, high] = [distinct[Math.ceil(last / 10)], distinct[last - Math.ceil(last / 10)]];
  const width = high - low || Math.min(low - distinct[0], distinct[last] - high);
  return [low - 1.5 * width, high + 1.5 * width];
}

/** The first of these values, which run from the farthest inwards, that are codes. */
function leadingCodes(side: number[], center: number, mayBeCode: (value: number) => boolean): number[] {
  let count = 0;
  for (let at = 0; at < Math.min(side.length - 1, CODE.mostOnASide) && mayBeCode(side[at]); at++) {
    if (Math.abs(side[at] - center) >= CODE.distance * Math.abs(side[at + 1] - center)) count = at + 1;
  }
  return side.slice(0, count);
}

/** Whether the target is far out in the rows where the values are: three times as far as in the ordinary rows. */
export function followsExtremes(target: Float64Array, values: Float64Array, { ordinary }: Extremes): boolean {
  const usual = target.filter((_, row) => values[row] >= ordinary.least && values[row] <= ordinary.most);
  const unusual = target.filter((_, row) => values[row] < ordinary.least || values[row] > ordinary.most);
  const median = usual.toSorted()[usual.length >> 1];
  const distance = (part: Float64Array): number => sumOf(part, (value) => Math.abs(value - median)) / part.length;
  return distance(unusual) > 3 * distance(usual);
}
