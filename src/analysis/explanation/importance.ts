import { MaxMarginError } from '../../core/errors.ts';
import type { Random } from '../../core/random.ts';
import { deviation, mean } from '../../core/statistics.ts';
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
import { blendRows, columnCount, columnsOf } from './columns.ts';

const MAX_COLUMNS = 2000;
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
    const found = `Importance takes a pass over the rows for each column, and there are ${columns.count}`;
    throw new MaxMarginError('too-large', `${found}: the limit is ${MAX_COLUMNS}. Explain one row instead.`);
  }
  const evaluate = async (rows: Features): Promise<Evaluation> => {
    const outputs = readOutputs(model.data, await model.decideEncoded(rows, running), needsScores(metric));
    return new Tally(model.data).add(outputs, truth).result();
  };
  const unshuffled = await evaluate(x);
  const baseline = scoreOf(unshuffled, metric);
  if (Number.isNaN(baseline)) {
    throw invalidData(
      `${metric} needs ${metric === 'logLoss' ? 'a model with probabilities' : 'rows of two classes'}. Choose another metric.`,
    );
  }
  const shuffles = Array.from({ length: repeats }, () => Array.from(random.shuffle(sequence(rowCount(x)))));
  const importances: Importance[] = [];
  for (let column = 0; column < columns.count; column++) {
    const isDonated = (feature: number): boolean => columns.ofFeature(feature) === column;
    const losses: number[] = [];
    for (const donors of shuffles) {
      const shuffled = blendRows(
        x,
        donors.map((donor, own) => ({ own, donor, isDonated })),
      );
      losses.push(lead(metric, baseline, scoreOf(await evaluate(shuffled), metric)));
    }
    importances.push({ column: columns.nameOf(column), importance: mean(losses), deviation: deviation(losses) });
    onProgress?.({ fraction: (column + 1) / columns.count });
  }
  return {
    metric,
    ...positiveFor(metric, unshuffled),
    baseline,
    rows: rowCount(x),
    importances: importances.sort((a, b) => b.importance - a.importance),
  };
}
