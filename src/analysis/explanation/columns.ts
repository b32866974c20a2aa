import { MaxMarginError } from '../../core/errors.ts';
import { type Features, isTexts } from '../../data/features.ts';
import type { ModelData } from '../../model/model-data.ts';
import { summarizeColumns } from '../../preprocess/encoder.ts';
import { firstIndexOf } from '../../preprocess/summary.ts';

/** The columns that a user knows, each of which may have become many features. */
export interface Columns {
  count: number;
  nameOf(column: number): string;
  ofFeature(feature: number): number;
}

/** How many columns the model was trained on, those that it ignores included. */
export function columnCount({ encoder, features }: ModelData): number {
  return summarizeColumns(encoder).length || features;
}

export function columnsOf({ encoder, functions: { kernel } }: ModelData, x: Features): Columns {
  if (kernel.type === 'precomputed') {
    throw new MaxMarginError('unsupported', 'A model with a precomputed kernel has no columns to explain it by.');
  }
  const used = summarizeColumns(encoder).filter(({ type }) => type !== 'ignore');
  if (isTexts(x)) return { count: 1, nameOf: () => used[0]?.name ?? 'text', ofFeature: () => 0 };
  if (encoder?.kind !== 'table') {
    const nameOf = (column: number): string => String((encoder?.selected?.[column] ?? column) + firstIndexOf(encoder));
    return { count: x.columns, nameOf, ofFeature: (feature) => feature };
  }
  const owners = new Int32Array(used[used.length - 1].end);
  for (const [column, { start, end }] of used.entries()) owners.fill(column, start, end);
  const { selected } = encoder;
  return {
    count: used.length,
    nameOf: (column) => used[column].name,
    ofFeature: (feature) => owners[selected ? selected[feature] : feature],
  };
}
