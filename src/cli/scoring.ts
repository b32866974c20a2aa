import { Evaluator, type EvaluatorOptions } from '../analysis/evaluate.ts';
import type { Explainer } from '../analysis/explain.ts';
import type { Evaluation } from '../analysis/metrics/types.ts';
import { count } from '../core/wording.ts';
import type { DataInput, UnlabelledInput } from '../data/dataset.ts';
import { readBatches } from '../files/read.ts';
import type { Batch } from '../formats/batches.ts';
import type { BatchOptions } from '../formats/options.ts';
import type { Model } from '../model/load.ts';
import type { PredictOptions } from '../model/model.ts';
import { type ReadingFlags, readOptionsOf } from './flags/data.ts';
import { note, tell } from './terminal.ts';

export type Rows = DataInput | UnlabelledInput;

export interface Scoring extends PredictOptions, EvaluatorOptions {
  /** These two are for a report. The explainer is shown every batch. */
  curves: boolean;
  explainer?: Explainer;
}

export interface Score {
  evaluation: Evaluation;
  /** Spent on predicting, apart from reading. */
  seconds: number;
}

/** How to read a file for this model. */
export function expectedReading({ data }: Model, flags: ReadingFlags): BatchOptions {
  // One class needs no labels, and those that it is given may be any text.
  const labels =
    data.task === 'one-class'
      ? { target: flags.target ?? (false as const), classes: ['-1', '1'] }
      : { target: flags.target ?? data.target, classes: data.task === 'classify' ? data.classes : undefined };
  return {
    ...readOptionsOf(flags, data.functions.kernel),
    ...labels,
    multiLabel: data.task === 'multi-label',
    encoder: data.encoder,
  };
}

/** A file's rows for this model, a few megabytes at a time. */
export async function* batchesFor(
  model: Model,
  path: string,
  flags: ReadingFlags,
  wanted: Pick<BatchOptions, 'keep' | 'labelled'>,
): AsyncGenerator<Batch> {
  const options = { ...expectedReading(model, flags), ...wanted };
  let skipped = 0;
  for await (const batch of readBatches(path, options)) {
    tell(batch);
    skipped += batch.skipped;
    if (batch.y?.length !== 0) yield batch;
  }
  if (skipped > 0) note(`Left out ${count(skipped, 'row')} of ${path} without a target.`);
}

/** Scores the model on all the batches, holding one at a time. */
export async function score(
  model: Model,
  batches: Iterable<Rows> | AsyncIterable<Rows>,
  { curves, explainer, positive, ...options }: Scoring,
): Promise<Score> {
  const evaluator = new Evaluator(model, note, { positive });
  let seconds = 0;
  for await (const batch of batches) {
    const began = performance.now();
    await evaluator.addAsync(batch, options);
    seconds += (performance.now() - began) / 1000;
    explainer?.add(batch);
  }
  return { evaluation: evaluator.result({ curves }), seconds };
}

/** Curves are for a report's charts. Without them, `--json` prints the same with a report as with none. */
export function withoutCurves({ curves: _, ...metrics }: Evaluation): Evaluation {
  return metrics as Evaluation;
}
