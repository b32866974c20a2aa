import { anyOption, checkAgainst, invalidOption, option } from '../../core/options.ts';
import { type Kernel, readsTexts } from '../../kernels/kernel.ts';
import { checkKernelOption } from '../../train/kernel-option.ts';
import { type AnyOptions, SOLVER_NAMES, type SolverName } from '../../train/options.ts';
import { checkOptions } from '../../train/settings.ts';
import { OWN_OPTIONS } from '../../train/solver-choice.ts';
import { SPLIT_OPTIONS } from '../split.ts';

const OF_TRAINING = [
  ...['kernel', 'cost', 'classWeights', 'multiclass', 'scale', 'columns', 'tolerance', 'seed'],
  ...['maxIterations', 'batchSize', 'start', 'maxPasses', 'threads', 'memory', 'timeLimit', 'signal', 'onProgress'],
] as const;

/**
 * The defaults differ from training's: the linear kernel, which every solver takes; standard scaling; and a time
 * limit of 60 seconds for each solver. `maxIterations` is gradient descent's alone, since the others' steps are tiny.
 */
export interface CompareOptions extends Pick<AnyOptions, (typeof OF_TRAINING)[number]> {
  /** By default, all that can solve the problem. */
  solvers?: readonly SolverName[];
  /** Gradient descent runs once at each of these fixed rates. */
  learningRate?: number | readonly number[];
  /** The share of the rows to test on: 0.2 by default. */
  test?: number;
}

/** One run to make. */
export interface Entrant {
  name: string;
  options: AnyOptions & { solver: SolverName };
}

const DUAL_SOLVERS = ['platt-smo', 'smo'] as const;
const ALL_SOLVERS = ['gradient-descent', ...DUAL_SOLVERS, 'coordinate-descent', 'newton'] as const;

const COMPARE_OPTIONS = {
  ...Object.fromEntries(OF_TRAINING.map((name) => [name, anyOption()])),
  solvers: option(
    `a list of ${SOLVER_NAMES.join(', ')}`,
    (names: SolverName[]) =>
      Array.isArray(names) && names.length > 0 && names.every((name) => SOLVER_NAMES.includes(name)),
  ),
  learningRate: option('a number or a list of numbers', (rates: unknown) => [rates].flat().length > 0),
  test: SPLIT_OPTIONS.test,
};

/** The problem that all the runs share, the runs, and a note of the solvers that cannot take part. */
export function chooseEntrants(given: CompareOptions): { problem: AnyOptions; entrants: Entrant[]; notes: string[] } {
  checkAgainst(COMPARE_OPTIONS, given, 'compareSolvers');
  const { solvers, learningRate, test, maxIterations, batchSize, start, maxPasses, onProgress, ...shared } = given;
  const kernel = checkKernelOption(shared.kernel ?? 'linear');
  const scale = shared.scale ?? (readsTexts(kernel as Kernel) ? undefined : 'standard');
  const problem = { ...shared, kernel, scale, timeLimit: shared.timeLimit ?? 60 };
  if (kernel.type === 'precomputed')
    throw invalidOption('A precomputed kernel cannot be split into training and test rows. Choose another.');

  const isPrimal = kernel.type === 'linear' && shared.cost !== Infinity;
  const names = [...new Set(solvers ?? (isPrimal || learningRate !== undefined ? ALL_SOLVERS : DUAL_SOLVERS))];
  for (const [option, owner] of [...OWN_OPTIONS, ['maxIterations', 'gradient-descent'] as const]) {
    if (given[option] !== undefined && !names.includes(owner))
      throw invalidOption(`${option} needs the solver ${owner}.`);
  }
  const entrants = names.flatMap((solver): Entrant[] => {
    const options = { ...problem, solver, history: true, ...(solver === 'platt-smo' && { maxPasses }) };
    if (solver !== 'gradient-descent') return [{ name: solver, options }];
    return [...new Set([learningRate].flat())].map((rate) => ({
      name: rate === undefined ? solver : `${solver} ${rate}`,
      options: { ...options, learningRate: rate, maxIterations, batchSize, start },
    }));
  });
  for (const { options } of entrants) checkOptions('classify', options);
  const note = 'The primal solvers are left out: they need the linear kernel and a finite cost.';
  return { problem, entrants, notes: solvers || isPrimal ? [] : [note] };
}
