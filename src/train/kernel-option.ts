import {
  checkAgainst,
  checkValue,
  choiceOption,
  flagOption,
  functionOption,
  invalidOption,
  isRecord,
  numberOption,
  option,
  shareOption,
  textOption,
  wholeOption,
} from '../core/options.ts';
import type { Kernel } from '../kernels/kernel.ts';
import { MAX_DEGREE, MAX_LENGTH } from '../model/parts-schema.ts';
import type { Gamma, KernelOption } from './options.ts';

const gamma = option(
  "a finite number above 0, 'scale' or 'auto'",
  (value: unknown) => value === 'scale' || value === 'auto' || (Number.isFinite(value) && (value as number) > 0),
);
const coef0 = numberOption('a finite number', Number.isFinite);
const length = wholeOption(1, MAX_LENGTH);

/** Each kernel's parameters. */
export const KERNEL_PARAMETERS = {
  linear: {},
  polynomial: { gamma, coef0, degree: wholeOption(0, MAX_DEGREE) },
  rbf: { gamma, sigma: numberOption('a number from 1e-150 to 1e150', (value) => value >= 1e-150 && value <= 1e150) },
  sigmoid: { gamma, coef0 },
  cosine: {},
  laplacian: { gamma },
  matern: { gamma, smoothness: choiceOption([0.5, 1.5, 2.5]) },
  spectrum: { length },
  subsequence: { length, decay: shareOption() },
  precomputed: {},
  custom: {
    compute: functionOption(),
    name: textOption(),
    texts: flagOption(),
  },
} satisfies Record<KernelOption['type'], object>;

const type = choiceOption(Object.keys(KERNEL_PARAMETERS));

export function checkKernelOption(given: unknown = 'rbf'): KernelOption {
  const kernel = (isRecord(given) ? given : { type: given }) as KernelOption;
  checkValue('kernel', kernel.type, type);
  checkAgainst({ type, ...KERNEL_PARAMETERS[kernel.type] }, kernel, `the ${kernel.type} kernel`);
  if (kernel.type === 'custom' && !kernel.compute) {
    throw invalidOption("A custom kernel needs its function: kernel: { type: 'custom', compute: (x, z) => … }.");
  }
  if (kernel.type === 'rbf' && kernel.sigma !== undefined && kernel.gamma !== undefined) {
    throw invalidOption('gamma and sigma exclude each other, since gamma = 1 / (2 sigma²). Give one of them.');
  }
  return kernel;
}

export function needsVariance(kernel: KernelOption): boolean {
  const { gamma = 'scale', sigma } = kernel as { gamma?: Gamma; sigma?: number };
  return 'gamma' in KERNEL_PARAMETERS[kernel.type] && gamma === 'scale' && sigma === undefined;
}

/** Fills in the kernel's defaults. `findGamma` is asked only when gamma depends on the data. */
export function settleKernel(kernel: KernelOption, findGamma: (rule: 'scale' | 'auto') => number): Kernel {
  const settle = (gamma: Gamma = 'scale'): number => (typeof gamma === 'number' ? gamma : findGamma(gamma));
  const { type } = kernel;
  switch (type) {
    case 'polynomial':
      return { type, gamma: settle(kernel.gamma), coef0: kernel.coef0 ?? 0, degree: kernel.degree ?? 3 };
    case 'rbf':
      return { type, gamma: kernel.sigma === undefined ? settle(kernel.gamma) : 1 / (2 * kernel.sigma ** 2) };
    case 'sigmoid':
      return { type, gamma: settle(kernel.gamma), coef0: kernel.coef0 ?? 0 };
    case 'laplacian':
      return { type, gamma: settle(kernel.gamma) };
    case 'matern':
      return { type, gamma: settle(kernel.gamma), smoothness: kernel.smoothness ?? 1.5 };
    case 'spectrum':
      return { type, length: kernel.length ?? 3 };
    case 'subsequence':
      return { type, length: kernel.length ?? 3, decay: kernel.decay ?? 0.5 };
    case 'custom':
      return { type, name: kernel.name ?? kernel.compute.name, compute: kernel.compute };
    default:
      return { type };
  }
}
