// From a dataset to a model and its report.
import { deservesImportances } from '../../src/analysis/explanation/importance.ts';
import { partOf } from '../../src/core/progress.ts';
import { count, whole } from '../../src/core/wording.ts';
import { Evaluator, explain, type Progress, split, train, tune } from '../../src/index.ts';
import { modelReport } from '../../src/report/index.ts';
import { reworded, TABLE_REWORDINGS } from '../advice.ts';
import type { Problem } from './problem.ts';

export interface Watcher {
  signal: AbortSignal;
  onStage: (stage: string) => void;
  /** Of all the stages together. */
  onProgress: (progress: Progress) => void;
}

export interface Learnt {
  model: Uint8Array<ArrayBuffer>;
  report: string;
  summary: string;
}

export async function learn(
  { dataset, task, options, search }: Problem,
  fileName: string,
  watcher: Watcher,
): Promise<Learnt> {
  const stage = (name: string, start: number, end: number) => {
    watcher.onStage(name);
    watcher.onProgress({ fraction: start });
    return { signal: watcher.signal, onProgress: partOf(watcher.onProgress, start, end) };
  };
  const parts = split(dataset);
  // Shuffling each column five times takes longer than one fit, and less than a search.
  const trained = search ? 0.7 : 0.3;
  const training = { ...options, probability: true, ...stage(search ? 'Searching…' : 'Training…', 0, trained) };
  const tuned = search ? await tune(task, parts.train, training) : undefined;
  const model = tuned?.model ?? (await train(task, parts.train, training));
  const evaluator = await new Evaluator(model).addAsync(parts.test, stage('Scoring…', trained, trained + 0.02));
  const importances = deservesImportances(model.data)
    ? await explain(model, parts.test, stage('Finding the columns that matter…', trained + 0.02, 0.98))
    : undefined;
  const report = await modelReport({
    model,
    search: tuned,
    importances,
    evaluation: evaluator.result({ curves: true }),
    scoredOn: `rows of ${fileName} that were held out from training`,
    reword: (message) => reworded(message, TABLE_REWORDINGS),
  });
  const summary = `Trained on ${count(parts.train.y.length, 'row')}, and scored on the other ${whole(parts.test.y.length)}.`;
  return { model: model.toBytes(), report, summary };
}
