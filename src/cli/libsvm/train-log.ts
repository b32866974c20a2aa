// What svm-train prints of each binary problem.
import { countsOf, sumOf } from '../../core/statistics.ts';
import type { ModelData } from '../../model/model-data.ts';
import { contestsOf } from '../../model/voting.ts';
import { fixed } from './printf.ts';
import { describeLaplace } from './scores.ts';

/** For each decision function, its number of rows and the weight of their cost, which is NaN if they differ in it. */
function problemsOf(data: ModelData, y: Float64Array, weights: Map<number, number>): [rows: number, weight: number][] {
  if (data.task !== 'classify') return [[y.length, 1]];
  const sizes = countsOf(y);
  const classes = (data.classes as number[]).map((label) => [sizes.get(label) ?? 0, weights.get(label) ?? 1]);
  return contestsOf(classes.length, 'ovo').map(({ negative = 0, positive }) => {
    const [[rows, weight], [otherRows, otherWeight]] = [classes[negative], classes[positive]];
    return [rows + otherRows, weight === otherWeight ? weight : Number.NaN];
  });
}

/** The parameter of the twin formulation that has the same solution. */
function twinParameter({ formulation, functions, training }: ModelData, f: number, rows: number): string | undefined {
  const width = training.fits?.[f].width ?? Number.NaN;
  if (formulation.type === 'nu-svc') return `C = ${fixed(1 / width)}`;
  if (formulation.type === 'nu-svr') return `epsilon = ${fixed(width)}`;
  if (!('cost' in formulation) || !functions.support || Number.isNaN(rows)) return undefined;
  const { values, offsets } = functions.support.coefficients;
  const total = sumOf(values.subarray(offsets[f], offsets[f + 1]), Math.abs);
  return `nu = ${fixed(total / (formulation.cost * rows))}`;
}

export function trainingLog(data: ModelData, y: Float64Array, weights: Map<number, number>): string {
  const { bias, support } = data.functions;
  const problems = problemsOf(data, y, weights);
  const lines = (data.training.fits ?? []).flatMap((fit, f) => [
    `optimization finished, #iter = ${fit.iterations}`,
    twinParameter(data, f, problems[f][0] * problems[f][1]),
    `obj = ${fixed(fit.objective)}, rho = ${fixed(data.task === 'classify' ? bias[f] : -bias[f])}`,
    `nSV = ${fit.support?.count}, nBSV = ${fit.support?.bounded}`,
  ]);
  if (data.task === 'classify') lines.push(`Total nSV = ${support?.rows.length}`);
  if (data.task === 'regress' && data.residuals) lines.push(describeLaplace(data.residuals.meanError));
  return lines.filter(Boolean).join('\n');
}
