import { Explainer, type ExplainOptions, explain } from '../../analysis/explain.ts';
import type { Contributions, Importances } from '../../analysis/results.ts';
import { checkValue, invalidOption, wholeOption } from '../../core/options.ts';
import { count } from '../../core/wording.ts';
import { inputCount } from '../../data/dataset.ts';
import type { Model } from '../../model/load.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, filesOf } from '../files.ts';
import { DATA, modelDataFlags, type ReadingFlags } from '../flags/data.ts';
import { kernelFileFlag, seedFlag, threadsFlag } from '../flags/training.ts';
import { given, metric, number } from '../flags/values.ts';
import { MODEL, openModel } from '../model-file.ts';
import type { Run } from '../process.ts';
import { withProgress } from '../progress.ts';
import { writeModelReport } from '../report.ts';
import { batchesFor } from '../scoring.ts';
import { print, printJson } from '../terminal.ts';
import { contributionsView, importancesView } from '../views/explanation.ts';

type Options = Omit<ExplainOptions, 'row'>;
type Flags = ReadingFlags & ExplainOptions & { json?: boolean; kernelFile?: string; report?: string };

export const run: Run = async (args, signal) => {
  const command = defineCommand(
    'explain',
    'Tells which columns a model relies on, or why one row gets its prediction.',
    ['maxmargin explain titanic.model titanic.csv', 'maxmargin explain titanic.model passengers.csv --row 12'],
  )
    .argument('<model>', MODEL)
    .argument('<data>', DATA)
    .option(
      '--row <number>',
      "each column's and word's contribution to this row's prediction; the first row is 1",
      number,
    )
    .option('--metric <name>', 'what importance is measured in (default: accuracy or r2)', metric)
    .option('--repeats <count>', 'how often each column is shuffled (default: 5)', number)
    .option('--sample <rows>', 'the most rows to use (default: 2000, or 100 with --row)', number)
    .option('--report <file.html>', 'write the result as a page')
    .option('--json', 'print the result as JSON')
    .addOption(seedFlag())
    .addOption(threadsFlag())
    .addOption(kernelFileFlag());
  const { operands, flags } = parse<Flags>(command, args, modelDataFlags);
  checkPaths([...operands, ...filesOf(flags)], [flags.report]);
  const model = await openModel(operands[0], flags);
  const options = { ...given(flags, ['metric', 'repeats', 'sample', 'seed', 'threads']), signal };
  const result = await withProgress<Importances | Contributions>({ label: 'Explaining' }, (onProgress) =>
    (flags.row === undefined ? explainModel : explainRow)(model, operands[1], flags, { ...options, onProgress }),
  );
  if (flags.report)
    await writeModelReport(flags.report, {
      model,
      ...('importances' in result ? { importances: result } : { contributions: result }),
    });
  if (flags.json) printJson(result);
  else print('importances' in result ? importancesView(result) : contributionsView(result));
};

async function explainModel(model: Model, path: string, flags: Flags, options: Options): Promise<Importances> {
  const explainer = new Explainer(model, options);
  for await (const batch of batchesFor(model, path, flags, { labelled: true })) explainer.add(batch);
  return explainer.importances(options.onProgress);
}

/** The row is compared with those of its batch, and needs no target. */
async function explainRow(model: Model, path: string, flags: Flags, options: Options): Promise<Contributions> {
  const { row = 1 } = flags;
  checkValue('row', row, wholeOption(1));
  let before = 0;
  for await (const { x } of batchesFor(model, path, flags, {})) {
    if (row <= before + inputCount(x))
      return { ...(await explain(model, { x }, { ...options, row: row - 1 - before })), row };
    before += inputCount(x);
  }
  throw invalidOption(`There is no row ${row}: ${path} has ${count(before, 'row')}.`);
}
