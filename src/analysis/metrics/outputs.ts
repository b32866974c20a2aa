import type { Label, MultiLabelData } from '../../model/model-data.ts';
import { chooseLabels } from '../../model/multi-label.ts';
import { chooseClasses, classProbabilities, countVotes, type Voting } from '../../model/voting.ts';

/** What it takes to read a model's decision values. */
export type Reading =
  | ({ task: 'classify' } & Voting)
  | Pick<MultiLabelData, 'task' | 'labels' | 'threshold'>
  | { task: 'regress' }
  | { task: 'one-class' };

/** What a model says about some rows. */
export interface Outputs {
  /** None, in regression. */
  classes: readonly Label[];
  /** Positions in `classes`, or a regression's values. */
  predicted: Int32Array | Float64Array;
  /** A multi-label model's labels for each row. `predicted` then counts them. */
  lists?: Label[][];
  /** Rows × classes, where higher means more likely. */
  scores?: Float64Array;
  /** Whether the scores are probabilities. */
  calibrated: boolean;
}

const OUTSIDE_OR_INSIDE: Voting = { classes: [-1, 1], multiclass: 'ovo' };

/** Reads rows × functions of decision values. */
export function readOutputs(reading: Reading, values: Float64Array, withScores = true): Outputs {
  if (reading.task === 'regress') return { classes: [], predicted: values, calibrated: false };
  if (reading.task === 'multi-label') {
    const lists = chooseLabels(reading, values);
    return { classes: [], lists, predicted: Int32Array.from(lists, ({ length }) => length), calibrated: false };
  }
  const voting = reading.task === 'classify' ? reading : OUTSIDE_OR_INSIDE;
  const scores = withScores ? classScores(voting, values) : undefined;
  return {
    classes: voting.classes,
    predicted: chooseClasses(voting, values, voting.sigmoids && scores),
    scores,
    calibrated: voting.sigmoids !== undefined,
  };
}

export function predictionOf({ classes, predicted }: Outputs, row: number): Label {
  return classes.length > 0 ? classes[predicted[row]] : predicted[row];
}

function classScores(voting: Voting, values: Float64Array): Float64Array {
  if (voting.sigmoids) return classProbabilities(voting, values);
  if (voting.multiclass === 'ovr') return values;
  if (voting.classes.length > 2) return rankedVotes(values, voting.classes.length);
  return new Float64Array(2 * values.length).map((_, at) => (at % 2 ? 1 : -1) * values[at >> 1]);
}

/** Each class's votes, with ties broken by its summed decision values squeezed into (−⅓, ⅓), as in scikit-learn. */
function rankedVotes(values: Float64Array, count: number): Float64Array {
  const scores = new Float64Array(countVotes(values, count));
  const sums = new Float64Array(count);
  for (let at = 0, base = 0; at < values.length; base += count) {
    sums.fill(0);
    for (let earlier = 0; earlier < count; earlier++) {
      let sum = sums[earlier];
      for (let later = earlier + 1; later < count; later++) {
        sums[later] += values[at];
        sum -= values[at++];
      }
      scores[base + earlier] += sum / (3 * (Math.abs(sum) + 1));
    }
  }
  return scores;
}
