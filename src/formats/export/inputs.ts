// What an exported file reads, and how that becomes the model's features.
import { quoteAll } from '../../data/messages.ts';
import type { ModelData } from '../../model/model-data.ts';
import { summarizeColumns, widthOf, widthOfScale } from '../../preprocess/summary.ts';
import type { ColumnEncoder, Encoder, EncoderOf, FeatureMap, NumberScale } from '../../preprocess/types.ts';
import { cannotExport } from './portable.ts';

/** Feature = (input − center) × factor, for each feature. */
export interface Affine {
  center: number[];
  factor: number[];
}

/** One number or category of a row. Its features are those from `start` on. */
export type Input = { name: string; start: number } & ({ scale: NumberScale } | { category: EncoderOf<'category'> });

export interface Preprocessing {
  /** A table's, in the order of the features. A matrix's are its features. */
  inputs?: Input[];
  /** Absent if it would change nothing. */
  scaling?: Affine;
  /** What follows the scaling. */
  maps?: FeatureMap[];
  /** How many features there are up to here, and those of them that the model reads, if not all. */
  width: number;
  selected?: number[];
}

export function preprocessingOf({ encoder, features }: ModelData, format: string): Preprocessing {
  const selected = encoder?.selected;
  const ofEncoder = encoder?.kind === 'matrix' ? encoder.columns : summarizeColumns(encoder).at(-1)?.end;
  const width = (selected && ofEncoder) || features;
  return { ...stepsOf(encoder, width, format), width, selected };
}

/** The scaling of the features that the model reads. */
export function scalingOfSelected({ scaling, selected }: Preprocessing): Affine | undefined {
  if (!scaling || !selected) return scaling;
  return { center: selected.map((at) => scaling.center[at]), factor: selected.map((at) => scaling.factor[at]) };
}

function stepsOf(encoder: Encoder | undefined, features: number, format: string): Omit<Preprocessing, 'width'> {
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
  const others = encoder.columns.filter(({ type }) => type === 'text' || type === 'date' || type === 'tags');
  if (others.length > 0) {
    const types = [...new Set(others.map(({ type }) => type))].join(' and ');
    const loss = `the encoding of the ${types} columns (${quoteAll(others.map(({ name }) => name))})`;
    throw cannotExport(format, loss, 'Give them the type ignore');
  }
  let end = 0;
  const inputs = encoder.columns.flatMap((column) => {
    end += widthOf(column);
    return inputsOf(column, end - widthOf(column));
  });
  const [center, spread] = [new Array<number>(features).fill(0), new Array<number>(features).fill(1)];
  for (const input of inputs) {
    if ('scale' in input) [center[input.start], spread[input.start]] = [input.scale.center, input.scale.spread];
  }
  return { inputs, scaling: affine(center, spread), maps: encoder.maps };
}

function inputsOf(column: ColumnEncoder, start: number): Input[] {
  const { name } = column;
  if (column.type === 'category') return [{ name, start, category: column }];
  if (column.type === 'number' || column.type === 'duration') return [{ name, start, scale: column }];
  let end = start;
  return (column.type === 'vector' ? column.items : []).map((scale, at) => {
    end += widthOfScale(scale);
    return { name: `${name}.${at}`, start: end - widthOfScale(scale), scale };
  });
}

/** A spread of 0 marks a constant column, which becomes 0. */
function affine(center: number[], spread: number[]): Affine | undefined {
  if (center.every((value) => value === 0) && spread.every((value) => value === 1)) return undefined;
  return { center, factor: spread.map((value) => (value > 0 ? 1 / value : 0)) };
}

/** Says which columns of a table the file reads. */
export function columnNotes(inputs: Input[] = [], subject = 'The file'): string[] {
  if (inputs.length === 0) return [];
  const names = inputs.map(
    (input) => JSON.stringify(input.name) + ('scale' in input && 'minutesFirst' in input.scale ? ' in seconds' : ''),
  );
  return [`${subject} reads these columns, in this order: ${names.join(', ')}.`];
}
