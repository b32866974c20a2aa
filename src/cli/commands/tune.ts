import { type Command, InvalidArgumentError } from 'commander';
import { CLASSIFICATION_METRICS, type Metric, REGRESSION_METRICS } from '../../analysis/metrics/types.ts';
import { type Grid, logRange } from '../../analysis/search/grid.ts';
import { tune } from '../../analysis/tune.ts';
import type { FoldOptions } from '../../analysis/validation/folds.ts';
import { invalidOption } from '../../core/options.ts';
import { defineCommand, parse } from '../command.ts';
import { type FittingFlags, fittingFlags, runFitting } from '../fitting.ts';
import { DATA, dataFlags } from '../flags/data.ts';
import { foldFlags, foldOptionsOf } from '../flags/folds.ts';
import { trainingFlags } from '../flags/training.ts';
import { metric, number, numbers } from '../flags/values.ts';
import { rowsOf } from '../problem.ts';
import type { Run } from '../process.ts';
import { solve } from '../solving.ts';

type Flags = FittingFlags & FoldOptions & { grid?: Grid | 'libsvm'; metric?: Metric };

export const run: Run = async (args, signal) => {
  const summary = 'Searches for the parameters that cross-validate best, then trains and saves that model.';
  const command = defineCommand('tune', `${summary} A parameter that you give, such as --cost, stays fixed.`, [
    'maxmargin tune titanic.csv --target Survived --report report.html',
    'maxmargin tune bank.csv --target y --metric f1 --time-limit 60',
    'maxmargin tune svmguide1.train --scale range --grid libsvm --test svmguide1.test',
    'maxmargin tune wine.csv --grid cost=0.1..1000 --grid gamma=0.01,0.1,1',
  ]).argument('<data>', DATA);
  const { operands, flags } = parse<Flags>(
    command,
    args,
    fittingFlags,
    searchFlags,
    foldFlags,
    dataFlags,
    trainingFlags,
  );
  if (typeof flags.test === 'number' && (flags.timeOrder || flags.groups !== undefined)) {
    throw invalidOption(
      '--test with a fraction draws rows at random, against --time-order or --groups. Give a test file.',
    );
  }
  const searching = { ...foldOptionsOf(flags), grid: flags.grid, metric: flags.metric };
  await runFitting(operands[0], flags, signal, async (problem) => {
    const { model, ...search } = await solve('Searching', problem, flags, (options) =>
      tune(problem.task, rowsOf(problem, problem.dataset), { ...options, ...searching }),
    );
    return { model, search };
  });
};

function searchFlags(command: Command): void {
  const forms =
    "cost=1,10,100; cost=0.1..1000 by factors of ten; cost=0.1..1000/9 in 9 steps; or libsvm, grid.py's 110 points";
  command
    .optionsGroup('Search:')
    .option('--grid <name=values>', `fit every point; give it once for each parameter: ${forms}`, addToGrid)
    .option(
      '--metric <name>',
      `${[...CLASSIFICATION_METRICS, 'macroF1', ...REGRESSION_METRICS].join(', ')} (default: r2; or accuracy, weighted if the classes are; or with a threshold, averagePrecision)`,
      metric,
    );
}

function addToGrid(text: string, earlier: Flags['grid']): Flags['grid'] {
  if (text === 'libsvm' && !earlier) return text;
  const [, name, values] = text.match(/^(\w+)=(.+)$/) ?? [];
  if (!name || earlier === 'libsvm')
    throw new InvalidArgumentError('Write it like cost=1,10,100, or give libsvm alone.');
  const [, first, last, count] = values.match(/^(.+?)\.\.(.+?)(?:\/(.+))?$/) ?? [];
  const steps = count === undefined ? undefined : number(count);
  const more = first ? logRange(number(first), number(last), steps) : numbers(values);
  return { ...earlier, [name]: [...Array.from(earlier?.[name as keyof Grid] ?? []), ...more] };
}
