import { MaxMarginError } from '../core/errors.ts';
import { anyOption, checkAgainst, seedOption, wholeOption } from '../core/options.ts';
import { Random } from '../core/random.ts';
import { extent } from '../core/statistics.ts';
import { runSteps } from '../core/steps.ts';
import { significant } from '../core/wording.ts';
import { type DataInput, type FeatureInput, toUnlabelled, type UnlabelledInput } from '../data/dataset.ts';
import { denseRow, type Matrix, rowCount, selectRows } from '../data/features.ts';
import { sampleRows } from '../data/sampling.ts';
import type { KernelFunction } from '../kernels/kernel.ts';
import { kernelMatrix } from '../kernels/predict/values.ts';
import { toRows } from '../model/model.ts';
import type { CommonOptions, KernelName, KernelOption } from '../train/options.ts';
import { kernelFor, type Prepared, prepare } from '../train/prepare.ts';
import { checkOptions } from '../train/settings.ts';
import type { KernelCheck } from './results.ts';

export interface CheckKernelOptions extends Pick<CommonOptions, 'scale' | 'columns' | 'seed'> {
  /** The most rows to use: 200 by default, and 1,000 at most. */
  sample?: number;
}

const CHECK_OPTIONS = {
  sample: wholeOption(2, 1000),
  seed: seedOption(),
  scale: anyOption(),
  columns: anyOption(),
};
/** Relative errors that are put down to rounding. A precomputed matrix has often been through a file of six digits. */
const ROUNDING = { computed: 1e-7, precomputed: 1e-5 };

/**
 * Tests Mercer's conditions on a sample of the rows, prepared as training would prepare them.
 *
 * @example
 * const { valid, problems } = await checkKernel({ type: 'sigmoid', gamma: 1 }, x);
 * await checkKernel((a: string, b: string) => Number(a[0] === b[0]), words);
 */
export async function checkKernel(
  kernel: KernelName | KernelOption | KernelFunction,
  data: FeatureInput | DataInput | UnlabelledInput,
  options: CheckKernelOptions = {},
): Promise<KernelCheck> {
  checkAgainst(CHECK_OPTIONS, options, 'checkKernel');
  const { sample = 200, ...preparation } = options;
  const asked = (
    typeof kernel === 'function' ? { type: 'custom', compute: kernel } : kernel
  ) as CommonOptions['kernel'];
  const settings = checkOptions('one-class', { ...preparation, kernel: asked });
  const isBare = Array.isArray(data) || Object.hasOwn(data ?? {}, 'columns');
  const prepared = await runSteps(prepare(toUnlabelled((isBare ? { x: data } : data) as UnlabelledInput), settings));
  const rows = sampleRows(rowCount(prepared.x), sample, new Random(settings.seed));
  const gram = gramOf(prepared, settings.kernel, rows);
  if (!gram.flat().every(Number.isFinite)) {
    throw new MaxMarginError(
      'overflow',
      'The kernel gives values that are not finite on these rows. Scale the columns.',
    );
  }
  const rounding = ROUNDING[settings.kernel.type === 'precomputed' ? 'precomputed' : 'computed'];
  const conditions = {
    symmetry: checkSymmetry(gram, rows, rounding),
    cauchySchwarz: checkCauchySchwarz(gram, rows, rounding),
    positiveSemiDefinite: await checkEigenvalues(gram, rounding),
  };
  const problems = describe(conditions);
  return { valid: problems.length === 0, rows: rows.length, ...conditions, problems };
}

function gramOf(prepared: Prepared, kernel: KernelOption, rows: Int32Array): number[][] {
  const x = selectRows(prepared.x, rows);
  if (kernel.type !== 'precomputed') return toRows(kernelMatrix(kernelFor(prepared, kernel), x, x), rows.length);
  return Array.from(rows, (_, at) => denseRow(x as Matrix, at)).map((all) => Array.from(rows, (row) => all[row]));
}

/** The pair with the largest excess, if that is more than rounding. */
function worstPair(
  gram: number[][],
  rounding: number,
  excess: (a: number, b: number) => number,
): [number, number] | undefined {
  let most = rounding * gram.flat().reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  let worst: [number, number] | undefined;
  for (let a = 0; a < gram.length; a++) {
    for (let b = 0; b < gram.length; b++) if (excess(a, b) > most) [most, worst] = [excess(a, b), [a, b]];
  }
  return worst;
}

function checkSymmetry(gram: number[][], rows: Int32Array, rounding: number): KernelCheck['symmetry'] {
  const pair = worstPair(gram, rounding, (a, b) => Math.abs(gram[a][b] - gram[b][a]));
  if (!pair) return { holds: true };
  const [a, b] = pair;
  return { holds: false, worst: { rows: [rows[a], rows[b]], values: [gram[a][b], gram[b][a]] } };
}

function checkCauchySchwarz(gram: number[][], rows: Int32Array, rounding: number): KernelCheck['cauchySchwarz'] {
  // A negative K(a, a) has the length 0 here, and so fails against itself.
  const lengths = gram.map((row, a) => Math.sqrt(Math.max(0, row[a])));
  const pair = worstPair(gram, rounding, (a, b) => Math.abs(gram[a][b]) - lengths[a] * lengths[b]);
  if (!pair) return { holds: true };
  const [a, b] = pair;
  return { holds: false, worst: { rows: [rows[a], rows[b]], value: gram[a][b], diagonal: [gram[a][a], gram[b][b]] } };
}

/** cᵀKc sees only the symmetric part of K. */
async function checkEigenvalues(gram: number[][], rounding: number): Promise<KernelCheck['positiveSemiDefinite']> {
  const { EigenvalueDecomposition } = await import('ml-matrix');
  const symmetric = gram.map((row, a) => row.map((value, b) => value / 2 + gram[b][a] / 2));
  const { realEigenvalues } = new EigenvalueDecomposition(symmetric, { assumeSymmetric: true });
  const [leastEigenvalue, greatestEigenvalue] = extent(realEigenvalues);
  return { holds: leastEigenvalue >= -rounding * Math.abs(greatestEigenvalue), leastEigenvalue, greatestEigenvalue };
}

/** Rows are counted from 1 here, as in every message. */
function describe({
  symmetry,
  cauchySchwarz,
  positiveSemiDefinite,
}: Omit<KernelCheck, 'valid' | 'rows' | 'problems'>): string[] {
  const entry = (a: number, b: number, value: number): string =>
    `K(row ${a + 1}, row ${b + 1}) = ${significant(value, 6)}`;
  const problems: string[] = [];
  if (symmetry.worst) {
    const {
      rows: [a, b],
      values,
    } = symmetry.worst;
    problems.push(`It is not symmetric: ${entry(a, b, values[0])}, but ${entry(b, a, values[1])}.`);
  }
  if (cauchySchwarz.worst) {
    const {
      rows: [a, b],
      value,
      diagonal,
    } = cauchySchwarz.worst;
    const against =
      a === b ? 'is negative' : `is too large for ${entry(a, a, diagonal[0])} and ${entry(b, b, diagonal[1])}`;
    problems.push(`It breaks the Cauchy–Schwarz inequality: ${entry(a, b, value)} ${against}.`);
  }
  if (!positiveSemiDefinite.holds) {
    const least = significant(positiveSemiDefinite.leastEigenvalue);
    problems.push(`Its Gram matrix is not positive semi-definite: the least eigenvalue is ${least}.`);
  }
  return problems;
}
