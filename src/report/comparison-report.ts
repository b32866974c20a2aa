import type { Comparison, SolverRun } from '../analysis/results.ts';
import { checkAgainst, checkValue, resultOption, textOption } from '../core/options.ts';
import { bytes, count, duration, percent, significant, whole } from '../core/wording.ts';
import { boundaryCard } from './charts/boundary.ts';
import { distanceCard, keyOfRun, lossCard, type Run } from './charts/loss.ts';
import { squareTable } from './charts/matrix.ts';
import { describeDistance, describeKernel } from './describe.ts';
import { type Card, renderPage } from './page.ts';
import { table } from './tables.ts';

const COLUMNS: Record<string, (run: SolverRun) => string> = {
  Time: ({ seconds }) => duration(seconds),
  'Peak memory': ({ peakMemory }) => bytes(peakMemory),
  Iterations: ({ iterations }) => whole(iterations),
  Objective: ({ objective }) => significant(objective, 6),
  'Above optimum': ({ distance }) => describeDistance(distance),
  Converged: ({ converged }) => (converged ? 'yes' : 'no'),
  'Train accuracy': ({ trainAccuracy }) => percent(trainAccuracy),
  'Test accuracy': ({ testAccuracy }) => percent(testAccuracy),
};

/**
 * A self-contained page of what `compareSolvers` found: the table, the loss curves and, for two features, each
 * solver's boundary.
 *
 * @example
 * await writeFile('solvers.html', await comparisonReport(await compareSolvers(data)));
 */
export async function comparisonReport(comparison: Comparison, options: { title?: string } = {}): Promise<string> {
  checkValue('The comparison', comparison, resultOption('compareSolvers', 'runs'));
  checkAgainst({ title: textOption() }, options, 'comparisonReport');
  const { plane, classes, kernel, cost, trainRows } = comparison;
  const runs = comparison.runs.map((run, position) => ({ ...run, position }));
  // With more classes the curves are of one decision function, and the optimum is of them all.
  const optimum = classes.length === 2 ? comparison.optimum : undefined;
  const curves = optimum === undefined ? ' The curves are of the first decision function.' : '';
  return renderPage({
    title: options.title ?? 'The solvers compared',
    subtitle: `One problem, solved in ${count(runs.length, 'way')}. The kernel is ${describeKernel(kernel)}, and the cost ${significant(cost)}.${curves}`,
    figures: {
      'Training rows': whole(trainRows),
      'Test rows': whole(comparison.testRows),
      Features: whole(comparison.features),
      Classes: whole(classes.length),
      Optimum: significant(comparison.optimum, 6),
    },
    warnings: [
      ...runs.flatMap(({ name, warnings }) => warnings.map((text) => `${name}: ${text}`)),
      ...comparison.notes,
    ],
    cards: [
      resultsCard(runs),
      lossCard(runs, 'iteration', optimum),
      lossCard(runs, 'time', optimum),
      optimum !== undefined && distanceCard(runs, optimum),
      agreementCard(comparison),
      ...runs.map(({ name, boundary }) => plane && boundary && boundaryCard(name, plane, classes, boundary, trainRows)),
    ],
  });
}

function resultsCard(runs: (SolverRun & Run)[]): Card {
  const rows = runs.map((run) => [keyOfRun(run), ...Object.values(COLUMNS).map((of) => of(run))]);
  return { title: 'Results', wide: true, body: table(['Solver', ...Object.keys(COLUMNS)], rows) };
}

function agreementCard({ runs, agreement }: Comparison): Card {
  const names = runs.map(({ name }) => name);
  const cells = agreement.flatMap((shares, row) =>
    shares.map((share, column) => {
      const text = percent(share);
      // Nearly all shares are over 90%, so that is where the tints differ most.
      return { row, column, heat: share ** 8, text, detail: `${names[row]} and ${names[column]}: ${text}` };
    }),
  );
  return {
    title: 'Agreement',
    hint: 'The share of the test rows on which two solvers predict the same.',
    body: squareTable(names, cells),
    wide: names.length > 5,
  };
}
