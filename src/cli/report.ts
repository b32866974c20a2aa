import { writeFileAtomic } from '../files/write.ts';
import type { Model } from '../model/load.ts';
import { summarizeColumns } from '../preprocess/encoder.ts';
import type { Findings } from '../report/index.ts';
import { withProgress } from './progress.ts';
import type { Rows } from './scoring.ts';

/** Each column takes passes over the sample, and the importance of one pixel among hundreds tells little. */
const MOST_COLUMNS_TO_EXPLAIN = 200;

/** Writes the page about a model, with the columns' importances on the sample. Charts are loaded only here. */
export async function writeModelReport(
  path: string,
  { sample, ...findings }: Findings & { model: Model; sample: Rows },
  options: { threads?: number; seed?: number; signal: AbortSignal },
): Promise<void> {
  const [{ explain }, { modelReport }] = await Promise.all([
    import('../analysis/explain.ts'),
    import('../report/index.ts'),
  ]);
  const { encoder, features } = findings.model.data;
  const columns = summarizeColumns(encoder).length || features;
  const importances =
    columns > 1 && columns <= MOST_COLUMNS_TO_EXPLAIN && findings.model.kernel.type !== 'precomputed'
      ? await withProgress({ label: 'Explaining' }, (onProgress) =>
          explain(findings.model, sample, { ...options, onProgress }),
        )
      : undefined;
  await writeFileAtomic(path, await modelReport({ ...findings, importances }));
}
