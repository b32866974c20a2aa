import type { Comparison, SolverRun } from '../../analysis/results.ts';
import { bytes, count, duration, percent, significant, whole } from '../../core/wording.ts';
import { describeDistance, describeKernel } from '../../report/describe.ts';
import { heading, table } from '../layout.ts';
import { lossCurve } from './loss-curve.ts';

export function comparisonView(comparison: Comparison): string[] {
  const { kernel, cost, trainRows, testRows, features, optimum, runs } = comparison;
  const problem =
    `${count(trainRows, 'training row')}, ${count(testRows, 'test row')}, ${count(features, 'feature')}; ` +
    `kernel ${describeKernel(kernel)}; cost ${significant(cost)}.\nThe optimal primal objective is ${significant(optimum, 7)}.`;
  const header = ['Solver', 'Time', 'Memory', 'Iterations', 'Objective', 'Above optimum', 'Training', 'Test'];
  const curves = runs.flatMap(({ name, history }) => {
    const curve = lossCurve(history);
    return curve ? [heading(`Primal loss of ${name}`, curve)] : [];
  });
  return [problem, table(header, runs.map(runRow)), runs.length > 1 ? agreementView(comparison) : '', ...curves];
}

/** The lower half of the matrix, with the runs numbered. */
function agreementView({ runs, agreement }: Comparison): string {
  const earlier = runs.slice(0, -1).map((_, column) => column);
  const rows = runs.map(({ name }, row) => [
    `${row + 1} ${name}`,
    ...earlier.map((column) => (column < row ? percent(agreement[row][column]) : '')),
  ]);
  return table(['Same test predictions', ...earlier.map((column) => `as ${column + 1}`)], rows);
}

function runRow(run: SolverRun): string[] {
  return [
    run.converged ? run.name : `${run.name} (not converged)`,
    duration(run.seconds),
    bytes(run.peakMemory),
    whole(run.iterations),
    significant(run.objective, 7),
    describeDistance(run.distance),
    percent(run.trainAccuracy),
    percent(run.testAccuracy),
  ];
}
