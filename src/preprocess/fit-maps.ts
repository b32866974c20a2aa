// The first transform of each column, before any weight is learnt.
import { deviation } from '../core/statistics.ts';
import { isSparse, type Matrix } from '../data/features.ts';
import { onCurve } from './feature-maps.ts';
import { widthOf, widthOfScale } from './summary.ts';
import type { ColumnEncoder, Curve, FeatureMap, NumberScale, TableEncoder } from './types.ts';

/** A curve bends at this many quantiles. */
const SEGMENTS = 16;

/** The widths of a column's parts, each of which gets a weight. A part of width 0 is one number, and gets a curve too. */
function partsOf(column: ColumnEncoder): number[] {
  const ofScale = (scale: NumberScale): number[] => (widthOfScale(scale) > 1 ? [0, 1] : [0]);
  if (column.type === 'vector') return column.items.flatMap(ofScale);
  if (column.type === 'date') return [...ofScale(column), ...column.periods.map(() => 2)];
  if (column.type === 'number' || column.type === 'duration') return ofScale(column);
  return column.type === 'ignore' ? [] : [widthOf(column)];
}

/** Maps of weight 1, whose curves move each number this share of the way to its rank among the rows of `x`. */
export function firstMaps({ columns }: TableEncoder, x: Matrix, rankShare: number): FeatureMap[] {
  let end = 0;
  return columns.flatMap(partsOf).map((width) => {
    const start = end;
    end += width || 1;
    return { start, end, weight: 1, curve: width === 0 ? rankCurve(featureOf(x, start), rankShare) : undefined };
  });
}

/** One feature of every row. */
export function featureOf(x: Matrix, feature: number): Float64Array {
  const cells = new Float64Array(x.rows);
  for (let row = 0; row < x.rows; row++) {
    if (!isSparse(x)) cells[row] = x.values[row * x.columns + feature];
    else {
      let [low, high] = [x.offsets[row], x.offsets[row + 1]];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (x.indices[middle] < feature) low = middle + 1;
        else high = middle;
      }
      if (low < x.offsets[row + 1] && x.indices[low] === feature) cells[row] = x.values[low];
    }
  }
  return cells;
}

/** Undefined for a feature with two values, on which every curve is a line. */
function rankCurve(cells: Float64Array, rankShare: number): Curve | undefined {
  const sorted = cells.toSorted();
  const quantiles = Array.from(
    { length: SEGMENTS + 1 },
    (_, k) => sorted[Math.round((k * (sorted.length - 1)) / SEGMENTS)],
  );
  const knots = [...new Set(quantiles)];
  if (knots.length < 3) return undefined;
  const ranks = knots.map((knot) => (sorted.indexOf(knot) + sorted.lastIndexOf(knot)) / 2);
  // The ranks get the spread of the values.
  const rankUnit = deviation(cells) / deviation(sorted.map((value) => onCurve({ knots, values: ranks }, value)));
  return throughOrigin({
    knots,
    values: knots.map((knot, k) => (1 - rankShare) * knot + rankShare * rankUnit * ranks[k]),
  });
}

export function throughOrigin(curve: Curve): Curve {
  const shift = onCurve(curve, 0);
  return { knots: curve.knots, values: curve.values.map((value) => value - shift) };
}
