import { partOf } from '../../core/progress.ts';
import { sumOf } from '../../core/statistics.ts';
import { type DataInput, selectInputs, type UnlabelledInput } from '../../data/dataset.ts';
import type { ModelTask } from '../../model/model-data.ts';
import type { AnyOptions } from '../../train/options.ts';
import { train } from '../../train/train.ts';
import { explain } from '../explain.ts';
import { truthOf } from '../metrics/tally.ts';
import type { Importance, Importances } from '../results.ts';
import type { FoldOptions } from '../validation/folds.ts';
import { openStudy } from '../validation/study.ts';

/** Folds are held out in turn until they have this many rows together. */
const ENOUGH_ROWS = 500;

/**
 * The importances for a model that has no test rows. On its own training rows even noise seems important, so they come
 * from models with the same options, each on a fold that it did not see. Undefined if the rows are too few for that.
 */
export async function heldOutImportances(
  task: ModelTask,
  data: DataInput | UnlabelledInput,
  { onProgress, ...given }: AnyOptions & FoldOptions,
): Promise<Importances | undefined> {
  const { dataset, truth, folds, options, whole } = await openStudy(task, data, { ...given, warmStart: undefined });
  const { threads, signal, seed } = options;
  const wanted = Math.min(folds.count, Math.ceil((folds.count * ENOUGH_ROWS) / dataset.y.length));
  const found: Importances[] = [];
  // The last folds first, which in time order have the most rows to learn from.
  for (let turn = 0; turn < wanted; turn++) {
    const fold = folds.count - 1 - turn;
    const [rows, weights] = [folds.heldOut(fold), folds.trainingWeights(fold, dataset.weights)];
    if (whole.classes.length > 0 && new Set(whole.y.filter((_, row) => weights[row] > 0)).size < 2) continue;
    const model = await train(task, { ...dataset, weights }, { ...options, probability: undefined });
    const progress = partOf(onProgress, turn / wanted, (turn + 1) / wanted);
    const heldOut = { x: selectInputs(dataset.x, rows), ...truthOf(truth, rows) };
    found.push(await explain(model, heldOut, { threads, signal, seed, onProgress: progress }));
  }
  return found.length > 0 ? meanOf(found) : undefined;
}

/** A column that was constant for a fold's model has no importance there. */
function meanOf(found: Importances[]): Importances {
  const rows = sumOf(found, (part) => part.rows);
  const means = new Map<string, Importance>();
  for (const part of found) {
    for (const { column, importance, deviation } of part.importances) {
      const mean = means.get(column) ?? { column, importance: 0, deviation: 0 };
      mean.importance += (importance * part.rows) / rows;
      mean.deviation = Math.hypot(mean.deviation, (deviation * part.rows) / rows);
      means.set(column, mean);
    }
  }
  const importances = [...means.values()].sort((a, b) => b.importance - a.importance);
  return { ...found[0], baseline: sumOf(found, (part) => part.baseline * part.rows) / rows, rows, importances };
}
