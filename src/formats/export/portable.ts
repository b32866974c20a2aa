// The parts of a model that other formats can hold. What they cannot is refused here.
import { MaxMarginError } from '../../core/errors.ts';
import { quoteAll } from '../../data/messages.ts';
import type { Kernel } from '../../kernels/kernel.ts';
import type { ModelData } from '../../model/model-data.ts';

/** Feature = (input − center) × factor, for each column. */
export interface Affine {
  center: number[];
  factor: number[];
}

/** What is done to numeric inputs before the kernel reads them. */
export interface Preprocessing {
  /** A table's columns, in the order of the features. */
  names?: string[];
  /** What stands for a missing value in each column. */
  fill?: number[];
  scaling?: Affine;
}

export function cannotExport(format: string, loss: string, cure: string): MaxMarginError {
  const ours = 'maxmargin/predict runs any model in JavaScript';
  return new MaxMarginError('unsupported', `${format} cannot hold ${loss}. ${cure}; ${ours}.`);
}

/** The model as Σ coefficient × kernel + bias over one of the format's kernels. */
export function portable(data: ModelData, format: string, kernels: readonly Kernel['type'][]): ModelData {
  const { kernel, bias } = data.functions;
  if (!kernels.includes(kernel.type)) {
    throw cannotExport(format, `the ${kernel.type} kernel`, `Train with one of ${kernels.join(', ')}`);
  }
  if (data.formulation.type !== 'svdd') return data;
  if (kernel.type !== 'rbf') {
    throw cannotExport(format, `SVDD's term K(x, x) with the ${kernel.type} kernel`, 'Use rbf, for which it is 1');
  }
  const functions = { ...data.functions, bias: bias.map((value) => value - 1) };
  return { ...data, functions, formulation: { ...data.formulation, type: 'one-class' } };
}

export function preprocessingOf({ encoder }: ModelData, format: string): Preprocessing {
  if (encoder?.kind === 'matrix' && encoder.scaling) {
    const { center, spread } = encoder.scaling;
    return {
      scaling: affine(
        Array.from(center, (value) => (encoder.sparse ? 0 : value)),
        [...spread],
      ),
    };
  }
  if (encoder?.kind !== 'table') return {};
  const others = encoder.columns.filter(({ type }) => type !== 'number' && type !== 'ignore');
  if (others.length > 0) {
    const types = [...new Set(others.map(({ type }) => type))].join(' and ');
    const loss = `the encoding of the ${types} columns (${quoteAll(others.map(({ name }) => name))})`;
    throw cannotExport(format, loss, 'Train on numeric columns alone');
  }
  const columns = encoder.columns.filter((column) => column.type === 'number');
  const [fill, center, spread] = (['fill', 'center', 'spread'] as const).map((key) => columns.map((c) => c[key]));
  return { names: columns.map(({ name }) => name), fill, scaling: affine(center, spread) };
}

/** Undefined when it would change nothing. A spread of 0 marks a constant column, which becomes 0. */
function affine(center: number[], spread: number[]): Affine | undefined {
  if (center.every((value) => value === 0) && spread.every((value) => value === 1)) return undefined;
  return { center, factor: spread.map((value) => (value > 0 ? 1 / value : 0)) };
}

/** Says which columns of a table the file reads. */
export function columnNotes({ names }: Preprocessing): string[] {
  if (!names) return [];
  return [`The file reads these columns, in this order: ${names.map((name) => JSON.stringify(name)).join(', ')}.`];
}
