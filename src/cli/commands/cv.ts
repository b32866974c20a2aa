import { crossValidate } from '../../analysis/cross-validate.ts';
import { scoreOf } from '../../analysis/metrics/tally.ts';
import type { CrossValidation } from '../../analysis/results.ts';
import type { FoldOptions } from '../../analysis/validation/folds.ts';
import { count, duration } from '../../core/wording.ts';
import type { Dataset, Label } from '../../data/dataset.ts';
import { labelsIn } from '../../data/label-lists.ts';
import { csvLine } from '../../formats/csv-line.ts';
import { METRICS } from '../../report/metrics.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, filesOf, writeOutput } from '../files.ts';
import { DATA, dataFlags } from '../flags/data.ts';
import { foldFlags, foldOptionsOf } from '../flags/folds.ts';
import { trainingFlags } from '../flags/training.ts';
import { listCell } from '../prediction-columns.ts';
import { type ProblemFlags, readProblem, rowsOf } from '../problem.ts';
import type { Run } from '../process.ts';
import { solve } from '../solving.ts';
import { print, printJson, tell } from '../terminal.ts';
import { metricsView } from '../views/metrics.ts';
import { columnsView } from '../views/model.ts';

type Flags = ProblemFlags & FoldOptions & { output?: string; json?: boolean };

const HEADLINE = { classify: 'accuracy', 'multi-label': 'f1', regress: 'r2', 'one-class': 'inliers' } as const;

export const run: Run = async (args, signal) => {
  const command = defineCommand('cv', 'Cross-validates: predicts each row by a model that did not see it.', [
    'maxmargin cv titanic.csv --target Survived',
    'maxmargin cv visits.csv --target outcome --groups patient --folds 10 -o predictions.csv',
    'maxmargin cv sales.csv --target units --time-order -c 10',
  ])
    .argument('<data>', DATA)
    .option('-o, --output <file>', "write each row's out-of-fold prediction as CSV")
    .option('--json', 'print the metrics as JSON, those of each fold too');
  const { operands, flags } = parse<Flags>(command, args, foldFlags, dataFlags, trainingFlags);
  checkPaths([operands[0], ...filesOf(flags)], [flags.output]);
  const problem = await readProblem(operands[0], flags, signal);
  const { task, dataset } = problem;
  const result = await solve('Cross-validating', problem, flags, (options) =>
    crossValidate(task, rowsOf(problem, dataset), { ...options, ...foldOptionsOf(flags) }),
  );
  const { metrics, folds, columns, notes, seconds } = result;
  tell(result);
  if (flags.output !== undefined) await writeOutput(flags.output, [predictionsText(result, dataset)], signal);
  if (flags.output === '-') return;
  if (flags.json)
    return printJson({
      ...metrics,
      folds,
      columns,
      warnings: [...problem.warnings, ...result.warnings],
      notes,
      seconds,
    });
  const { name, format } = METRICS[HEADLINE[task]];
  print(
    columnsView(columns),
    metricsView(
      `Scores on ${count(metrics.rows, 'row')}, held out in ${folds.length} folds (${duration(seconds)})`,
      metrics,
    ),
    `${name} by fold: ${folds.map((fold) => format(scoreOf(fold, HEADLINE[task]))).join(', ')}`,
  );
};

function predictionsText(
  { predictions, probabilities, foldOfRow, metrics }: CrossValidation,
  { y, multiLabel }: Dataset,
): string {
  const classes = probabilities && metrics.task === 'classify' ? metrics.classes : [];
  const written = (prediction: Label | Label[] | undefined, actual: Label): (Label | undefined)[] =>
    multiLabel
      ? [prediction && listCell(prediction as Label[]), listCell(labelsIn(String(actual)))]
      : [prediction as Label, actual];
  const lines = predictions.map((prediction, row) => {
    const fold = foldOfRow[row] < 0 ? undefined : foldOfRow[row] + 1;
    return csvLine([...written(prediction, y[row]), fold, ...classes.map((_, k) => probabilities?.[row]?.[k])]);
  });
  return csvLine(['prediction', 'actual', 'fold', ...classes.map((label) => `probability_${label}`)]) + lines.join('');
}
