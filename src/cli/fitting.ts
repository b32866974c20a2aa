// What `train` and `tune` share: all that comes before the fit and after it.

import { parse } from 'node:path';
import type { Command } from 'commander';
import { deservesImportances } from '../analysis/explanation/importance.ts';
import { baselineWarnings, metricServed } from '../analysis/metrics/baseline.ts';
import type { Importances } from '../analysis/results.ts';
import { optionsAt } from '../analysis/search/grid.ts';
import { split } from '../analysis/split.ts';
import type { FoldOptions } from '../analysis/validation/folds.ts';
import { invalidOption } from '../core/options.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Findings } from '../report/index.ts';
import { checkKernelOption } from '../train/kernel-option.ts';
import { checkPaths, filesOf } from './files.ts';
import { foldOptionsOf } from './flags/folds.ts';
import { numberOrWord } from './flags/values.ts';
import { type Problem, type ProblemFlags, readProblem, rowsOf } from './problem.ts';
import { explainerFor, importancesOf, writeModelReport } from './report.ts';
import { batchesFor, type Scoring, score } from './scoring.ts';
import { solve } from './solving.ts';
import { print, printJson, tell } from './terminal.ts';
import { type Fitted, fittedSummary, fittedView } from './views/fitted.ts';

export interface FittingFlags extends ProblemFlags, FoldOptions {
  output?: string;
  save: boolean;
  test?: string | number;
  report?: string;
  json?: boolean;
}

/** With fewer, held-out rows say nothing about a column's importance. */
const LEAST_ROWS_TO_HOLD_OUT = 20;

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
  checkPaths([path, testFile, ...filesOf(flags)], [output, report]);
  const problem = await readProblem(path, flags, signal);
  const splitting = { seed, groupDuplicates: flags.groupDuplicates, precomputed: flags.kernel === 'precomputed' };
  const parts = typeof test === 'number' ? split(problem.dataset, { test, ...splitting }) : undefined;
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
  const explainer = report && rows ? explainerFor(model, { threads, seed, signal }) : undefined;
  const scoring = { threads, signal, explainer, curves: report !== undefined };
  const tested = rows && (await score(model, rows, scoring));
  const ofScores = tested ? baselineWarnings(tested.evaluation, search?.metric ?? metricServed(model.data)) : [];
  tell({ warnings: ofScores });
  const fitted = { model, search, tested, warnings: [...problem.warnings, ...ofScores], seconds, output, report };
  if (report)
    await writeModelReport(report, { ...(await findingsOf(fitted, problem, flags, scoring)), notes: problem.warnings });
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
async function findingsOf(fitted: Fitted, problem: Problem, flags: FittingFlags, scoring: Scoring): Promise<Findings> {
  const { model, search, tested } = fitted;
  if (tested) {
    const importances = await importancesOf(scoring.explainer);
    return { model, search, importances, evaluation: tested.evaluation, scoredOn: 'test rows' };
  }
  const importances = await importancesByFolds(fitted, problem, flags);
  if (search) return { model, search, importances };
  const { evaluation } = await score(model, [rowsOf(problem, problem.dataset)], scoring);
  return { model, importances, evaluation, scoredOn: 'training rows, which flatter the model' };
}

async function importancesByFolds(
  { model, search }: Fitted,
  problem: Problem,
  flags: FittingFlags,
): Promise<Importances | undefined> {
  const { task, dataset } = problem;
  if (!deservesImportances(model.data) || dataset.y.length < LEAST_ROWS_TO_HOLD_OUT) return undefined;
  const { heldOutImportances } = await import('../analysis/explanation/held-out.ts');
  return solve('Explaining', problem, flags, (options) => {
    const chosen = optionsAt(options, checkKernelOption(options.kernel), search?.parameters ?? {});
    return heldOutImportances(task, rowsOf(problem, dataset), { ...chosen, ...foldOptionsOf(flags) });
  });
}
