import { checkKernel } from '../../analysis/check-kernel.ts';
import type { KernelCheck } from '../../analysis/results.ts';
import { count, significant } from '../../core/wording.ts';
import { defineCommand, parse } from '../command.ts';
import { DATA, dataFlags } from '../flags/data.ts';
import { kernelFlags, seedFlag } from '../flags/training.ts';
import { number } from '../flags/values.ts';
import { facts } from '../layout.ts';
import { type ProblemFlags, readProblem } from '../problem.ts';
import { EXIT, type Run } from '../process.ts';
import { print, printJson } from '../terminal.ts';

export const run: Run = async (args, signal) => {
  const summary = "Tests Mercer's conditions for a kernel on a sample of the rows. The exit status is 1 if one fails.";
  const command = defineCommand('check-kernel', summary, [
    'maxmargin check-kernel moons.csv --kernel sigmoid -g 1',
    'maxmargin check-kernel moons.csv --kernel-file my-kernel.mjs',
  ])
    .argument('<data>', DATA)
    .option('--sample <rows>', 'the most rows to use (default: 200)', number)
    .option('--json', 'print the result as JSON')
    .addOption(seedFlag());
  const { operands, flags } = parse<ProblemFlags & { sample?: number; json?: boolean }>(
    command,
    args,
    kernelFlags,
    dataFlags,
  );
  // The target is only kept out of the features, so any task that takes one will do.
  const { dataset, options } = await readProblem(operands[0], { ...flags, task: 'classify' }, signal);
  const { kernel = 'rbf', scale, columns, seed } = options;
  const check = await checkKernel(kernel, dataset, { sample: flags.sample, scale, columns, seed });
  if (flags.json) printJson(check);
  else print(...checkView(check));
  if (!check.valid) process.exitCode = EXIT.failed;
};

function checkView({ valid, rows, symmetry, cauchySchwarz, positiveSemiDefinite, problems }: KernelCheck): string[] {
  const verdict = ({ holds }: { holds: boolean }) => (holds ? 'holds' : 'fails');
  const { leastEigenvalue, greatestEigenvalue } = positiveSemiDefinite;
  const eigenvalues = `eigenvalues from ${significant(leastEigenvalue)} to ${significant(greatestEigenvalue)}`;
  return [
    facts({
      Symmetry: verdict(symmetry),
      'Cauchy–Schwarz': verdict(cauchySchwarz),
      'Positive semi-definite': `${verdict(positiveSemiDefinite)} (${eigenvalues})`,
    }),
    valid
      ? `The kernel passes on ${count(rows, 'row')}. A sample can refute these conditions, but not prove them.`
      : ['This is not a valid kernel, so training may stop at a point that is not the optimum.', ...problems].join(
          '\n',
        ),
  ];
}
