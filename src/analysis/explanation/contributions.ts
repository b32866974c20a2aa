import { chunksOf } from '../../core/chunks.ts';
import type { Random } from '../../core/random.ts';
import { sum, sumOf } from '../../core/statistics.ts';
import { type Features, isSparse, isTexts, rowCount, selectRows } from '../../data/features.ts';
import type { Inputs } from '../../data/inputs.ts';
import type { PredictOptions } from '../../model/model.ts';
import type { ModelData } from '../../model/model-data.ts';
import { chooseLabels } from '../../model/multi-label.ts';
import { rowsFrom } from '../../model/slices.ts';
import { classProbabilities, contestsOf } from '../../model/voting.ts';
import type { AnyModel } from '../evaluate.ts';
import { predictionOf, readOutputs } from '../metrics/outputs.ts';
import type { Contributions } from '../results.ts';
import { type Columns, columnsOf } from './columns.ts';
import { type Edit, editsByColumn } from './edits.ts';
import { withPathDecider } from './paths.ts';
import { wordsOfString } from './string-words.ts';
import { Vocabulary } from './words.ts';

/** Enough walks to keep the threads busy. */
const ROWS_AT_ONCE = 8;

/** One step of a walk: a column, or within a column of words, one of the row's words or all the other words. */
interface Move {
  column: number;
  word?: number;
  edits: Edit[];
}

/** The row's prediction, and the number of the class or label to explain. */
function answerOf(
  data: ModelData,
  decisions: Float64Array,
): Pick<Contributions, 'prediction' | 'labels'> & { chosen: number } {
  if (data.task === 'multi-label') {
    const chosen = decisions.indexOf(Math.max(...decisions));
    return { chosen, prediction: data.labels[chosen], labels: chooseLabels(data, decisions)[0] };
  }
  const outputs = readOutputs(data, decisions);
  return { chosen: outputs.predicted[0], prediction: predictionOf(outputs, 0) };
}

/** The quantity to share out, and how to get it for each row from the decision values. */
function measureOf(data: ModelData, chosen: number): [Contributions['quantity'], (values: Float64Array) => number[]] {
  if (data.task === 'regress') return ['target', (values) => Array.from(values)];
  if (data.task === 'multi-label')
    return ['decision', (values) => Array.from(values.filter((_, at) => at % data.labels.length === chosen))];
  if (data.task === 'classify' && data.sigmoids) {
    const isChosen = (_: number, at: number): boolean => at % data.classes.length === chosen;
    return ['probability', (values) => Array.from(classProbabilities(data, values).filter(isChosen))];
  }
  // The mean of the decision functions that the class takes part in, each turned in its favour.
  const contests = data.task === 'classify' ? contestsOf(data.classes.length, data.multiclass) : contestsOf(2, 'ovo');
  const signs = contests.map(({ negative, positive }) => Number(positive === chosen) - Number(negative === chosen));
  const count = sum(signs.map(Math.abs));
  const favour = (values: Float64Array, row: number): number =>
    sum(signs.map((sign, f) => sign * values[row * signs.length + f])) / count;
  return [
    'decision',
    (values) => Array.from({ length: values.length / signs.length }, (_, row) => favour(values, row)),
  ];
}

/**
 * Shapley values of the first row against the others, by sampling (Štrumbelj and Kononenko). From each other row, the
 * columns turn into the first row's one by one, in a random order and in its reverse; each is credited with the change
 * that it makes. A text turns word by word, which shares its credit out (Owen, 1977). The credits of a walk add up to the
 * whole difference, so the contributions do too.
 */
export async function findContributions(
  model: AnyModel,
  inputs: Inputs,
  random: Random,
  { onProgress, ...running }: PredictOptions,
): Promise<Omit<Contributions, 'row'>> {
  const x = model.encode(inputs);
  const columns = columnsOf(model.data, x);
  const vocabulary = new Vocabulary(model.data.encoder, inputs);
  const decisions = await model.decideEncoded(selectRows(x, [0]), running);
  const { chosen, ...answer } = answerOf(model.data, decisions);
  const [quantity, measure] = measureOf(model.data, chosen);

  const others = rowCount(x) - 1;
  // A sparse matrix may have millions of columns, so only those in use are listed.
  const listsAll = model.data.encoder?.kind === 'table' || isTexts(x) || !isSparse(x);
  const ofColumns = new Map(Array.from({ length: listsAll ? columns.count : 0 }, (_, column) => [column, 0]));
  const ofWords = new Map<number, number>();
  await withPathDecider(model, x, running, async (decide) => {
    for (const some of chunksOf(Array.from(rowsFrom(1, others + 1)), ROWS_AT_ONCE)) {
      const walks = some.flatMap((own) => {
        const moves = movesFrom(own, x, columns, vocabulary, random);
        return [moves, moves.toReversed()];
      });
      const paths = walks.map((moves, at) => ({
        own: some[at >> 1],
        donor: 0,
        steps: moves.map(({ edits }) => edits),
      }));
      for (const [walk, values] of (await decide(paths, true)).map(measure).entries()) {
        for (const [turn, { column, word }] of walks[walk].entries()) {
          const credit = (values[turn + 1] - values[turn]) / (2 * others);
          ofColumns.set(column, (ofColumns.get(column) ?? 0) + credit);
          if (word !== undefined) ofWords.set(word, (ofWords.get(word) ?? 0) + credit);
        }
      }
      onProgress?.({ fraction: some[some.length - 1] / others });
    }
  });
  const decideTexts = async (texts: string[]): Promise<number[]> => measure(await model.decideEncoded(texts, running));
  const words = isTexts(x) ? new Map([[0, await wordsOfString(x[0], decideTexts, random)]]) : vocabulary.name(ofWords);
  const shares = Array.from(ofColumns, ([column, contribution]) => {
    const own = Array.from(words.get(column) ?? [], ([word, contribution]) => ({ word, contribution }));
    return { column: columns.nameOf(column), contribution, ...(own.length > 0 && { words: largestFirst(own) }) };
  });
  const [value] = measure(decisions);
  const base = value - sumOf(shares, ({ contribution }) => contribution);
  return { ...answer, quantity, value, base, columns: largestFirst(shares) };
}

/** The moves that turn a row into the first, in a random order that keeps each column's together. */
function movesFrom(own: number, x: Features, columns: Columns, vocabulary: Vocabulary, random: Random): Move[] {
  return random.shuffle(editsByColumn(x, own, 0, columns.ofFeature)).flatMap(({ column, edits }): Move | Move[] => {
    if (!vocabulary.hasWords(column)) return { column, edits };
    const words = edits
      .filter(({ to }) => to !== 0)
      .map((edit): Move => ({ column, word: edit.feature, edits: [edit] }));
    return random.shuffle([...words, { column, edits: edits.filter(({ to }) => to === 0) }]);
  });
}

function largestFirst<Share extends { contribution: number }>(shares: Share[]): Share[] {
  return shares.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
}
