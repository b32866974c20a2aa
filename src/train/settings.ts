import {
  anyOption,
  asOptions,
  checkAgainst,
  checkValue,
  choiceOption,
  flagOption,
  functionOption,
  invalidOption,
  isRecord,
  numberOption,
  option,
  positiveOption,
  seedOption,
  shareOption,
  wholeOption,
} from '../core/options.ts';
import { LABEL_OPTION } from '../data/labels.ts';
import { isModel } from '../model/given.ts';
import { PREDICT_OPTIONS } from '../model/model.ts';
import type { ModelTask } from '../model/model-data.ts';
import { NGRAMS, SCALES } from '../preprocess/types.ts';
import type { Formulation, RunOptions, Solver } from '../solvers/job.ts';
import { checkKernelOption, KERNEL_PARAMETERS } from './kernel-option.ts';
import {
  type AnyOptions,
  type ClassifierOptions,
  type KernelOption,
  type MultiLabelOptions,
  type OneClassOptions,
  type RegressorOptions,
  type RunSettings,
  SOLVER_NAMES,
  TARGET_TRANSFORMS,
} from './options.ts';
import { chooseSolver } from './solver-choice.ts';
import { THRESHOLD_OPTION } from './threshold-option.ts';

/** Options that have been checked, with the defaults that need no data filled in. */
export interface Settings extends Omit<AnyOptions, 'kernel' | 'solver'> {
  task: ModelTask;
  kernel: KernelOption;
  formulation: Formulation;
  solver: Solver;
  tolerance: number;
  seed: number;
}

export const RUN_OPTIONS = {
  ...PREDICT_OPTIONS,
  memory: numberOption('a number of MiB above 0', (value) => value > 0 && value < Infinity),
  timeLimit: numberOption('a number of seconds above 0', (value) => value > 0),
  runner: functionOption(),
} satisfies Record<keyof RunSettings, unknown>;

const COMMON_OPTIONS = {
  kernel: anyOption(),
  tolerance: positiveOption(),
  solver: choiceOption(SOLVER_NAMES),
  maxIterations: wholeOption(1),
  scale: choiceOption(SCALES),
  columns: option('an object that gives columns their types', isRecord),
  ngrams: choiceOption(NGRAMS),
  probability: flagOption(),
  groupDuplicates: flagOption(),
  warmStart: option('a model', isModel),
  history: flagOption(),
  seed: seedOption(),
  ...RUN_OPTIONS,
};

const PRIMAL_OPTIONS = {
  loss: choiceOption(['hinge', 'squared-hinge']),
  penalty: choiceOption(['l1', 'l2']),
  select: wholeOption(1),
  landmarks: wholeOption(1),
  learningRate: positiveOption(),
  batchSize: wholeOption(1),
  start: choiceOption(['zero', 'random']),
};

function areClassWeights(value: unknown): boolean {
  if (!isRecord(value)) return value === 'balanced';
  const weights = value instanceof Map ? [...value.values()] : Object.values(value);
  return weights.every((weight) => Number.isFinite(weight) && weight >= 0);
}

const OPTIONS = {
  classify: {
    cost: numberOption('a number above 0', (value) => value > 0),
    nu: shareOption(),
    positive: LABEL_OPTION,
    threshold: THRESHOLD_OPTION,
    classWeights: option("'balanced', or finite weights of 0 or more by label", areClassWeights),
    multiclass: choiceOption(['ovo', 'ovr']),
    maxPasses: wholeOption(1),
    reweight: wholeOption(0, 10),
    ...COMMON_OPTIONS,
    ...PRIMAL_OPTIONS,
  } satisfies Record<keyof ClassifierOptions, unknown>,
  'multi-label': {
    cost: positiveOption(),
    threshold: THRESHOLD_OPTION,
    classWeights: choiceOption(['balanced']),
    ...COMMON_OPTIONS,
    ...PRIMAL_OPTIONS,
  } satisfies Record<keyof MultiLabelOptions, unknown>,
  regress: {
    cost: positiveOption(),
    epsilon: numberOption('a finite number of 0 or more', (value) => value >= 0 && value < Infinity),
    nu: shareOption(),
    reweight: wholeOption(0, 10),
    targetTransform: choiceOption(TARGET_TRANSFORMS),
    ...COMMON_OPTIONS,
    ...PRIMAL_OPTIONS,
  } satisfies Record<keyof RegressorOptions, unknown>,
  'one-class': { nu: shareOption(), svdd: flagOption(), ...COMMON_OPTIONS } satisfies Record<
    keyof OneClassOptions,
    unknown
  >,
};

const OWNERS = {
  classify: 'a classifier',
  'multi-label': 'a multi-label model',
  regress: 'a regressor',
  'one-class': 'a one-class model',
};
const KERNEL_WORDS = new Set(Object.values(KERNEL_PARAMETERS).flatMap(Object.keys));

/** Checks everything that can be checked without the data. */
export function checkOptions(task: ModelTask, options: AnyOptions = {}): Settings {
  checkValue('task', task, choiceOption(Object.keys(OPTIONS)));
  const misplaced = Object.entries(asOptions(options, OWNERS[task])).find(
    ([name, value]) => KERNEL_WORDS.has(name) && value !== undefined,
  );
  if (misplaced) throw invalidOption(`${misplaced[0]} belongs to the kernel: kernel: { type, ${misplaced[0]} }.`);
  checkAgainst(OPTIONS[task], options, OWNERS[task]);
  const kernel = checkKernelOption(options.kernel);
  const formulation = formulationOf(task, options);
  if (formulation.type === 'svdd' && kernel.type === 'precomputed') {
    throw invalidOption('svdd needs K(x, x) for each new row, which a precomputed kernel lacks. Use a custom kernel.');
  }
  const solver = chooseSolver(options, formulation, kernel);
  const { tolerance = 0.001, seed = 0 } = options;
  return { ...options, task, kernel, formulation, solver, tolerance, seed };
}

function formulationOf(task: ModelTask, options: AnyOptions): Formulation {
  const { nu, cost = 1, epsilon = 0.1 } = options;
  if (task === 'one-class') return { type: options.svdd ? 'svdd' : 'one-class', nu: nu ?? 0.5 };
  if (nu === undefined) return task === 'regress' ? { type: 'epsilon-svr', cost, epsilon } : { type: 'c-svc', cost };
  const replaced = task === 'classify' ? 'cost' : 'epsilon';
  if (options[replaced] !== undefined) {
    throw invalidOption(
      `${replaced} and nu exclude each other, since nu takes the place of ${replaced}. Give one of them.`,
    );
  }
  return task === 'classify' ? { type: 'nu-svc', nu } : { type: 'nu-svr', cost, nu };
}

/** The user's units as the runner's. The time limit counts from now. */
export function runOptionsOf({ threads, device, memory, timeLimit, signal, onProgress }: RunSettings): RunOptions {
  const deadline = timeLimit === undefined || timeLimit === Infinity ? undefined : Date.now() + 1000 * timeLimit;
  return { threads, device, memory: memory && Math.ceil(memory * 2 ** 20), deadline, signal, onProgress };
}
