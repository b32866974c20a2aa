// What `train` and `tune` share: all that comes before the fit and after it.

import { parse } from 'node:path';
import type { Command } from 'commander';
import { invalidOption } from '../core/options.ts';
import { split } from '../data/split.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Findings } from '../report/index.ts';
import { checkPaths } from './files.ts';
import { numberOrWord } from './flags/values.ts';
import { type Problem, type ProblemFlags, readProblem, rowsOf } from './problem.ts';
import { explainerFor, writeModelReport } from './report.ts';
import { batchesFor, type Rows, type Scoring, score } from './scoring.ts';
import { print, printJson, tell } from './terminal.ts';
import { type Fitted, fittedSummary, fittedView } from './views/fitted.ts';

export interface FittingFlags extends ProblemFlags {
  output?: string;
  save: boolean;
  test?: string | number;
  report?: string;
  json?: boolean;
}

export function fittingFlags(command: Command): void {
  command
    .option('-o, --output <model>', "where to save the model (default: the data's name with .model, in this folder)")
    .option('--no-save', 'save no model')
    .option(
      '--test <file|fraction>',
      'score this file, or this share of the rows, held out from training',
      numberOrWord,
    )
    .option('--report <file.html>', 'write a page with the scores, the errors and the columns that matter')
    .option('--json', 'print the result as JSON');
}

export async function runFitting(
  path: string,
  flags: FittingFlags,
  signal: AbortSignal,
  learn: (problem: Problem) => Promise<Pick<Fitted, 'model' | 'search'>>,
): Promise<void> {
  const { test, report, threads, seed } = flags;
  const output = modelPath(path, flags);
  const testFile = typeof test === 'string' ? test : undefined;
  checkPaths([path, testFile, flags.weights], [output, report]);
  const problem = await readProblem(path, flags, signal);
  const parts = typeof test === 'number' ? split(problem.dataset, { test, seed }) : undefined;
  const dataset = parts?.train ?? problem.dataset;

  const began = performance.now();
  const { model, search } = await learn({ ...problem, dataset });
  const seconds = { read: problem.readSeconds, fit: (performance.now() - began) / 1000 };
  tell(search ?? {});
  tell(model.training);
  // Saved first, so that a fault in the test file does not cost the fit.
  if (output) await writeFileAtomic(output, model.toBytes());

  const rows = testFile
    ? batchesFor(model, testFile, flags, { labelled: true })
    : parts && [rowsOf(problem, parts.test)];
  const explainer = report ? explainerFor(model, { threads, seed, signal }) : undefined;
  const scoring = { threads, signal, explainer, curves: report !== undefined };
  const tested = rows && (await score(model, rows, scoring));
  const fitted = { model, search, tested, seconds, output, report };
  if (report) await writeModelReport(report, await findingsOf(fitted, rowsOf(problem, dataset), scoring), explainer);
  if (flags.json) printJson(fittedSummary(fitted));
  else print(...fittedView(fitted));
}

function modelPath(data: string, { output, save }: FittingFlags): string | undefined {
  if (output === '-') throw invalidOption('A model cannot go to standard output, which has the results. Name a file.');
  if (output !== undefined && !save)
    throw invalidOption('--output and --no-save exclude each other. Give one of them.');
  const name = data === '-' ? 'maxmargin' : parse(data.replace(/\.gz$/, '')).name;
  return save ? (output ?? `${name}.model`) : undefined;
}

/** With no test rows, a search has its folds to show, and a plain fit has its training rows. */
async function findingsOf({ model, search, tested }: Fitted, training: Rows, scoring: Scoring): Promise<Findings> {
  if (tested) return { model, search, evaluation: tested.evaluation, scoredOn: 'test rows' };
  if (search) {
    scoring.explainer?.add(training);
    return { model, search };
  }
  const { evaluation } = await score(model, [training], scoring);
  return { model, evaluation, scoredOn: 'training rows, which flatter the model' };
}
