import { basename } from 'node:path';
import { baselineWarnings, metricServed } from '../../analysis/metrics/baseline.ts';
import { count } from '../../core/wording.ts';
import type { DeviceName } from '../../kernels/devices.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, filesOf } from '../files.ts';
import { DATA, modelDataFlags, type ReadingFlags } from '../flags/data.ts';
import { deviceFlag, kernelFileFlag, positiveFlag, threadsFlag } from '../flags/training.ts';
import { MODEL, openModel } from '../model-file.ts';
import type { Run } from '../process.ts';
import { explainerFor, importancesOf, writeModelReport } from '../report.ts';
import { batchesFor, score, withoutCurves } from '../scoring.ts';
import { print, printJson, tell } from '../terminal.ts';
import { metricsView } from '../views/metrics.ts';

type Flags = ReadingFlags & {
  report?: string;
  json?: boolean;
  threads?: number;
  device?: DeviceName;
  kernelFile?: string;
  positive?: string;
};

export const run: Run = async (args, signal) => {
  const command = defineCommand('evaluate', 'Scores a model on labelled rows. The data may be larger than memory.', [
    'maxmargin evaluate a9a.model a9a.test',
    'maxmargin evaluate titanic.model passengers.csv --report report.html',
  ])
    .argument('<model>', MODEL)
    .argument('<data>', DATA)
    .option('--report <file.html>', 'write a page with the scores, the errors and the columns that matter')
    .option('--json', 'print the metrics as JSON')
    .addOption(positiveFlag('as in training'))
    .addOption(threadsFlag())
    .addOption(deviceFlag())
    .addOption(kernelFileFlag());
  const { operands, flags } = parse<Flags>(command, args, modelDataFlags);
  const { report, threads, device, positive } = flags;
  checkPaths([...operands, ...filesOf(flags)], [report]);
  const model = await openModel(operands[0], flags);
  const batches = batchesFor(model, operands[1], flags, { labelled: true });
  const explainer = report ? explainerFor(model, { threads, signal }) : undefined;
  const { evaluation } = await score(model, batches, {
    threads,
    device,
    signal,
    positive,
    explainer,
    curves: report !== undefined,
  });
  const warnings = baselineWarnings(evaluation, metricServed(model.data));
  tell({ warnings });
  if (report)
    await writeModelReport(report, {
      model,
      evaluation,
      scoredOn: `rows of ${basename(operands[1])}`,
      importances: await importancesOf(explainer),
    });
  if (flags.json) printJson(withoutCurves(evaluation));
  else print(metricsView(`Scores on ${count(evaluation.rows, 'row')}`, evaluation));
};
