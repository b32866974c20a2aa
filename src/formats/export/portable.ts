// The parts of a model that other formats can hold. What they cannot is refused here.
import { MaxMarginError } from '../../core/errors.ts';
import type { Kernel } from '../../kernels/kernel.ts';
import type { ModelData } from '../../model/model-data.ts';

export type Portable = Exclude<ModelData, { task: 'multi-label' }>;

export interface Exported {
  bytes: Uint8Array<ArrayBuffer>;
  /** What whoever runs the file must know, such as the order of its columns. */
  notes: string[];
}

export function cannotExport(format: string, loss: string, cure: string): MaxMarginError {
  const ours = 'maxmargin/predict runs any model in JavaScript';
  return new MaxMarginError('unsupported', `${format} cannot hold ${loss}. ${cure}; ${ours}.`);
}

/** The model as Σ coefficient × kernel + bias over one of the format's kernels. */
export function portable(data: ModelData, format: string, kernels: readonly Kernel['type'][]): Portable {
  if (data.task === 'multi-label')
    throw cannotExport(format, 'a list of labels for each row', 'Train a classifier for each label');
  const { kernel, bias } = data.functions;
  if (!kernels.includes(kernel.type)) {
    throw cannotExport(format, `the ${kernel.type} kernel`, `Train with one of ${kernels.join(', ')}`);
  }
  if (data.formulation.type !== 'svdd') return data;
  if (!['rbf', 'laplacian', 'matern'].includes(kernel.type)) {
    throw cannotExport(format, `SVDD's term K(x, x) with the ${kernel.type} kernel`, 'Use rbf, for which it is 1');
  }
  const functions = { ...data.functions, bias: bias.map((value) => value - 1) };
  return { ...data, functions, formulation: { ...data.formulation, type: 'one-class' } };
}
