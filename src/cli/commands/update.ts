import { invalidOption } from '../../core/options.ts';
import { readDataset } from '../../files/read.ts';
import { writeFileAtomic } from '../../files/write.ts';
import type { Model } from '../../model/load.ts';
import { type UpdateOptions, update } from '../../train/update.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, filesOf } from '../files.ts';
import { DATA, modelDataFlags, type ReadingFlags } from '../flags/data.ts';
import { deviceFlag, kernelFileFlag, memoryFlag, threadsFlag } from '../flags/training.ts';
import { given, number } from '../flags/values.ts';
import { MODEL, openModel } from '../model-file.ts';
import type { Run } from '../process.ts';
import { withProgress } from '../progress.ts';
import { expectedReading } from '../scoring.ts';
import { harmless, print, printJson, tell } from '../terminal.ts';
import { modelSummary, modelView } from '../views/model.ts';

type Flags = ReadingFlags &
  UpdateOptions & { output: string; json?: boolean; kernelFile?: string; weightColumn?: string };

export const run: Run = async (args, signal) => {
  const summary = 'Teaches a model new rows, without the rows that it was trained on. The result is approximate.';
  const command = defineCommand('update', summary, ['maxmargin update churn.model this-week.csv -o churn-2.model'])
    .argument('<model>', MODEL)
    .argument('<data>', DATA)
    .requiredOption('-o, --output <model>', 'where to save the new model')
    .option('--weight-column <column>', 'row weights, from this column')
    .option('--time-limit <seconds>', 'stop then, with the best so far', number)
    .option('--json', 'print the result as JSON')
    .addOption(threadsFlag())
    .addOption(deviceFlag())
    .addOption(memoryFlag())
    .addOption(kernelFileFlag());
  const { operands, flags } = parse<Flags>(command, args, modelDataFlags);
  const { output } = flags;
  if (output === '-') throw invalidOption('A model cannot go to standard output, which has the results. Name a file.');
  checkPaths([...operands, ...filesOf(flags)], [output]);
  const model = await openModel(operands[0], flags);
  const reading = expectedReading(model, flags);
  // A batch may hold a new label that looks like a number, or none of those that do not.
  const isText =
    model.task === 'classify' && typeof model.classes[0] === 'string' && typeof reading.target === 'string';
  const columns = isText ? { [reading.target as string]: 'category' as const } : undefined;
  const data = await readDataset(operands[1], { ...reading, columns, weights: flags.weightColumn });
  const options = { ...given(flags, ['threads', 'device', 'memory', 'timeLimit']), signal };
  const updated = await withProgress<Model>({ label: 'Updating' }, (onProgress) =>
    update(model, data, { ...options, onProgress }),
  );
  tell(updated.training);
  await writeFileAtomic(output, updated.toBytes());
  if (flags.json) printJson({ ...modelSummary(updated), seconds: { fit: updated.training.seconds }, output });
  else print(modelView(updated), harmless(`Saved the model as ${output}.`));
};
