import { count } from '../core/wording.ts';
import { isSparse, isTexts } from '../data/features.ts';
import type { Inputs } from '../data/inputs.ts';
import { isTable } from '../data/table.ts';
import type { Encoder, MatrixEncoder } from '../preprocess/types.ts';
import { plainEncoder } from '../preprocess/types.ts';
import type { Settings } from './settings.ts';

/** A linear solver holds about ten vectors of weights, which up to this width are under 100 MB. */
const WIDE = 2 ** 20;

/**
 * Where a matrix has more columns than values, as with hashed features, a linear solver gets only the columns that
 * occur. The others would have the weight 0.
 */
export function withOccurringColumns(
  encoder: Encoder | undefined,
  x: Inputs,
  { solver }: Settings,
  onNote: (note: string) => void,
): Encoder | undefined {
  if (solver.type !== 'linear' && solver.type !== 'gradient-descent') return encoder;
  if (isTable(x) || isTexts(x) || !isSparse(x) || x.columns <= Math.max(WIDE, x.values.length)) return encoder;
  const selected = Array.from(x.indices.toSorted().filter((column, at, sorted) => column !== sorted[at - 1]));
  if (selected.length === 0) selected.push(0);
  onNote(
    `The rows use ${count(selected.length, 'feature')} of ${count(x.columns, 'column')}, and the model holds those alone.`,
  );
  return { ...plainEncoder(x.columns), ...(encoder as MatrixEncoder | undefined), selected, compacted: true };
}
