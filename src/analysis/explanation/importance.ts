import { chunksOf } from '../../core/chunks.ts';
import { MaxMarginError } from '../../core/errors.ts';
import { mapInSlices } from '../../core/progress.ts';
import type { Random } from '../../core/random.ts';
import { deviation, mean } from '../../core/statistics.ts';
import { runSteps } from '../../core/steps.ts';
import { eachRow } from '../../data/each-row.ts';
import { type Features, rowCount, sequence } from '../../data/features.ts';
import { invalidData } from '../../data/messages.ts';
import type { PredictOptions } from '../../model/model.ts';
import type { ModelData } from '../../model/model-data.ts';
import type { AnyModel } from '../evaluate.ts';
import { lead, needsScores, positiveFor } from '../metrics/choice.ts';
import { readOutputs } from '../metrics/outputs.ts';
import { scoreOf, Tally, type Truth } from '../metrics/tally.ts';
import type { Evaluation } from '../metrics/types.ts';
import type { Importance, Importances } from '../results.ts';
import { type Columns, columnCount, columnsOf } from './columns.ts';
import { editsByColumn, type PathDecider } from './edits.ts';
import { withPathDecider } from './paths.ts';

const MAX_COLUMNS = 100_000;
/** Columns are shuffled in blocks, each of which has about this many decision values. */
const VALUES_A_BLOCK = 2 ** 22;
/** The edits of so few rows are freed while they are young, which costs far less. */
const ROWS_AT_ONCE = 8;
/** Each column takes passes over the sample, and the importance of one pixel among hundreds tells little. */
const MOST_COLUMNS_UNASKED = 200;

/** Whether a report should show importances that nobody asked for. */
export function deservesImportances(data: ModelData): boolean {
  const columns = columnCount(data);
  return columns >= 2 && columns <= MOST_COLUMNS_UNASKED && data.functions.kernel.type !== 'precomputed';
}

export interface Shuffling extends PredictOptions {
  metric: Importances['metric'];
  repeats: number;
  random: Random;
}

/** Breiman's permutation importance. All the features of a column are shuffled together. */
export async function findImportances(
  model: AnyModel,
  x: Features,
  truth: Truth,
  { metric, repeats, random, onProgress, ...running }: Shuffling,
): Promise<Importances> {
  const columns = columnsOf(model.data, x);
  if (columns.count > MAX_COLUMNS) {
    const found = `Importance scores the rows again for each column, and there are ${columns.count}`;
    throw new MaxMarginError('too-large', `${found}: the limit is ${MAX_COLUMNS}. Explain one row instead.`);
  }
  const evaluate = (decisions: Float64Array): Evaluation =>
    new Tally(model.data).add(readOutputs(model.data, decisions, needsScores(metric)), truth).result();
  const unshuffled = evaluate(await model.decideEncoded(x, running));
  const baseline = scoreOf(unshuffled, metric);
  if (Number.isNaN(baseline)) {
    throw invalidData(
      `${metric} needs ${metric === 'logLoss' ? 'a model with probabilities' : 'rows of two classes'}. Choose another metric.`,
    );
  }
  const functions = model.data.functions.bias.length;
  const size = Math.ceil(VALUES_A_BLOCK / (rowCount(x) * functions));
  const losses = Array.from({ length: columns.count }, () => new Array<number>(repeats).fill(0));
  await withPathDecider(model, x, running, async (decide) => {
    for (let repeat = 0; repeat < repeats; repeat++) {
      const donors = random.shuffle(sequence(rowCount(x)));
      for (let start = 0; start < columns.count; start += size) {
        const end = Math.min(columns.count, start + size);
        const shuffle = await shuffleColumns(x, columns, donors, [start, end], decide, running.signal);
        // The paths' own rows are the reference, so that a rounding error is never taken for an effect.
        const before = scoreOf(evaluate(shuffle.before), metric);
        await runSteps(
          eachRow(end - start, rowCount(x), (at) => {
            const after = shuffle.after(start + at);
            if (after) losses[start + at][repeat] = lead(metric, before, scoreOf(evaluate(after), metric));
          }),
          running,
        );
        onProgress?.({ fraction: (repeat + end / columns.count) / repeats });
      }
    }
  });
  const importances = losses.map((own, column): Importance => {
    return { column: columns.nameOf(column), importance: mean(own), deviation: deviation(own) };
  });
  return {
    metric,
    ...positiveFor(metric, unshuffled),
    baseline,
    rows: rowCount(x),
    importances: importances.sort((a, b) => b.importance - a.importance),
  };
}

/** Rows × functions of decision values, before and after one column is shuffled. */
interface Shuffle {
  before: Float64Array;
  /** Asked for each column in rising order. Undefined if no row changes. */
  after(column: number): Float64Array | undefined;
}

/** Each row takes the columns from `start` up to `end` from its donor, one at a time. */
async function shuffleColumns(
  x: Features,
  columns: Columns,
  donors: Int32Array,
  [start, end]: [number, number],
  decide: PathDecider,
  signal: AbortSignal | undefined,
): Promise<Shuffle> {
  const changed: number[][] = [];
  const values: Float64Array[] = [];
  for (const some of chunksOf(Array.from(donors.keys()), ROWS_AT_ONCE)) {
    const paths = await mapInSlices(some, signal, (own) => {
      const groups = editsByColumn(x, own, donors[own], columns.ofFeature).filter(
        ({ column }) => column >= start && column < end,
      );
      changed[own] = groups.map(({ column }) => column);
      return { own, donor: donors[own], steps: groups.map(({ edits }) => edits) };
    });
    values.push(...(await decide(paths, false)));
  }
  const functions = values[0].length / (changed[0].length + 1);
  const before = new Float64Array(donors.length * functions);
  for (const [row, own] of values.entries()) before.set(own.subarray(0, functions), row * functions);
  const taken = new Int32Array(donors.length);
  const after = (column: number): Float64Array | undefined => {
    let decisions: Float64Array | undefined;
    for (let row = 0; row < donors.length; row++) {
      if (changed[row][taken[row]] !== column) continue;
      decisions ??= before.slice();
      const step = ++taken[row];
      for (let f = 0; f < functions; f++) decisions[row * functions + f] = values[row][step * functions + f];
    }
    return decisions;
  };
  return { before, after };
}
