// Whether a target of whole numbers is an amount or a class. Similar rows have close amounts, but equal classes.
import { Random } from '../core/random.ts';
import { countsOf, sumOf } from '../core/statistics.ts';
import { finishSteps } from '../core/steps.ts';
import { type Dataset, selectInputs } from '../data/dataset.ts';
import { denseRow, type Matrix, sequence } from '../data/features.ts';
import { asSparse } from '../data/join-rows.ts';
import { sampleRows } from '../data/sampling.ts';
import { encode, fitEncoder } from '../preprocess/encoder.ts';
import { dotWithRow } from './slopes.ts';

const SAMPLE = 1000;
/** Wide rows get a smaller sample, so that their distances take at most this many products. */
const MOST_PRODUCTS = 5e7;
const NEIGHBOURS = 3;
/** Evidence counts from this many standard errors. */
const CLEAR = 3;
/** Unequal targets are close when their gap is less than this share of the gap between random rows. */
const CLOSE = 0.6;
/** Amounts pass from one value to the next, so neighbours are seldom equal as often as this. */
const NEARLY_ALWAYS = 0.9;

/** Undefined where the rows do not tell. */
export function taskByNeighbours({ x, y }: Dataset): 'classify' | 'regress' | undefined {
  const rows = sampleRows(y.length, SAMPLE, new Random(0));
  const sample = selectInputs(x, rows);
  const pairs = nearPairs(finishSteps(encode(finishSteps(fitEncoder(sample)), sample)) as Matrix);
  // Ranks, so that the sizes of identifiers and the tail of a count do not matter.
  const values = [...new Set(Array.from(rows, (row) => y[row] as number))].sort((a, b) => a - b);
  const ranks = Array.from(rows, (row) => values.indexOf(y[row] as number));
  const gaps = pairs.map(([a, b]) => Math.abs(ranks[a] - ranks[b]));
  const chance = gapsByChance(ranks, values.length);

  const [equal, adjacent] = [0, 1].map((gap) => gaps.filter((own) => own === gap).length);
  // Amounts are equal about as much more often than by chance as they are adjacent.
  const equalIfAmounts = chance[0] * Math.max(gaps.length, adjacent / chance[1]);
  const oftenEqual = equal > 1.5 * equalIfAmounts + CLEAR * Math.sqrt(equalIfAmounts);
  const unequal = gaps.filter(Boolean);
  const usualGap = sumOf(chance, (share, gap) => share * gap) / (1 - chance[0]);
  const variance = sumOf(chance, (share, gap) => (gap ? share * (gap - usualGap) ** 2 : 0)) / (1 - chance[0]);
  const meanGap = sumOf(unequal, (gap) => gap) / unequal.length;
  // A row is in several pairs, which therefore count as half as many independent ones.
  const areCloser = usualGap - meanGap > CLEAR * Math.sqrt((2 * variance) / unequal.length);

  if (!oftenEqual) return areCloser ? 'regress' : undefined;
  if (!areCloser || meanGap > CLOSE * usualGap) return 'classify';
  return equal < NEARLY_ALWAYS * gaps.length ? 'regress' : undefined;
}

/** For each gap, the share of all pairs of rows whose ranks differ by it. */
function gapsByChance(ranks: number[], count: number): Float64Array {
  const shares = new Float64Array(count + 1);
  const sizes = [...countsOf(ranks)];
  for (const [a, ofA] of sizes) {
    for (const [b, ofB] of sizes) shares[Math.abs(a - b)] += ofA * (ofB - Number(a === b));
  }
  return shares.map((pairs) => pairs / (ranks.length * (ranks.length - 1)));
}

/** Each row with its nearest others, each pair once. Copies of a row do not count: they always agree. */
function nearPairs(matrix: Matrix): [number, number][] {
  const x = asSparse(matrix);
  const rows = Math.min(x.rows, Math.ceil(Math.sqrt((MOST_PRODUCTS * x.rows) / (x.values.length + 1))));
  const chosen = sequence(rows).map((at) => (at * x.rows) / rows);
  const norms = Float64Array.from(chosen, (row) => dotWithRow(denseRow(x, row), x, row));
  const pairs = new Set<number>();
  const distances = new Float64Array(rows);
  for (const [a, row] of chosen.entries()) {
    const dense = denseRow(x, row);
    for (let b = 0; b < rows; b++) distances[b] = norms[a] + norms[b] - 2 * dotWithRow(dense, x, chosen[b]) || Infinity;
    for (let k = 0; k < NEIGHBOURS; k++) {
      let nearest = 0;
      for (let b = 1; b < rows; b++) if (distances[b] < distances[nearest]) nearest = b;
      if (distances[nearest] < Infinity)
        pairs.add(Math.min(row, chosen[nearest]) * x.rows + Math.max(row, chosen[nearest]));
      distances[nearest] = Infinity;
    }
  }
  return Array.from(pairs, (pair) => [Math.floor(pair / x.rows), pair % x.rows]);
}
