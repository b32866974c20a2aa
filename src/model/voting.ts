import { couple } from './coupling.ts';
import type { ClassifierData } from './model-data.ts';

/** What it takes to read a classifier's decision values. */
export type Voting = Pick<ClassifierData, 'classes' | 'multiclass' | 'sigmoids' | 'classWeights' | 'threshold'>;

/** The two sides of one decision function, as class numbers. Without `negative`, that side is all other classes. */
export interface Contest {
  negative?: number;
  positive: number;
}

/** The decision functions of a classifier, in order. */
export function contestsOf(classes: number, multiclass: Voting['multiclass']): Contest[] {
  if (multiclass === 'ovr') return Array.from({ length: classes }, (_, positive) => ({ positive }));
  const pairs: Contest[] = [];
  for (let negative = 0; negative < classes; negative++) {
    for (let positive = negative + 1; positive < classes; positive++) pairs.push({ negative, positive });
  }
  return pairs;
}

export function functionCount({ classes: { length }, multiclass }: Voting): number {
  return multiclass === 'ovr' ? length : (length * (length - 1)) / 2;
}

/** Each row's class number, from rows × functions of decision values. A tie goes to the earliest class. */
export function chooseClasses(voting: Voting, values: Float64Array): Int32Array {
  const count = voting.classes.length;
  const isOneVote = count === 2 && voting.multiclass === 'ovo' && !voting.sigmoids;
  if (voting.threshold || isOneVote) return sidesOf(values, voting.threshold?.cutoffs[0] ?? 0);
  if (voting.sigmoids) {
    const { classWeights } = voting;
    const probabilities = classProbabilities(voting, values);
    return largestOfRows(
      classWeights ? probabilities.map((p, at) => p * classWeights[at % count]) : probabilities,
      count,
    );
  }
  return largestOfRows(voting.multiclass === 'ovr' ? values : countVotes(values, count), count);
}

/** Rows × classes, from rows × functions of decision values. The model must have its sigmoids. */
export function classProbabilities(voting: Voting, values: Float64Array): Float64Array {
  const { slopes, offsets } = voting.sigmoids as NonNullable<Voting['sigmoids']>;
  const count = voting.classes.length;
  const rows = values.length / slopes.length;
  const probabilities = new Float64Array(rows * count);
  const wins = new Float64Array(slopes.length);
  const scratch = new Float64Array(voting.multiclass === 'ovo' ? count * (count + 1) : 0);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let f = 0; f < wins.length; f++) wins[f] = logistic(slopes[f] * values[at++] + offsets[f]);
    const shares = probabilities.subarray(row * count, (row + 1) * count);
    if (voting.multiclass === 'ovo') couple(wins, shares, scratch);
    else normalise(wins, shares);
  }
  return probabilities;
}

export function logistic(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

function normalise(wins: Float64Array, shares: Float64Array): void {
  const total = wins.reduce((sum, win) => sum + win);
  for (let k = 0; k < wins.length; k++) shares[k] = total > 0 ? wins[k] / total : 1 / wins.length;
}

function sidesOf(values: Float64Array, cutoff: number): Int32Array {
  const sides = new Int32Array(values.length);
  for (let row = 0; row < sides.length; row++) sides[row] = +(values[row] >= cutoff);
  return sides;
}

function countVotes(values: Float64Array, count: number): Uint16Array {
  const votes = new Uint16Array((2 * values.length) / (count - 1));
  for (let at = 0, base = 0; at < values.length; base += count) {
    for (let earlier = 0; earlier < count; earlier++) {
      for (let later = earlier + 1; later < count; later++) votes[base + (values[at++] >= 0 ? later : earlier)]++;
    }
  }
  return votes;
}

function largestOfRows(scores: Float64Array | Uint16Array, width: number): Int32Array {
  const best = new Int32Array(scores.length / width);
  for (let row = 0, base = 0; row < best.length; row++, base += width) {
    let top = scores[base];
    for (let k = 1; k < width; k++) {
      if (!(scores[base + k] > top)) continue;
      top = scores[base + k];
      best[row] = k;
    }
  }
  return best;
}
