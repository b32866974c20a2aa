import { Explainer, type ExplainOptions } from '../analysis/explain.ts';
import { deservesImportances } from '../analysis/explanation/importance.ts';
import type { Importances } from '../analysis/results.ts';
import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import type { Findings } from '../report/index.ts';
import { inFlags } from './flags/wording.ts';
import { withProgress } from './progress.ts';

/** What gathers rows for a report's importances, if the model should have any. */
export function explainerFor(model: Model, options: ExplainOptions): Explainer | undefined {
  return deservesImportances(model.data) ? new Explainer(model, options) : undefined;
}

export async function importancesOf(explainer: Explainer | undefined): Promise<Importances | undefined> {
  return explainer && withProgress({ label: 'Explaining' }, (onProgress) => explainer.importances(onProgress));
}

/** Writes the page about a model. Charts are loaded only here. */
export async function writeModelReport(path: string, findings: Findings): Promise<void> {
  const { modelReport } = await import('../report/index.ts');
  await writeFileAtomic(path, await modelReport({ ...findings, reword: inFlags }));
}
