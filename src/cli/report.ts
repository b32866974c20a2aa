import type { Importances } from '../analysis/results.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import { summarizeColumns } from '../preprocess/encoder.ts';
import type { Findings } from '../report/index.ts';
import { withProgress } from './progress.ts';
import type { Rows } from './scoring.ts';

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

async function importancesOf(model: Model, sample: Rows, options: ReportOptions): Promise<Importances | undefined> {
  const columns = summarizeColumns(model.data.encoder).length || model.data.features;
  if (columns < 2 || columns > MOST_COLUMNS_TO_EXPLAIN || model.kernel.type === 'precomputed') return undefined;
  const { explain } = await import('../analysis/explain.ts');
  return withProgress({ label: 'Explaining' }, (onProgress) => explain(model, sample, { ...options, onProgress }));
}
