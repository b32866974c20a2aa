import { Explainer, type ExplainOptions } from '../analysis/explain.ts';
import { columnCount } from '../analysis/explanation/columns.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import type { Findings } from '../report/index.ts';
import { withProgress } from './progress.ts';

/** Each column takes passes over the sample, and the importance of one pixel among hundreds tells little. */
const MOST_COLUMNS_TO_EXPLAIN = 200;

/** What gathers rows for a report's importances, if the model should have any. */
export function explainerFor(model: Model, options: ExplainOptions): Explainer | undefined {
  const columns = columnCount(model.data);
  if (columns < 2 || columns > MOST_COLUMNS_TO_EXPLAIN || model.kernel.type === 'precomputed') return undefined;
  return new Explainer(model, options);
}

/** Writes the page about a model. Charts are loaded only here. */
export async function writeModelReport(path: string, findings: Findings, explainer?: Explainer): Promise<void> {
  const importances =
    explainer && (await withProgress({ label: 'Explaining' }, (onProgress) => explainer.importances(onProgress)));
  const { modelReport } = await import('../report/index.ts');
  await writeFileAtomic(path, await modelReport({ ...findings, importances }));
}
