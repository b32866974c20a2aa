import type { Command } from 'commander';
import { type CompareOptions, compareSolvers } from '../../analysis/compare.ts';
import { invalidOption } from '../../core/options.ts';
import { writeFileAtomic } from '../../files/write.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, filesOf } from '../files.ts';
import { DATA, dataFlags, taskFlag } from '../flags/data.ts';
import { classFlags, costFlag, kernelFlags, resourceFlags, stepFlags } from '../flags/training.ts';
import { number, numbers, words } from '../flags/values.ts';
import { type ProblemFlags, readProblem } from '../problem.ts';
import type { Run } from '../process.ts';
import { withProgress } from '../progress.ts';
import { print, printJson, tell } from '../terminal.ts';
import { comparisonView } from '../views/comparison.ts';

type Flags = Omit<ProblemFlags, 'solver' | 'learningRate'> &
  Pick<CompareOptions, 'learningRate' | 'test'> & {
    solver?: CompareOptions['solvers'];
    report?: string;
    json?: boolean;
  };

export const run: Run = async (args, signal) => {
  const summary = 'Solves one classification problem with several solvers, and shows them side by side.';
  const command = defineCommand('compare', `${summary} The kernel is linear unless you say.`, [
    'maxmargin compare linear.csv',
    'maxmargin compare linear.csv --solver gradient-descent --learning-rate 0.001,0.1',
    'maxmargin compare moons.csv --kernel rbf -c 10 --report moons.html',
  ])
    .argument('<data>', DATA)
    .option('--test <fraction>', 'the share of the rows to test on (default: 0.2)', number)
    .option('--report <file.html>', 'write a page with the loss curves and, for two features, the boundaries')
    .option('--json', 'print the result as JSON');
  const { operands, flags } = parse<Flags>(command, args, entrantFlags, dataFlags, kernelFlags, resourceFlags);
  const { solver: solvers, learningRate, batchSize, start, maxPasses, test, report, ...shared } = flags;
  checkPaths([operands[0], ...filesOf(flags)], [report]);
  const { task, dataset, options } = await readProblem(operands[0], shared, signal);
  if (task !== 'classify') {
    throw invalidOption('compare takes classes only. To take each value of the target for one, use --task classify.');
  }
  const own = { solvers, learningRate, batchSize, start, maxPasses, test };
  const comparison = await withProgress({ label: 'Comparing' }, (onProgress) =>
    compareSolvers(dataset, { ...options, ...own, onProgress }),
  );
  const warnings = comparison.runs.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`));
  tell({ notes: comparison.notes, warnings });
  if (report) {
    const { comparisonReport } = await import('../../report/index.ts');
    await writeFileAtomic(report, await comparisonReport(comparison));
  }
  if (flags.json) printJson(comparison);
  else print(...comparisonView(comparison));
};

function entrantFlags(command: Command): void {
  taskFlag(command.optionsGroup('Problem:'));
  command.addOption(costFlag());
  classFlags(command);
  command
    .optionsGroup('Solvers:')
    .option('--solver <names>', 'those to compare (default: all that can solve the problem)', words)
    .option('--learning-rate <numbers>', 'run gradient descent at each of these fixed rates', numbers);
  stepFlags(command);
}
