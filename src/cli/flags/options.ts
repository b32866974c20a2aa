// From the values of the training flags to the library's options.
import { basename } from 'node:path';
import { invalidOption } from '../../core/options.ts';
import type { AnyOptions, KernelOption } from '../../train/options.ts';
import { loadKernel, openModel } from '../model-file.ts';
import { given } from './values.ts';

type KernelFlags = Partial<Record<(typeof KERNEL_WORDS)[number], number | string>> & {
  kernel?: string;
  kernelFile?: string;
};

export type TrainingFlags = KernelFlags &
  Pick<AnyOptions, (typeof SAME_NAMES)[number]> & { warmStart?: string; redis?: string };

const KERNEL_WORDS = ['gamma', 'sigma', 'degree', 'coef0', 'smoothness', 'length', 'decay'] as const;
const SAME_NAMES = [
  ...[
    'cost',
    'nu',
    'epsilon',
    'svdd',
    'loss',
    'penalty',
    'select',
    'multiclass',
    'classWeights',
    'positive',
    'threshold',
    'probability',
    'scale',
    'columns',
  ],
  ...['solver', 'tolerance', 'maxIterations', 'maxPasses', 'learningRate', 'batchSize', 'start', 'landmarks'],
  ...[
    'history',
    'threads',
    'device',
    'memory',
    'timeLimit',
    'seed',
    'groupDuplicates',
    'reweight',
    'ngrams',
    'targetTransform',
  ],
] as const satisfies (keyof AnyOptions)[];

async function kernelOf(flags: KernelFlags): Promise<KernelOption | undefined> {
  const parameters = given(flags, KERNEL_WORDS);
  if ((flags.kernel ?? flags.kernelFile ?? Object.keys(parameters)[0]) === undefined) return undefined;
  if (flags.kernel === 'custom') throw invalidOption('Give your own kernel as --kernel-file.');
  if (flags.kernelFile === undefined) return { type: flags.kernel ?? 'rbf', ...parameters } as KernelOption;
  return {
    type: 'custom',
    name: basename(flags.kernelFile),
    ...(await loadKernel(flags.kernelFile)),
    ...parameters,
  } as KernelOption;
}

/** The library's options, with the files that flags name opened. */
export async function optionsOf(flags: TrainingFlags): Promise<AnyOptions> {
  const options: AnyOptions = { ...given(flags, SAME_NAMES), kernel: await kernelOf(flags) };
  if (flags.warmStart !== undefined) options.warmStart = await openModel(flags.warmStart, flags);
  return options;
}
