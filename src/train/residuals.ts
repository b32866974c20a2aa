// How far held-out targets lie from their predictions, and how that changes with the prediction.
import { sum, sumOf } from '../core/statistics.ts';
import type { Residuals } from '../model/model-data.ts';
import type { HeldOut } from './sigmoid.ts';

/** Intervals are exact at every 0.2 points of coverage for all the rows, and at every point within a band. */
const QUANTILES = { all: 1001, ofBand: 201 };
/** Rows are sorted by their prediction into bands. */
const BANDS = { most: 14, leastRows: 40 };
/** A band's own quantiles count for half once it has this many rows. The rest is the shape that all bands share. */
const ROWS_FOR_OWN_SHAPE = 150;

type Rows = { prediction: number; residual: number; weight: number }[];

export function residualsOf({ values, targets, weights }: HeldOut, inUnits: (value: number) => number): Residuals {
  const rows = values.map((value, k) => ({
    prediction: inUnits(value),
    residual: inUnits(targets[k]) - inUnits(value),
    weight: weights[k],
  }));
  const meanError = meanOf(rows, ({ residual }) => Math.abs(residual));
  return { quantiles: quantilesOf(rows, QUANTILES.all), meanError, bands: bandsOf(rows) };
}

function bandsOf(rows: Rows): Residuals['bands'] {
  const parts = splitByPrediction(rows).map((part) => {
    const median = quantilesOf(part, 3)[1];
    // A mean of roots, so that a few far residuals do not widen the whole band.
    return { part, median, spread: meanOf(part, ({ residual }) => Math.sqrt(Math.abs(residual - median))) ** 2 };
  });
  if (parts.length < 2) return undefined;
  const standardised = parts.flatMap(({ part, median, spread }) =>
    part.map((row) => ({ ...row, residual: (row.residual - median) / spread || 0 })),
  );
  const shape = quantilesOf(standardised, QUANTILES.ofBand);
  return parts.map(({ part, median, spread }) => {
    const trust = part.length / (part.length + ROWS_FOR_OWN_SHAPE);
    const quantiles = quantilesOf(part, QUANTILES.ofBand).map(
      (own, k) => trust * own + (1 - trust) * (median + spread * shape[k]),
    );
    return { center: part[part.length >> 1].prediction, quantiles };
  });
}

/** Bands are narrower towards both ends, where predictions lie far apart. Equal predictions stay in one band. */
function splitByPrediction(rows: Rows): Rows[] {
  const sorted = rows.toSorted((a, b) => a.prediction - b.prediction);
  const parts: Rows[] = [[]];
  for (const [at, row] of sorted.entries()) {
    const end = (rows.length * (1 - Math.cos((Math.PI * parts.length) / BANDS.most))) / 2;
    const isFull = at >= end && Math.min(parts[parts.length - 1].length, rows.length - at) >= BANDS.leastRows;
    if (isFull && row.prediction > sorted[at - 1].prediction) parts.push([]);
    parts[parts.length - 1].push(row);
  }
  return parts;
}

function meanOf(rows: Rows, term: (row: Rows[number]) => number): number {
  const total = sum(rows.map(({ weight }) => weight));
  return sumOf(rows, (row) => (row.weight / total) * term(row));
}

function quantilesOf(rows: Rows, count: number): Float64Array {
  const shares = Array.from({ length: count }, (_, k) => k / (count - 1));
  return weightedQuantiles(
    rows.map(({ residual }) => residual),
    rows.map(({ weight }) => weight),
    shares,
  );
}

/** At rising shares. Each value stands at the middle of its weight, with straight lines between. Zeros for no values. */
export function weightedQuantiles(values: number[], weights: number[], shares: number[]): Float64Array {
  if (values.length === 0) return new Float64Array(shares.length);
  const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
  let total = 0;
  const middles = order.map((k) => {
    total += weights[k];
    return total - weights[k] / 2;
  });
  let next = 0;
  return Float64Array.from(shares, (share) => {
    while (next < order.length && middles[next] < share * total) next++;
    if (next === 0 || next === order.length) return values[order[Math.max(0, next - 1)]];
    const [low, high] = [values[order[next - 1]], values[order[next]]];
    return Math.min(
      high,
      low + ((high - low) * (share * total - middles[next - 1])) / (middles[next] - middles[next - 1]),
    );
  });
}
