import type { Comparison, SolverRun } from '../../analysis/results.ts';
import { describeKernel } from '../../report/describe.ts';
import { bytes, count, duration, heading, percent, significant, table, whole } from '../format.ts';
import { lossCurve } from './loss-curve.ts';

export function comparisonView(comparison: Comparison): string[] {
  const { kernel, cost, trainRows, testRows, features, optimum, runs, agreement } = comparison;
  const problem =
    `${count(trainRows, 'training row')}, ${count(testRows, 'test row')}, ${count(features, 'feature')}; ` +
    `kernel ${describeKernel(kernel)}; cost ${significant(cost)}.\nThe optimal primal objective is ${significant(optimum, 7)}.`;
  const header = ['Solver', 'Time', 'Memory', 'Iterations', 'Objective', 'Above optimum', 'Training', 'Test'];
  const pairs = runs.flatMap((a, i) => runs.slice(0, i).map((b, j) => [b.name, a.name, percent(agreement[i][j])]));
  const curves = runs.flatMap(({ name, history }) => {
    const curve = lossCurve(history);
    return curve ? [heading(`Primal loss of ${name}`, curve)] : [];
  });
  return [
    problem,
    table(header, runs.map(runRow)),
    pairs.length > 0 ? table(['Solver', 'and', 'Agree on test rows'], pairs, 2) : '',
    ...curves,
  ];
}

function runRow(run: SolverRun): string[] {
  return [
    run.converged ? run.name : `${run.name} (not converged)`,
    duration(run.seconds),
    bytes(run.peakMemory),
    whole(run.iterations),
    significant(run.objective, 7),
    `${significant(100 * run.distance, 2)}%`,
    percent(run.trainAccuracy),
    percent(run.testAccuracy),
  ];
}
