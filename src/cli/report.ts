import { columnCount } from '../analysis/explanation/columns.ts';
import type { Importances } from '../analysis/results.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import type { Findings } from '../report/index.ts';
import { withProgress } from './progress.ts';
import type { Rows } from './scoring.ts';
import { score } from './scoring.ts';
import type { Fitted } from './views/fitted.ts';

export interface ReportOptions {
  threads?: number;
  seed?: number;
  signal: AbortSignal;
}

/** Each column takes passes over the sample, and the importance of one pixel among hundreds tells little. */
const MOST_COLUMNS_TO_EXPLAIN = 200;

/** Writes the page about a model, with the columns' importances on the sample. Charts are loaded only here. */
export async function writeModelReport(
  path: string,
  { sample, ...findings }: Findings & { model: Model; sample: Rows },
  options: ReportOptions,
): Promise<void> {
  const importances = await importancesOf(findings.model, sample, options);
  const { modelReport } = await import('../report/index.ts');
  await writeFileAtomic(path, await modelReport({ ...findings, importances }));
}

/** With no test rows, a search has its folds to show, and a plain fit has its training rows. */
export async function writeFittedReport(
  path: string,
  { model, search, tested }: Fitted,
  training: Rows,
  options: ReportOptions,
): Promise<void> {
  if (search && !tested) return writeModelReport(path, { model, search, sample: training }, options);
  const { threads, signal } = options;
  const { evaluation, sample } = tested ?? (await score(model, [training], { threads, signal, curves: true }));
  const scoredOn = tested ? 'test rows' : 'training rows, which flatter the model';
  return writeModelReport(path, { model, search, evaluation, sample, scoredOn }, options);
}

async function importancesOf(model: Model, sample: Rows, options: ReportOptions): Promise<Importances | undefined> {
  const columns = columnCount(model.data);
  if (columns < 2 || columns > MOST_COLUMNS_TO_EXPLAIN || model.kernel.type === 'precomputed') return undefined;
  const { explain } = await import('../analysis/explain.ts');
  return withProgress({ label: 'Explaining' }, (onProgress) => explain(model, sample, { ...options, onProgress }));
}
