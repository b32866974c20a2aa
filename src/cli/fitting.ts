// What `train` and `tune` share: all that comes before the fit and after it.
import { parse } from 'node:path';
import type { Command } from 'commander';
import type { Search } from '../analysis/results.ts';
import { invalidOption } from '../core/options.ts';
import { count } from '../core/wording.ts';
import { split } from '../data/split.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import { checkPaths } from './files.ts';
import { numberOrWord } from './flags/values.ts';
import { heading } from './format.ts';
import { type Problem, type ProblemFlags, readProblem, rowsOf } from './problem.ts';
import { writeModelReport } from './report.ts';
import { batchesFor, type Score, score, withoutCurves } from './scoring.ts';
import { harmless, print, printJson, tell } from './terminal.ts';
import { lossCurve } from './views/loss-curve.ts';
import { metricsView } from './views/metrics.ts';
import { columnsView, modelSummary, modelView } from './views/model.ts';
import { searchView } from './views/search.ts';

export interface FittingFlags extends ProblemFlags {
  output?: string;
  save: boolean;
  test?: string | number;
  report?: string;
  json?: boolean;
}

export interface Fitted {
  model: Model;
  search?: Search;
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
  learn: (problem: Problem) => Promise<Fitted>,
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
  if (output) await writeFileAtomic(output, model.toBytes());

  const tested = testFile
    ? batchesFor(model, testFile, flags, { labelled: true })
    : parts && [rowsOf(problem, parts.test)];
  const scoring = { threads, signal, curves: report !== undefined };
  const scored = tested && (await score(model, tested, scoring));
  if (report) {
    // With no test rows, a search has its folds to show, and a plain fit has its training rows.
    const sample = rowsOf(problem, dataset);
    const shown = scored ?? (search ? { sample } : await score(model, [sample], scoring));
    const scoredOn = testFile
      ? `rows of ${testFile}`
      : parts
        ? 'held-out rows'
        : 'training rows, which flatter the model';
    await writeModelReport(report, { model, search, scoredOn, ...shown }, { threads, seed, signal });
  }
  if (flags.json) printJson(resultOf({ model, search }, scored, seconds, output));
  else print(...viewOf({ model, search }, scored), savedView(output, report));
}

function modelPath(data: string, { output, save }: FittingFlags): string | undefined {
  if (output === '-') throw invalidOption('A model cannot go to standard output, which has the results. Name a file.');
  if (output !== undefined && !save)
    throw invalidOption('--output and --no-save exclude each other. Give one of them.');
  const name = data === '-' ? 'maxmargin' : parse(data.replace(/\.gz$/, '')).name;
  return save ? (output ?? `${name}.model`) : undefined;
}

function resultOf({ model, search }: Fitted, scored: Score | undefined, seconds: object, output?: string): object {
  const summary = modelSummary(model.data);
  return {
    ...summary,
    warnings: [...summary.warnings, ...(search?.warnings ?? [])],
    seconds: { ...seconds, predict: scored?.seconds ?? 0 },
    test: scored && withoutCurves(scored.evaluation),
    search: search && { ...search, metrics: search.metrics && withoutCurves(search.metrics) },
    history: model.training.history,
    output,
  };
}

function viewOf({ model, search }: Fitted, scored: Score | undefined): (string | undefined)[] {
  const { evaluation } = scored ?? {};
  const scores = evaluation
    ? metricsView(`Scores on ${count(evaluation.rows, 'test row')}`, evaluation)
    : search?.metrics && metricsView('Cross-validated scores at the best point', search.metrics);
  return [columnsView(model.data), search && searchView(search), modelView(model.data), historyView(model), scores];
}

function historyView({ training }: Model): string | undefined {
  const curve = training.history && lossCurve(training.history[0]);
  return curve && heading('Primal loss', curve);
}

function savedView(output?: string, report?: string): string {
  const files = [output && `the model as ${output}`, report && `the report as ${report}`].filter(Boolean);
  return files.length > 0 ? harmless(`Saved ${files.join(' and ')}.`) : '';
}
