import { Explainer, type ExplainOptions } from '../analysis/explain.ts';
import { deservesImportances } from '../analysis/explanation/importance.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import type { Findings } from '../report/index.ts';
import { withProgress } from './progress.ts';

/** What gathers rows for a report's importances, if the model should have any. */
export function explainerFor(model: Model, options: ExplainOptions): Explainer | undefined {
  return deservesImportances(model.data) ? new Explainer(model, options) : undefined;
}

/** Writes the page about a model. Charts are loaded only here. */
export async function writeModelReport(path: string, findings: Findings, explainer?: Explainer): Promise<void> {
  const importances =
    explainer && (await withProgress({ label: 'Explaining' }, (onProgress) => explainer.importances(onProgress)));
  const { modelReport } = await import('../report/index.ts');
  await writeFileAtomic(path, await modelReport({ ...findings, importances }));
}
