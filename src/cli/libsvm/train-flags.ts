import { FORMULATIONS, KERNELS } from '../../model/libsvm/read.ts';
import type { ModelTask } from '../../model/model-data.ts';
import type { Formulation } from '../../solvers/job.ts';
import type { AnyOptions, KernelOption } from '../../train/options.ts';
import type { Words } from './flags.ts';

export const TRAIN_USAGE = `Usage: svm-train [flags] TRAINING_FILE [MODEL_FILE]

  -s TYPE     0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
  -t KERNEL   0 linear, 1 polynomial, 2 RBF (default), 3 sigmoid, 4 precomputed
  -d DEGREE   of the polynomial kernel (3)
  -g GAMMA    of the kernel (1 / the highest index)
  -r COEF0    of the polynomial and sigmoid kernels (0)
  -c COST     C of C-SVC and of both SVRs (1)
  -n NU       of nu-SVC, one-class and nu-SVR (0.5)
  -p EPSILON  the tube's half-width in epsilon-SVR (0.1)
  -m MB       memory for kernel values (1024)
  -e GAP      the tolerance (0.001)
  -h 0|1      accepted, and without effect: the solver decides when to shrink
  -b 0|1      whether to learn probabilities (0)
  -wLABEL X   multiplies C for one label, as in -w-1 5
  -v FOLDS    cross-validates, and writes no model
  -q          quiet

Example: svm-train -c 8 -g 0.5 heart_scale heart.model`;

export interface TrainFlags {
  type: (typeof FORMULATIONS)[number];
  kernel: (typeof KERNELS)[number];
  degree: number;
  /** 0 stands for the default. */
  gamma: number;
  coef0: number;
  cost: number;
  nu: number;
  epsilon: number;
  tolerance: number;
  probability: boolean;
  /** By label. */
  weights: Map<number, number>;
  memory?: number;
  folds?: number;
  quiet?: boolean;
}

export function readTrainFlags(words: Words): TrainFlags {
  const flags: TrainFlags = {
    ...{ type: 'c-svc', kernel: 'rbf', degree: 3, gamma: 0, coef0: 0, cost: 1, nu: 0.5, epsilon: 0.1 },
    ...{ tolerance: 0.001, probability: false, weights: new Map() },
  };
  const readers: Record<string, () => Partial<TrainFlags>> = {
    '-s': () => ({ type: FORMULATIONS[words.whole(0, 4)] }),
    '-t': () => ({ kernel: KERNELS[words.whole(0, 4)] }),
    '-d': () => ({ degree: words.whole(0) }),
    '-g': () => ({ gamma: words.atLeastZero() }),
    '-r': () => ({ coef0: words.number() }),
    '-c': () => ({ cost: words.number() }),
    '-n': () => ({ nu: words.number() }),
    '-p': () => ({ epsilon: words.number() }),
    '-m': () => ({ memory: words.positive() }),
    '-e': () => ({ tolerance: words.positive() }),
    '-b': () => ({ probability: words.whole(0, 1) === 1 }),
    '-v': () => ({ folds: words.whole(2) }),
    '-q': () => ({ quiet: true }),
  };
  for (const flag of words.flags()) {
    const label = /^-w[+-]?\d+(\.0*)?$/.test(flag) ? Number(flag.slice(2)) || 0 : undefined;
    if (label !== undefined) flags.weights.set(label, (flags.weights.get(label) ?? 1) * words.atLeastZero());
    else if (flag === '-h') words.whole(0, 1);
    else Object.assign(flags, readers[flag]?.() ?? words.unknown());
  }
  return flags;
}

export function taskOf({ type }: TrainFlags): ModelTask {
  if (type === 'one-class') return type;
  return type.endsWith('svc') ? 'classify' : 'regress';
}

/** With only the numbers that apply, since LIBSVM ignores the others. */
export function formulationOf({ type, cost, nu, epsilon }: TrainFlags): Formulation {
  if (type === 'c-svc') return { type, cost };
  if (type === 'epsilon-svr') return { type, cost, epsilon };
  return type === 'nu-svr' ? { type, cost, nu } : { type, nu };
}

function kernelOf({ kernel: type, degree, coef0, ...flags }: TrainFlags, highestIndex: number): KernelOption {
  const gamma = flags.gamma || 1 / Math.max(1, highestIndex);
  if (type === 'polynomial') return { type, gamma, coef0, degree };
  if (type === 'sigmoid') return { type, gamma, coef0 };
  return type === 'rbf' ? { type, gamma } : { type };
}

/** The library's options for the flags, but for the class weights. */
export function optionsOf(flags: TrainFlags, highestIndex: number): AnyOptions {
  const { type: _, ...numbers } = formulationOf(flags);
  const { tolerance, probability, memory } = flags;
  return { ...numbers, kernel: kernelOf(flags, highestIndex), tolerance, probability, memory };
}
